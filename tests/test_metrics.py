"""Bytes and instructions don't depend on the machine's load, so these tests check real verdicts."""

import shutil
import sys

import pytest
from support import ROOT, leanbench, results_of, stored_rows, write, write_suite

needs_valgrind = pytest.mark.skipif(not shutil.which("valgrind"), reason="needs valgrind")


def reason(name, *flags):
    done = leanbench("verdict", "results.jsonl", "--only", name, "--format=json", *flags)
    return results_of(done)[0]["reason"]


def test_memory_tells_each_growth_from_its_neighbours():
    done = leanbench("suite", ROOT / "configs/memory.yaml", "--fail-on=inconclusive")
    assert done.returncode == 0, done.stdout
    wrong = [("list", "1"), ("list", "n^2"), ("table", "n"), ("table", "n^3"), ("sum", "n")]
    reasons = [reason(name, "--complexity", claim) for name, claim in wrong]
    assert reasons == ["slower", "faster", "slower", "faster", "faster"]
    report = leanbench("verdict", "results.jsonl", "--complexity=1").stdout
    assert "uses more memory" in report and "looks slower" not in report


def test_memory_that_only_c_code_sees_is_not_constant():
    write(
        "code.py",
        """
        import sqlite3
        def fill(n):
            database = sqlite3.connect(":memory:")
            database.execute("create table t(x)")
            database.executemany("insert into t values (zeroblob(200))", (() for _ in range(n)))
            database.close()
        """,
    )
    leanbench(
        "run", "code.py:fill", "--metric=memory", "--complexity=1", "--ladder=50000,100000,200000"
    )
    assert (reason("fill"), reason("fill", "--complexity=n")) == ("slower", "")


@pytest.mark.linux
def test_a_commands_memory_is_its_peak_above_start_up():
    command = [sys.executable, "-c", "b'x' * {n}"]
    suite = write_suite({"command": command, "ladder": [1000, 2**23, 2**26]})
    leanbench("suite", suite, "--metric=memory")
    values = [row["value"] for row in stored_rows()]
    assert values == [2**20, pytest.approx(2**23, rel=0.2), pytest.approx(2**26, rel=0.05)]


@needs_valgrind
@pytest.mark.linux
def test_instructions_tell_n_from_n_log_n():
    suite = ROOT / "configs/instructions.yaml"
    done = leanbench("suite", suite, "--ladder=512,2048,8192", "--fail-on=inconclusive")
    assert done.returncode == 0, done.stdout + done.stderr
    assert reason("sorted", "--complexity=n") == "slower"
    assert reason("sum", "--complexity=n log n") == "faster"


@needs_valgrind
@pytest.mark.linux
def test_a_commands_instructions_are_counted_above_start_up():
    suite = write_suite({"name": "seq", "command": "seq {n}", "complexity": "n"})
    leanbench("suite", suite, "--metric=instructions", "--ladder=20000,80000,320000")
    assert reason("seq") == ""


@pytest.mark.linux
def test_a_missing_valgrind_is_named_before_measuring():
    done = leanbench("run", "lambda n: n", "--metric=instructions", env={"PATH": "/nowhere"})
    assert done.returncode == 2 and "install valgrind" in done.stderr


@pytest.mark.posix
def test_work_in_another_process_is_refused_rather_than_counted_as_nothing():
    target = "lambda n: subprocess.run([sys.executable, '-c', f'bytearray({n})'])"
    done = leanbench("run", target, "--metric=memory", "--complexity=1", "--ladder=8,64,512")
    assert done.returncode == 2 and "measure it as a 'command'" in done.stdout


@pytest.mark.parametrize(
    "target", ["while x: x.pop()", "while len(x) > 9: del x[-9:]", "x.clear()"]
)
def test_memory_does_not_charge_for_shrinking_the_input(target):
    write("code.py", f"def shrink(x):\n    {target}")
    flags = "--prep=lambda n: list(range(n))", "--metric=memory", "--ladder=1000,200000"
    leanbench("run", "code.py:shrink", *flags)
    assert max(row["value"] for row in stored_rows()) == 1024
