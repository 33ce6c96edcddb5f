"""Which process measures what, and how it finds the target."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from running import (
    bench,
    find_leftover_processes,
    rows_of,
    statuses,
    suite_of,
    wait_until,
    write_targets,
)
from support import leanbench, write, write_suite

# Its result, kept as a preview, is the row's process and the interpreter that it came from.
IDENTIFY_PROCESS = """
    interpreter = os.urandom(4).hex()

    def identify_process(n):
        return f"{os.getpid()}/{interpreter}"
"""


def run_suite(*flags, path="suite.yaml", **popen):
    process = leanbench("suite", path, *flags, **popen)
    assert process.returncode == 0, process.stdout + process.stderr
    return rows_of()


@pytest.mark.linux
def test_a_row_has_its_own_process_and_a_trial_its_own_interpreter():
    write_targets(IDENTIFY_PROCESS)
    suite_of(bench("identify_process"), outerTrials=3, previews=True)
    rows = run_suite()
    processes, interpreters = zip(*(row["preview"].split("/") for row in rows), strict=True)
    assert len(set(processes)) == len(rows) == 9
    trials = [row["trial_index"] for row in rows]
    assert len(set(zip(interpreters, trials, strict=True))) == len(set(interpreters)) == 3


@pytest.mark.parametrize(
    ("at_import", "where"),
    [
        ("", {"isolation": "spawn"}),
        ("", {"cacheMode": "cold"}),
        ("import threading; threading.Thread(target=time.sleep, args=[600]).start()", {}),
    ],
)
def test_where_forking_is_unsafe_or_unwanted_a_row_has_its_own_interpreter(at_import, where):
    write_targets(IDENTIFY_PROCESS + "    " + at_import)
    suite_of(bench("identify_process"), previews=True, **where)
    assert len({row["preview"].split("/")[1] for row in run_suite()}) == 3


def test_cold_mode_calls_once_a_row():
    write_targets("def counted(n): mark('calls', n)")
    suite_of(bench("counted"), cacheMode="cold")
    assert [row["inner_repeats"] for row in run_suite()] == [1, 1, 1]
    assert Path("calls").read_text().split() == ["16", "32", "64"]


@pytest.mark.parametrize("keep", ["seen.add(n)", "seen = seen | {n}"])
def test_one_row_cannot_affect_the_next(keep):
    write_targets(f"""
        seen = set()

        def remembers(n):
            global seen
            {keep}
            assert len(seen & {{16, 32, 64}}) <= 1
    """)
    suite_of(bench("remembers"))
    run_suite()
    assert statuses() == ["ok"] * 3


@pytest.mark.posix
def test_a_helper_process_started_at_import_serves_every_row():
    write_targets("""
        helper = subprocess.Popen(["sleep", "600"])

        def needs_helper(n):
            os.kill(helper.pid, 0)
    """)
    suite_of(bench("needs_helper"))
    run_suite()
    assert statuses() == ["ok"] * 3


def test_python_needs_no_leanbench_and_env_stays_out_of_rows():
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "bare"], check=True)
    write_targets("""
        import importlib.util
        assert sys.prefix.endswith("bare") and not importlib.util.find_spec("orjson")
        assert len(os.environ["TOKEN"]) == len(os.environ["INHERITED"]) == 8
    """)
    suite_of(
        bench(
            "fine",
            python=f"bare/{'bin' if os.name == 'posix' else 'Scripts'}/python",
            env={"TOKEN": "secret-1"},
        )
    )
    run_suite(env=os.environ | {"INHERITED": "secret-2"})
    assert "secret" not in Path("results.jsonl").read_text()


@pytest.mark.posix
def test_a_python_that_is_not_one_is_refused():
    suite_of(bench("math:sqrt", python="true"))
    process = leanbench("suite", "suite.yaml")
    assert process.returncode == 2
    assert "is not a working Python 3.8 or later" in process.stderr


SHADOWS = ("random", "json", "heapq", "token", "traceback", "ast", "difflib", "select")


def test_target_files_may_be_named_like_standard_modules():
    for name in SHADOWS:
        write(f"own/{name}.py", "def f(n):\n assert n < 32, 'too large'")
    benchmarks = [bench(f"{name}.py:f", name=name) for name in SHADOWS]
    suite_of(*benchmarks, bench("lambda n: 1 / (32 - n)", name="lambda"), path="own/suite.yaml")
    run_suite(path="own/suite.yaml")
    for name in SHADOWS:
        assert [row["error"][:25] for row in rows_of(name)] == ["", "AssertionError: too large"]
    assert rows_of("lambda")[1]["error"].startswith("ZeroDivisionError")


def test_a_typo_beside_such_files_still_gets_its_hint():
    write("own/heapq.py", "def push(n): pass")
    suite_of(bench("heapq:psuh"), path="own/suite.yaml")
    assert "did you mean 'push'?" in leanbench("suite", "own/suite.yaml").stderr


def test_a_file_inside_a_package_is_imported_once_under_its_real_name():
    write("src/shop/__init__.py", "")
    write("src/shop/prices.py", "class Price: pass")
    write("src/shop/till/__init__.py", "def opens(n): assert __name__ == 'shop.till'")
    write(
        "src/shop/till/sums.py",
        """
        from ..prices import Price
        def total(price): assert isinstance(price, Price)
        """,
    )
    write("src/shop/make.py", "from shop.prices import Price\ndef price(n): return Price()")
    suite_of(
        bench("src/shop/till/sums.py:total", prep="src/shop/make.py:price"),
        bench("src/shop/till/__init__.py:opens"),
    )
    run_suite()
    assert statuses() == ["ok"] * 6


def test_a_lambda_gets_the_modules_that_it_names():
    write("helper.py", "def twice(n): return 2 * n")
    target = "lambda xs: [helper.twice(x) for x in heapq.nlargest(1, xs)]"
    suite_of(bench(target, prep="lambda n: list(range(n))"), previews=True)
    assert [row["preview"] for row in run_suite()] == ["[30]", "[62]", "[126]"]


def test_an_invalid_suite_runs_no_user_code_and_leaves_no_process():
    write("targets.py", "open('imported', 'w').close()\ndef f(n): pass")
    write_suite({"target": "targets.py:f"}, {"target": "targets.py:f", "complexty": "n"})
    assert leanbench("suite", "suite.yaml").returncode == 2
    wait_until(lambda: not find_leftover_processes())
    assert not os.path.exists("imported")


def test_a_change_to_the_input_is_still_seen_between_sizes_that_showed_it():
    write("targets.py", "def f(xs):\n    assert xs\n    xs.clear()")
    prep = "lambda n: [0] * n"
    write_suite(
        {
            "target": "targets.py:f",
            "prep": prep,
            "ladder": [16, 300, 600],
            "where": {"outerTrials": 2},
        }
    )
    leanbench("suite", "suite.yaml")
    assert [(row["status"], row["inputs"]) for row in rows_of()] == [("ok", "fresh")] * 6
