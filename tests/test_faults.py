"""Targets that misbehave, runners that are killed, and files that can't be written."""

import os
import signal
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest
from running import (
    TIMEOUT_SECONDS,
    bench,
    find_leftover_processes,
    held_run,
    rows_of,
    started,
    statuses,
    suite_of,
    wait_until,
    write_targets,
)
from support import leanbench, results_of, stored_rows, write

from leanbench.system import FORKS

POSIX = sys.platform != "win32"
if POSIX:
    import resource

OK = ["ok"] * 3
SLEEPER = "[sys.executable, '-c', 'import time; time.sleep(600)']"
DAEMON = f"subprocess.Popen({SLEEPER}, start_new_session=True)"

STUBBORN = f"""
    def stubborn(n):
        if n == 32:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            subprocess.Popen({SLEEPER})
            subprocess.run([sys.executable, "-c", "import subprocess, sys; {DAEMON}"])
            hold()
"""


def run(*flags, **popen):
    done = leanbench("suite", "suite.yaml", *flags, **popen)
    assert "Traceback (most" not in done.stderr
    wait_until(lambda: not find_leftover_processes())
    return done


@pytest.mark.parametrize("whole_group", [False, True][: 1 + POSIX])
def test_a_killed_runner_leaves_its_rows_and_no_process(whole_group):
    write_targets(STUBBORN)
    suite_of(bench("stubborn"))
    with held_run("suite", "suite.yaml") as runner:
        os.killpg(runner.pid, signal.SIGKILL) if whole_group else runner.kill()
        wait_until(lambda: not find_leftover_processes())
    assert [row["param"] for row in stored_rows()] == [16]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.posix
def test_a_stopped_runner_reports_what_it_measured(number):
    write_targets(STUBBORN)
    suite_of(bench("stubborn"), bench("fine"))
    with held_run("suite", "suite.yaml") as runner:
        os.killpg(runner.pid, number)
        report, said = runner.communicate(timeout=TIMEOUT_SECONDS)
        assert not find_leftover_processes()
    assert runner.returncode == 128 + number
    assert "not complete: interrupted" in report
    assert "1 of 2 benchmarks have no rows" in report
    assert said == "leanbench: stopped; every finished row is in results.jsonl\n"
    assert statuses() == ["ok"]


@pytest.mark.linux
def test_terminating_every_process_is_not_the_targets_failure():
    write_targets(STUBBORN.replace("SIG_IGN", "SIG_DFL"))
    suite_of(bench("stubborn"))
    with held_run("suite", "suite.yaml") as runner:
        for pid in sorted(
            find_leftover_processes(), key=lambda pid: pid != runner.pid
        ):  # as systemd does
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGTERM)
        assert runner.wait(TIMEOUT_SECONDS) == 143
        assert not find_leftover_processes()
    assert statuses() == ["ok"]


def test_a_hang_is_stopped_at_the_cap_that_covers_it():
    write_targets("""
        import re

        def in_python(n):
            while n == 16:
                time.sleep(1)

        def in_c(n):
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            if n == 16:
                re.match("(a+)+b", "a" * 99)  # holding the GIL

        def stopped(n):
            if n == 16:
                time.sleep(600) if os.name == "nt" else os.kill(os.getpid(), signal.SIGSTOP)
    """)
    write("stuck.py", "import time\ntime.sleep(600)\ndef f(n): pass")
    call, prep = {"maxSecondsPerCall": 0.2}, {"maxSecondsPerPrep": 0.2}
    suite_of(
        *(bench(name, where=call) for name in ("in_python", "in_c", "stopped")),
        bench("stuck.py:f", name="import", where=prep),
        bench("fine", name="prep", prep="targets.py:in_python", where={"maxSecondsPerPrep": 1}),
        bench("fine"),
    )
    assert run().returncode == 2
    for name in ("in_python", "in_c", "stopped"):
        assert statuses(name) == ["killed_at_cap"]
    assert statuses("import") == statuses("prep") == ["timed_out"]
    assert rows_of("import")[0]["error"] == "import passed 0.2 s (maxSecondsPerPrep)"
    assert rows_of("prep")[0]["error"].endswith("passed 1 s (maxSecondsPerPrep)")
    assert statuses("fine") == OK


