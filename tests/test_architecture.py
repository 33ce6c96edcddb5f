"""Imports point one way, and mypy knows a row's keys and values."""

import ast
import re
import subprocess
import sys

import pytest
from support import ROOT, write, write_suite

PACKAGE = ROOT / "leanbench"


def layers():
    """As the architecture page lists them, from the top: the page is what is enforced."""
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    cells = [line.split("|") for line in page.splitlines() if line[:1] == "|"]
    return {
        name.strip("`/ ").removesuffix(".py"): int(row[1])
        for row in cells[2:]
        if row[1].strip().isdigit()
        for name in row[2].split(",")
    }


def imports(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def against_the_layers(part, source):
    layer = layers()
    ours = [name.split(".")[1:] for name in imports(source) if name.split(".")[0] == "leanbench"]
    used = {words[0] if words and words[0] in layer else "__init__" for words in ours}
    return sorted(other for other in used - {part} if layer[other] >= layer[part])


def test_every_import_points_to_a_lower_layer():
    found = {
        str(path): against_the_layers(path.parts[0].removesuffix(".py"), file.read_text("utf-8"))
        for file in PACKAGE.rglob("*.py")
        if (path := file.relative_to(PACKAGE))
    }
    assert {path: upward for path, upward in found.items() if upward} == {}


@pytest.mark.parametrize(
    ("part", "source", "upward"),
    [
        ("verdict", "from leanbench.ladder.steps import Climb", "ladder"),
        ("results", "def f():\n    from leanbench import report", "report"),
        ("measure", "from leanbench import __version__", "__init__"),
    ],
)
def test_an_import_against_the_layers_is_found(part, source, upward):
    assert against_the_layers(part, source) == [upward]


def test_each_part_of_the_child_imports_only_from_those_listed_above_it():
    child = PACKAGE / "child"
    lines = re.findall(
        r"^    (\w.*?)/?  ", (child / "__init__.py").read_text("utf-8"), re.MULTILINE
    )
    level = {name: index for index, line in enumerate(lines) for name in line.split(", ")}
    upward = []
    for file in child.glob("*/*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level == 2:
                used = node.module.partition(".")[0]
                upward += [(file.name, used)] * (level[used] >= level[file.parent.name])
    assert len(level) == 11 and upward == []


def test_the_child_needs_only_the_standard_library():
    shared = "__init__ alarms callgrind forks inside libc posix running supervisor win32"
    files = [PACKAGE / "system" / f"{name}.py" for name in shared.split()]
    files += (PACKAGE / "child").rglob("*.py")
    used = {name.split(".")[0] for file in files for name in imports(file.read_text("utf-8"))}
    assert used <= sys.stdlib_module_names


@pytest.mark.linux
def test_a_short_run_leaves_slow_imports_alone():
    write_suite({"target": "math:sqrt", "complexity": "1", "ladder": [2, 4, 8]})
    run = [sys.executable, "-X", "importtime", "-m", "leanbench", "suite", "suite.yaml"]
    report = subprocess.run(run, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "leanbench.schedule.task" in loaded
    assert not loaded & {"ctypes", "jsonschema", "logging", "numpy", "psutil", "tqdm"}


@pytest.mark.py315
def test_the_api_loads_slow_libraries_only_where_it_uses_them():
    code = "import sys; from leanbench import *; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "leanbench.api.reading" in loaded
    assert not {"jinja2", "numpy", "yaml"}.intersection(loaded)


def test_only_one_package_asks_what_system_this_is():
    asks = re.compile(r"sys\.platform|os\.name\b|\bLINUX\b|/proc/|import (fcntl|resource|psutil)")
    found = [file for file in PACKAGE.rglob("*.py") if asks.search(file.read_text("utf-8"))]
    assert {file.parent.name for file in found} == {"system"}


def test_every_file_has_a_name_that_windows_can_check_out():
    folders = (ROOT / name for name in ("configs", "docs", "leanbench", "scripts", "tests"))
    names = [path.name for folder in folders for path in folder.rglob("*")]
    assert not [name for name in names if re.search(r'[<>:"\\|?*]', name)]


def test_mypy_rejects_a_misspelt_key_and_a_misspelt_status(monkeypatch):
    pytest.importorskip("mypy")
    monkeypatch.setenv("MYPYPATH", str(ROOT))
    script = write(
        "uses.py",
        """
        from leanbench.results.row import Row
        def uses(row: Row) -> None:
            print(row["param"], row["status"] == "ok")
            print(row["parma"])
            print(row["status"] == "okay")
            row["status"] = "timedout"
        """,
    )
    mypy = [sys.executable, "-m", "mypy", "--strict", script]
    report = subprocess.run(mypy, capture_output=True, text=True).stdout
    assert [line.split(":")[1] for line in report.splitlines() if ": error:" in line] == [
        "4",
        "5",
        "6",
    ]
