"""A result is not a pass unless the target did its work, on the input that its size names."""

import os
from pathlib import Path

import pytest
from invoking import invoke, judged
from measuring import judge_source, measure_rows, run_source
from running import rows_of
from support import climb, leanbench, series, write, write_suite

from leanbench.growth.primes import is_probable_prime
from leanbench.verdict.judge import judge

SIZES = "16,64,256"


def get_last_error():
    return rows_of()[-1]["error"]


@pytest.mark.parametrize(
    ("built", "signature"),
    [("[0] * n, [0] * n", "a, b=()"), ("[0] * n, [0] * n", "*lists"), ("[0] * n,", "a")],
)
def test_a_tuple_that_could_bind_either_way_is_an_error(built, signature):
    source = f"def prep(n): return {built}\ndef target({signature}): pass"
    assert run_source(source, "--complexity=O(n)", "--fail-on=slower", ladder=SIZES).returncode == 1
    assert "could be one argument or several" in get_last_error()


@pytest.mark.parametrize(
    ("built", "signature"),
    [("tuple(range(n))", "*a"), ("tuple(range(n))", "a, b=0"), ("n, n", "pair"), ("n, n", "a, b")],
)
def test_a_tuple_that_can_bind_only_one_way_is_measured(built, signature):
    source = f"def prep(n): return {built}\ndef target({signature}): pass"
    assert len(measure_rows(source, ladder="2,3,4")) == 3


@pytest.mark.parametrize(
    ("prep", "rejections", "complete"),
    [
        ("", ["ValueError"] * 3, False),
        ("", ["ValueError", "", "ValueError"], True),
        ("leanbench.inputs:grow", ["ValueError"] * 3, True),
        ("leanbench.inputs:grow", ["NameError"] * 3, False),
    ],
)
def test_a_target_that_rejects_every_input_does_not_pass(prep, rejections, complete):
    rows = series(lambda n: n, (16, 64, 256), prep=prep)
    rows = [row | {"rejection": name} for row, name in zip(rows, rejections, strict=True)]
    assert judged(rows)["complete"] == complete


def test_runaway_recursion_is_no_rejection_even_if_it_is_wrapped():
    source = """
        def recurse(n): return n > 1000 and recurse(n)
        def target(n):
            try: return recurse(n)
            except RecursionError as error: raise ValueError from error
    """
    assert judge_source(source, "--rejections", ladder="64,256,4096")["ladder_end"] == "error"


def test_a_row_records_a_rejection_that_is_raised_lazily():
    source = "def target(n):\n yield\n assert n < 800"
    assert [row["rejection"] for row in measure_rows(source, "--rejections")] == [
        "",
        "AssertionError",
    ]


@pytest.mark.parametrize(
    ("body", "end"),
    [
        ("return target(n - 1) if n else 0", "stack"),
        ("return target(n) if n > 1000 else 0", "error"),
        ("x = []\n for _ in range(10**6 * (n > 1000)): x = [x]\n return repr(x)", "stack"),
    ],
)
def test_only_recursion_that_was_deepening_may_end_a_ladder(body, end):
    result = judge_source(
        f"def target(n):\n {body}",
        "--complexity=O(n^9)",
        "--max-seconds-per-call=60",
        ladder="64,256,512,4096",
    )
    assert (result["ladder_end"], result["complete"]) == (end, end == "stack")


@pytest.mark.parametrize(("value", "status"), [("false", 1), ("No", 1), ("true", 0), ("slow", 0)])
def test_a_known_failure_of_false_excuses_nothing(value, status):
    entry = "{target: 'lambda n: bytes(n)', complexity: 1, ladder: [4000, 16000, 64000]"
    write("suite.yaml", f"benchmarks:\n- {entry}, knownFailure: {value}}}")
    assert (
        leanbench("suite", "suite.yaml", "--metric=memory", "--fail-on=slower").returncode == status
    )