UNRULY = {
    "leaves_a_child": DAEMON,
    "floods": "[os.write(fd, bytes(1 << 20)) for fd in (1, 2) for _ in range(25)]",
    "closes_streams": "sys.stdin.close(), sys.stdout.close(), sys.stderr.close()",
    "closes_every_fd": "os.closerange(0, 1024)",
    "reuses_every_fd": "os.closerange(3, 99), [os.open('own', os.O_CREAT | 1) for _ in range(20)]",
    "reads_input": "sys.stdin.read()",
    "moves_away": "os.chdir('/')",
}
if POSIX:
    UNRULY["ignores_children"] = "signal.signal(signal.SIGCHLD, signal.SIG_IGN)"
    UNRULY["forks_a_copy"] = "os.fork()"
if FORKS:  # elsewhere a daemon is known by its environment, which shows only after an exec
    UNRULY["daemonises"] = "os.fork() or (os.setsid(), os.fork() or time.sleep(600), os._exit(0))"


@pytest.mark.parametrize("moment", ["import", "call"])
def test_unruly_targets_get_their_results(moment):
    for name, deed in UNRULY.items():
        source = f"""
            pending = [16, 64]
            def act():
                {deed}
            def {name}(n):
                if {moment == "call"} and n in pending:
                    pending.clear()
                    act()
                return n
            if {moment == "import"}:
                act()
        """
        write_targets(source, f"{name}.py")
    write_targets()
    suite_of(bench("fine"), *(bench(f"{name}.py:{name}") for name in UNRULY))
    done = run(input="not for the target")
    hashes = [row["result_hash"] for row in rows_of("fine")]
    for name in UNRULY:
        assert [row["error"] or row["result_hash"] for row in rows_of(name)] == hashes, name
    assert (done.returncode, done.stderr) == (0, "")
    assert "\0" not in done.stdout
    assert Path("own").read_bytes() == b""


CRASHES = {
    "raises": ("raise ValueError('no such thing')", "ValueError: no such thing"),
    "segfaults": (
        "import faulthandler as f; "
        + ("f._sigsegv()" if POSIX else "f._raise_exception(0xC0000005 - 2**32)"),
        "killed by SIGSEGV" if POSIX else "killed by an access violation",
    ),
    "aborts": (
        "os.abort()",
        "killed by SIGABRT" if POSIX else ("exited with status 3", "killed by a fault"),
    ),
    "exits": ("sys.exit(3)", "SystemExit: 3"),
    "exits_at_once": ("os._exit(0)", "exited with status 0"),
    "interrupts": ("raise KeyboardInterrupt", "KeyboardInterrupt"),
    "says_too_much": ("raise ValueError('x' * 10**7)", "ValueError: xxx"),
    "says_bad_bytes": ("raise ValueError('a\\udcffb')", "ValueError: a?b"),
}
if POSIX:
    CRASHES["kills_its_group"] = "os.killpg(0, signal.SIGKILL)", "killed by SIGKILL"


def test_a_crash_is_an_error_row_and_the_suite_goes_on():
    source = (f"def {name}(n):\n if n == 32: {deed}\n" for name, (deed, _) in CRASHES.items())
    write_targets("".join(source))
    suite_of(*map(bench, CRASHES), bench("fine"))
    done = run(
        preexec_fn=partial(resource.setrlimit, resource.RLIMIT_CORE, (0, 0)) if POSIX else None
    )
    for name, (_, message) in CRASHES.items():
        assert statuses(name) == ["ok", "error"]
        assert rows_of(name)[1]["error"].startswith(message)
        assert "leanbench/child" not in rows_of(name)[1]["error"]
        assert rows_of(name)[1]["error"][:20].split("\n")[0] in done.stdout
    assert "in raises" in done.stdout and "in segfaults" in done.stdout
    assert statuses("fine") == OK


@pytest.mark.parametrize("isolation", ["auto", "spawn"])
@pytest.mark.linux
def test_a_target_that_kills_its_parent_leaves_nothing(isolation):
    write_targets("""
        def kills(n):
            if n == 32:
                parent = os.getppid()
                if os.fork():
                    os.kill(parent, signal.SIGKILL)
                time.sleep(600)
    """)
    suite_of(bench("kills"), bench("fine"), isolation=isolation)
    run()
    assert statuses() == ["ok", "error", *OK]
    assert "SIGKILL" in rows_of()[1]["error"]


