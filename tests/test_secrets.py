"""Rows are uploaded as CI artifacts, so they hold no secret."""

import html
import json
import os
import shlex
from pathlib import Path
from urllib.parse import quote, quote_plus

import pytest
from running import bench, rows_of, suite_of
from support import leanbench, write

from leanbench.measure.redaction import Redactor
from leanbench.suite.benchmark import Benchmark, Code, Function

TOKEN = "ghp_0123456789abcdefghij"


def stored_and_shown(*flags, **env):
    done = leanbench("suite", "suite.yaml", *flags, env=os.environ | env)
    return Path("results.jsonl").read_text("utf-8") + done.stdout + done.stderr


@pytest.mark.parametrize("inherited", [False, True])
@pytest.mark.posix
def test_a_token_that_a_failing_command_echoes_is_masked(inherited):
    name = "GITHUB_TOKEN" if inherited else "ANYTHING"
    entry = {"command": ["sh", "-xc", f"test ${name} = {{n}}"], "ladder": [2]}
    suite_of(entry | ({} if inherited else {"env": {name: TOKEN}}))
    text = stored_and_shown(**{name: TOKEN} if inherited else {})
    assert "test *** = 2" in text and TOKEN[4:12] not in text


def test_a_token_that_is_cut_off_or_returned_is_masked():
    write("t.py", "import os\ndef f(n): return 'x' * 185 + os.environ['API_KEY']")
    suite_of(bench("t.py:f"), previews=True)
    assert TOKEN[:8] not in stored_and_shown(API_KEY=TOKEN)
    assert rows_of()[0]["preview"].endswith("x***")


def test_passwords_in_urls_are_masked_everywhere_and_names_stay_apart():
    write("t.py", "def f(n, url): raise ValueError(url)")
    urls = [f"postgres://app:{password}@db/shop" for password in ("hunter2", "swordfish")]
    suite_of(bench("t.py:f", matrix={"url": urls}))
    text = stored_and_shown()
    assert (
        "postgres://app:***@db/shop" in text and "hunter2" not in text and "swordfish" not in text
    )
    assert len({row["function"] for row in rows_of()}) == 2


def test_paths_and_short_values_stay_readable(tmp_path):
    write("lib/t.py", "def f(n): raise ValueError('level 1')")
    suite_of(bench("t:f", env={"PYTHONPATH": "lib", "LEVEL": 1}))
    stored_and_shown()
    assert "level 1" in rows_of()[0]["error"] and str(tmp_path / "lib") in rows_of()[0]["error"]


AWKWARD_SECRET = "a\"b\\c'd/e f&é<g"


@pytest.mark.parametrize(
    "escape",
    [str, repr, ascii, json.dumps, quote, quote_plus, html.escape, shlex.quote,
     lambda text: repr(json.dumps(text)), lambda text: repr(text.encode())],
)  # fmt: skip
def test_a_secret_is_redacted_in_any_escaping(escape, monkeypatch):
    benchmark = Benchmark("", Function(Code("")))
    assert Redactor(benchmark).redact_output(escape(AWKWARD_SECRET)) == escape(AWKWARD_SECRET)
    monkeypatch.setenv("DB_PASSWORD", AWKWARD_SECRET)
    redactor = Redactor(benchmark)
    for redact in (redactor.redact_output, redactor.redact_declaration):
        assert redact(escape(AWKWARD_SECRET)).lstrip("b").strip("'\"") == "***"


@pytest.mark.parametrize("password", ["ab/cd+ef", "a@b:c", 'a"b', "it's"])
def test_a_url_password_may_hold_any_character(password):
    redact = Redactor(Benchmark("", Function(Code("")))).redact_declaration
    text = json.dumps(
        {"url": f"amqp://app:{password}@host/x", "site": "http://host:80", "to": "a@b"}
    )
    assert json.loads(redact(text)) == {
        "url": "amqp://app:***@host/x",
        "site": "http://host:80",
        "to": "a@b",
    }
