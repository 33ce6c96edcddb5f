"""The manual's examples run. A page's `sh` and `python` blocks go in order, in one folder."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(?:<!-- file: (\S+) -->\n)?```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)

# Exit 1 is a check that failed, which on real timings is up to the machine.
LEANBENCH = f'leanbench() {{ "{sys.executable}" -m leanbench "$@" || test $? = 1; }}\n'
LEANBENCH += f'pytest() {{ "{sys.executable}" -m pytest "$@" || test $? = 1; }}\n'

# The tutorial installs two releases of a library; these stand in for them.
NETWORKX = "DiGraph = list\ndef number_strongly_connected_components(g): return len(set(g))\n"


def runnable(page):
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [block for block in blocks if block[0] or block[1] in ("sh", "python")]


def has_commands(page):
    return any(not file for file, _, _ in runnable(page))


def examples_of(page):
    needs_jq = any("jq " in code for _, _, code in runnable(page))
    skip = pytest.mark.skipif(needs_jq and not shutil.which("jq"), reason="needs jq")
    return pytest.param(page, id=page.name, marks=skip)


@pytest.mark.parametrize("page", [examples_of(page) for page in PAGES if has_commands(page)])
@pytest.mark.posix
def test_examples_run(page):
    shutil.copytree(ROOT / "configs", "configs")
    for release in ("old", "new"):
        write(f"{release}/networkx.py", NETWORKX)
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for file, language, code in runnable(page):
        if file:
            write(file, code)
            continue
        shell = ["bash", "-e", "-o", "pipefail", "-c", LEANBENCH + code]
        argv = shell if language == "sh" else [sys.executable, "-c", code]
        done = subprocess.run(argv, capture_output=True, text=True, env=env)
        assert done.returncode == 0, code + done.stdout + done.stderr
        assert "Traceback" not in done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text(encoding="utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