@pytest.mark.parametrize("failing", [0, 2])
@pytest.mark.linux
def test_one_failed_trial_of_three_leaves_two(failing):
    write_targets(f"""
        mark("interpreters")
        trial = len(open("interpreters").readlines()) - 1

        def flaky(n):
            assert (n, trial) != (32, {failing})
    """)
    suite_of(bench("flaky"), outerTrials=3)
    (result,) = results_of(run("--format=json"))
    assert [summary["ok_count"] for summary in result["trial_summaries"]] == [3, 2, 3]
    assert result["complete"]


def test_two_runners_share_a_file():
    write_targets()
    suite_of(bench("fine", ladder=list(range(2, 62))))
    with started("suite", "suite.yaml") as one, started("suite", "suite.yaml") as other:
        one.communicate(timeout=TIMEOUT_SECONDS), other.communicate(timeout=TIMEOUT_SECONDS)
    assert (one.returncode, other.returncode) == (0, 0)
    assert len({(row["run_id"], row["param"]) for row in stored_rows()}) == 120
    replayed = results_of(leanbench("verdict", "results.jsonl", "--all-runs", "--format=json"))
    assert [len(result["trial_summaries"]) for result in replayed] == [60, 60]


@pytest.mark.parametrize("output", ["no/such/folder.jsonl", ".", "suite.yaml", "unread"])
@pytest.mark.posix
def test_an_unusable_output_is_found_before_measuring(output):
    write_targets("mark('imported')")
    before = suite_of(bench("fine")).read_bytes()
    os.mkfifo("unread")
    done = run("-o", output)
    assert (done.returncode, done.stdout) == (2, "")
    assert output in done.stderr
    assert not os.path.exists("imported")
    assert Path("suite.yaml").read_bytes() == before


@pytest.mark.posix
def test_a_full_disk_stops_the_run_and_keeps_rows_whole():
    write_targets()
    suite_of(bench("fine", ladder=list(range(2, 22))))
    done = run(
        preexec_fn=partial(resource.setrlimit, resource.RLIMIT_FSIZE, (10_000, 10_000)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert done.returncode == 2
    assert "can't write results.jsonl" in done.stderr and "--resume" in done.stderr
    assert 0 < len(stored_rows()) < 20
    assert run("--resume").returncode == 0
    assert [row["param"] for row in rows_of()] == list(range(2, 22))


def test_memory_is_capped_for_a_target_and_for_its_children():
    write_targets("""
        def hoards(n):
            kept = []
            while n == 32 and len(kept) < 100:
                kept.append(b"x" * (4 << 20))
                time.sleep(0.001)
            time.sleep(600 * bool(kept))

        def delegates(n):
            if n == 32:
                subprocess.run([sys.executable, "-c", "import targets; targets.hoards(32)"])
    """)
    suite_of(bench("hoards"), bench("delegates"), bench("fine"), maxMemoryMb=100)
    assert "raise maxMemoryMb" in run().stdout
    assert statuses() == ["ok", "error", "ok", "error", *OK]
    assert rows_of("hoards")[1]["error"] == "memory passed 100 MB (maxMemoryMb)"


def test_typos_in_module_targets_are_all_found_before_measuring():
    write("shop/__init__.py", "")
    write("shop/basket.py", "class Basket:\n def total(n): pass\nLIMIT = 3")
    typos = {
        "shop.baskte:Basket": "no module named 'shop.baskte'; did you mean 'basket'?",
        "shop.basket:Baskte": "did you mean 'Basket'?",
        "shop.basket:Basket.totl": "did you mean 'total'?",
        "shop.basket:LIMIT": "is not callable",
        "jsno:loads": "did you mean 'json'?",
    }
    suite_of(bench("math:sqrt", prep="math:factorail"), *(bench(t, name=t) for t in typos))
    done = run()
    assert done.returncode == 2
    for message in (*typos.values(), "prep: 'factorail' not found", "error: suite.yaml:"):
        assert message in done.stderr
    assert not os.path.exists("results.jsonl")


def test_a_module_that_fails_to_import_is_a_row_and_not_a_typo():
    write("needy.py", "import not_installed_anywhere")
    suite_of(bench("needy:f"), bench("math:sqrt"))
    assert "No module named 'not_installed_anywhere'" in run().stdout
    assert statuses() == ["error", *OK]
