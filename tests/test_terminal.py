"""Whatever is on the other end of standard output and error."""

import fcntl
import os
import struct
import subprocess
import termios
from contextlib import suppress
from functools import partial

import pytest
from running import TIMEOUT_SECONDS, bench, rows_of, started, statuses, suite_of, write_targets
from support import leanbench, results_of, stored_rows, write, write_rows

pytestmark = pytest.mark.posix

ASCII = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
HOSTILE = "\x1b]0;title\x07\x1b[2J\x9b1m\u202e"


def on_terminal(stream, **env):
    """What a run shows on the one stream that is a terminal, and what it writes to the other."""
    ours, theirs = os.openpty()
    fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", 24, 200, 0, 0))
    env = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | env
    with started("suite", "suite.yaml", env=env, **{stream: theirs}) as runner:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # how a terminal says that it has closed
            while chunk := os.read(ours, 4096):
                shown += chunk
        os.close(ours)
        return shown.decode(), "".join(filter(None, runner.communicate(timeout=TIMEOUT_SECONDS)))


@pytest.mark.parametrize(
    ("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)]
)
def test_colour_is_for_terminals_that_want_it(env, coloured):
    suite_of(bench("math:sqrt"))
    report, said = on_terminal("stdout", **env)
    assert ("\x1b[1msummary" in report) == ("\x1b" in report) == coloured
    assert said == ""


def test_progress_is_for_terminals_and_stays_out_of_the_report():
    suite_of(bench("math:sqrt"))
    progress, report = on_terminal("stderr")
    assert "0/1 |" in progress
    assert "\x1b" not in report and "0/1 |" not in report
    assert on_terminal("stderr", TERM="dumb")[0] == ""


def test_names_and_messages_cannot_steer_a_terminal():
    write_targets(f"def shouts(n):\n time.sleep(0.11 * (n == 16))\n assert n < 32, {HOSTILE!r}")
    suite_of(bench("shouts", name=HOSTILE))
    progress, report = on_terminal("stderr")
    refusal = leanbench("suite", HOSTILE).stderr
    for text in (progress, report, refusal):
        assert "\\x1b]0;title\\x07" in text
        assert set(text).isdisjoint("\x1b\x07\x9b\u202e")
    assert stored_rows()[0]["function"] == HOSTILE


@pytest.mark.parametrize(
    ("args", "status"),
    [
        (["--help"], 0),
        (["suite", "suite.yaml", "--resume"], 0),
        (["suite", "suite.yaml", "--fail-on=slower"], 1),
        (["suite", "missing.yaml"], 2),
    ],
)
@pytest.mark.parametrize("both", [False, True])
def test_a_closed_pipe_keeps_the_exit_status(args, status, both):
    suite_of(bench("math:sqrt", ladder=[16]))  # too few rungs, whatever the timings
    reader, writer = os.pipe()
    os.close(reader)
    with started(*args, stdout=writer, stderr=writer if both else subprocess.PIPE) as runner:
        os.close(writer)
        _, said = runner.communicate(timeout=TIMEOUT_SECONDS)
    assert runner.returncode == status
    assert "Broken" not in (said or "")


def test_a_run_needs_no_standard_streams():
    suite_of(bench("math:sqrt"))
    done = leanbench("suite", "suite.yaml", "--resume", preexec_fn=partial(os.closerange, 0, 3))
    assert done.returncode == 0
    assert [row["status"] for row in rows_of()] == ["ok"] * 3


def test_an_ascii_locale_takes_accents_in_names_and_paths():
    write("café noir/crème.py", "def brûle(n):\n assert n < 64, 'brûlée'")
    suite_of(bench("crème.py:brûle", tags=["été"]), path="café noir/thé.yaml")
    command = ["suite", "café noir/thé.yaml", "--tag=été", "-o", "reçu.jsonl"]
    done = leanbench(*command, env=ASCII)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.isascii() and "br\\xfbl\\xe9e" in done.stdout
    rows = rows_of("brûle", "reçu.jsonl")
    assert [(row["suite"], row["status"]) for row in rows[:2]] == [("thé", "ok")] * 2
    assert leanbench("verdict", "reçu.jsonl", env=ASCII).stdout == done.stdout
    write_rows(rows[:-1], "reçu.jsonl")
    assert results_of(leanbench(*command, "--resume", "--format=json"))[0]["function"] == "brûle"
    assert rows_of(path="reçu.jsonl")[:-1] == rows[:-1]
    assert "th\\xe9" in leanbench("suite", "thé", env=ASCII).stderr


def test_a_file_name_that_is_not_utf8_can_be_resumed():
    path = suite_of(bench("math:sqrt"), path=os.fsdecode(b"caf\xe9.yaml"))
    leanbench("suite", path)
    write_rows(rows_of()[:-1])
    assert leanbench("suite", path, "--resume").returncode == 0
    assert statuses() == ["ok"] * 3