def test_a_skipped_combination_is_listed_and_fails_no_gate():
    write(
        "code.py",
        """
        import unittest
        def prep(n, layout):
            if layout == "sparse": raise unittest.SkipTest("no sparse input")
            return n
        """,
    )
    entry = {"target": "builtins:bytes", "prep": "code.py:prep", "complexity": "O(n)"}
    entry |= {"matrix": {"layout": ["dense", "sparse"]}, "ladder": [4000, 16000, 64000]}
    write_suite(entry, where={"metric": "memory"})
    process = leanbench("suite", "suite.yaml", "--fail-on=inconclusive")
    assert process.returncode == 0 and "1 skipped, 1 consistent" in process.stdout
    for report_format in ("text", "markdown", "junit", "html"):
        replayed = invoke("verdict", "results.jsonl", "--fail-on=slower", "--format", report_format)
        assert replayed.status == 0 and "skipped: no sparse input" in replayed.out
    assert "is finished" in leanbench("suite", "suite.yaml", "--resume").stderr


def test_a_skip_at_only_the_larger_sizes_is_an_error():
    source = (
        "import unittest\ndef prep(n):\n if n > 300: raise unittest.SkipTest\ndef target(_): pass"
    )
    assert judge_source(source, ladder="16,400")["ladder_end"] == "error"


TABLE = """
    import os
    def prep(n):
        with open("table", "a") as table: table.write("row " * n)
    def target(_):
        with open("table") as table: return [row for row in table.read().split()]
"""


@pytest.mark.parametrize("metric", ["time", "memory"])
def test_a_prep_that_only_adds_state_fails_with_that_cause(metric):
    result = judge_source(TABLE, "--complexity=O(n)", f"--metric={metric}", ladder="auto")
    assert not result["complete"] and get_last_error().startswith("state accumulates")
    assert len(rows_of()) == 1


def test_a_teardown_makes_that_prep_valid():
    assert len(measure_rows(TABLE + "    def teardown(): os.remove('table')", ladder=SIZES)) == 3


@pytest.mark.parametrize(
    ("failure", "argument"),
    [
        ("1 / 0", "64"),
        pytest.param("while True: pass", "64", marks=pytest.mark.posix),
        ("os.abort()", "None"),
    ],
)
def test_teardown_runs_after_any_failure(failure, argument):
    source = f"""
        import os
        def prep(n): return os.mkdir("resource") or n
        def target(n):
            if n == 64:
                {failure}
        def teardown(n):
            os.rmdir("resource")
            with open("log", "a") as log: print(n, file=log)
    """
    run_source(source, "--metric=cpu", "--cache-mode=cold", ladder="16,64")
    assert [row["status"] == "ok" for row in rows_of()] == [True, False]
    assert not os.path.exists("resource") and argument in Path("log").read_text().split()


def test_a_teardown_that_raises_ends_the_benchmark():
    result = judge_source("def target(n): pass\ndef teardown(): 1 / 0", ladder="auto")
    assert not result["complete"] and len(rows_of()) == 1
    assert get_last_error().startswith("teardown raised ZeroDivisionError")


@pytest.mark.parametrize(
    ("is_slow", "reason"),
    [(lambda n: n % 2, "slower"), (lambda n: n > 64 and n % 8, "slower"), (lambda n: False, "")],
)
def test_growth_that_only_irregular_sizes_show_is_slower(is_slow, reason):
    rows = climb(
        lambda step: 100 + 40 * step.size * (step.size if is_slow(step.size) else 1), "O(n)"
    )
    result = judge(rows)
    assert (result.reason, result.complete) == (reason, True)
    assert any(is_probable_prime(row["param"]) for row in rows if row["param"] > 1000)


def test_a_constant_factor_at_prime_sizes_passes():
    result = judge(climb(lambda step: 100 + 40 * step.size * (1 + 4 * (step.size % 2)), "n"))
    assert (result.reason, result.complete) == ("", True)
    assert "prime_sizes" in [advisory.code for advisory in result.advisories]


def test_a_target_that_rejects_odd_sizes_passes():
    result = judge(climb(lambda step: None if step.size % 2 else 100 + 40 * step.size, "n"))
    assert (result.reason, result.complete) == ("", True)
