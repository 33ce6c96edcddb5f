"""Completeness, advisories, re-judging, and the exit status."""

import pytest
from invoking import judged, replay
from support import row, series

CAPPED = {"status": "killed_at_cap", "failure": ""}


def linear(**keys):
    return series(lambda n: 100 * n, **keys)


def ended(end, nanos_per_item=100, **last):
    """Linear up to n=2048, and then a failed row."""
    rows = [one | {"ladder_end": ""} for one in series(lambda n: nanos_per_item * n)]
    return [*rows, row(4096, None, ladder_end=end, **last)] if end else rows


def fixed(*hashes, **keys):
    keys |= {"kind": "fixed", "ladder_end": "done"}
    return [row(0, 50, "", trial_index=k, result_hash=h, **keys) for k, h in enumerate(hashes)]


ENDINGS = {
    "interrupted": (ended(""), "interrupted"),
    "budget_truncated": (ended("budget", status="skipped"), "cut short by --total-seconds"),
    "error": (ended("error"), "failed at n=4096"),
    "hung": (ended("cap", 24_000, **CAPPED), "hung at n=4096"),  # 0.098 s was predicted
    "truncated_at_cap": (ended("cap", 25_000, **CAPPED), ""),
    "out_of_stack": (ended("stack", failure="stack"), ""),
    "out_of_memory": (ended("memory", failure="memory"), ""),
    "prep_timed_out": (ended("prep_cap", status="timed_out", failure=""), "prep hung at n=4096"),
}


@pytest.mark.parametrize("advisory", ENDINGS)
def test_how_a_ladder_ended_decides_whether_it_is_complete(advisory):
    rows, why = ENDINGS[advisory]
    result = judged(rows)
    assert (result["complete"], result["reason"]) == (not why, "")
    assert result["advisories"] == [advisory]
    done = replay(rows)
    (line,) = [line for line in done.out.split("\n") if "verdict:" in line]
    assert (f"[not complete: {why}]" in line) == bool(why)
    assert done.status == 0
    for gate in ("slower", "inconclusive"):
        assert replay(rows, "--fail-on", gate).status == bool(why)


def test_a_run_resumed_after_its_budget_ran_out_is_complete():
    cut = row(256, None, status="skipped", ladder_end="budget")
    assert judged([cut, *linear()])["complete"]


def test_only_the_last_attempt_is_judged():
    result = judged(series(lambda n: n**3) + linear(attempt=1))
    assert (result["reason"], result["advisories"]) == ("", ["restarted"])


def test_a_benchmark_that_was_never_reached_fails_a_gate():
    rows = linear(benchmark_count=2)
    assert replay(rows).status == 0
    done = replay(rows, "--fail-on", "slower")
    assert done.status == 1 and "1 of 2 benchmarks have no rows" in done.out


@pytest.mark.parametrize(
    ("code", "rows", "remedy"),
    [
        ("all_capped", [row(2, None, ladder_end="cap", **CAPPED)], "maxSecondsPerCall"),
        ("below_signal_floor", linear(below_signal_floor=True), "signalFloorMultiplier"),
        (
            "partially_below_signal_floor",
            [row(2, 1, below_signal_floor=True), *linear()],
            "paramFloor",
        ),
        ("small_sizes_rejected", [row(2, None, part_of_verdict=False), *linear()], "paramFloor"),
        ("failed_trials", [row(16, None, trial_index=1), *linear()], "1 trial failed"),
        ("memoised", linear(memoised=True), "inputs: reuse"),
        ("off_cpu", linear(cpu_nanos=10), "metric: cpu"),
        ("high_spread", linear() + series(lambda n: 300 * n, trial_index=1), "other load"),
        ("too_few_verdict_rows", linear(sizes=(2, 4)), "paramCeiling"),
        ("scatter", series(lambda n: 99 if n == 21 else n, (20, 21, 22)), "outerTrials"),
        ("rise_beyond_sweep", [row(8192, 8192e3, part_of_verdict=False), *linear()], "10.0 times"),
        ("stopped_before_cap", series(lambda n: 9, ladder_end="cap_ahead"), "maxSecondsPerCall"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_advisory_names_its_cause_and_what_to_change(code, rows, remedy):
    assert judged(rows)["advisories"] == [code]
    assert remedy in replay(rows).out.partition("advisory:")[2]


@pytest.mark.parametrize(
    ("rows", "statuses"),
    [
        (linear(), [0, 0, 0]),
        (linear(complexity="1"), [0, 1, 1]),
        (linear(complexity="n^2"), [0, 0, 1]),
        (linear(complexity="O(n^2)"), [0, 0, 0]),
        (linear(complexity=""), [0, 0, 0]),
        (linear(sizes=(2, 4)), [0, 1, 1]),
        (linear(below_signal_floor=True), [2, 2, 2]),
        ([row(2, None, function="broken", ladder_end="error"), *linear()], [2, 2, 2]),
        (fixed("0x1", "0x1"), [0, 0, 0]),
        (fixed("0x1", "0x2"), [1, 1, 1]),
        (fixed("0x0a", config={"expected_hash": "A"}), [0, 0, 0]),
        (fixed("0x0a", config={"expected_hash": "0xb"}), [1, 1, 1]),
    ],
)
def test_exit_status_without_a_gate_and_with_each(rows, statuses):
    runs = [replay(rows, *gate) for gate in ([], ["--fail-on=slower"], ["--fail-on=inconclusive"])]
    assert [done.status for done in runs] == statuses
    assert all("summary" in done.out for done in runs)


def test_a_result_that_is_not_consistent_comes_with_the_command_that_reruns_it():
    assert "rerun: leanbench again" in replay(linear(complexity="1", rerun="leanbench again")).out
    assert "rerun" not in replay(linear(rerun="leanbench again")).out


@pytest.mark.parametrize(
    ("rows", "flags", "said"),
    [
        (linear(complexity="1"), ["--complexity", "n"], "complexity n (declared: 1)"),
        (linear(complexity="1"), ["--slope-tolerance", "1.1"], "slopeTolerance 1.1"),
        (
            series(lambda n: max(n, 128)),
            ["--warmup-fraction", "0.4"],
            "verdictWarmupFraction 0.4",
        ),
        (
            series(lambda n: n**4, (20, 22, 24)),
            ["--narrow-range-noise-floor", "2"],
            "narrowRangeNoiseFloor 2",
        ),
        (
            linear(below_signal_floor=True, signal_floor_nanos=10**6),
            ["--signal-floor-multiplier", "1"],
            "signalFloorMultiplier 1",
        ),
        (
            series(lambda n: max(n, 400), signal_floor_nanos=1),
            ["--signal-floor-multiplier", "500"],
            "signalFloorMultiplier 500",
        ),
        (
            [one | {"cpu_nanos": one["param"]} for one in series(lambda n: n * n)],
            ["--metric", "cpu"],
            "metric cpu (measured as time)",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_rejudging_changes_the_verdict_and_says_so(rows, flags, said):
    assert judged(rows)["reason"] and not judged(rows, *flags)["reason"]
    assert f"re-judged: with {said}" in replay(rows, *flags).out


def test_a_new_formula_can_use_the_recorded_args():
    rows = linear(args='{"m": 5, "k": 4}', vary="m")
    assert judged(rows, "--complexity", "m * k")["c_max"] == pytest.approx(25)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--metric", "memory"], "measure it with --metric memory"),
        (["--complexity", "n +"], "--complexity"),
        (["--slope-tolerance", "0,2"], "--slope-tolerance: expected a number"),
        (["--warmup-fraction", "1"], "less than 1"),
        (["--outer-trials", "3"], "unknown flag"),
    ],
)
def test_what_cannot_be_rejudged_is_refused_before_any_output(flags, cause):
    done = replay(linear(), *flags)
    assert (done.status, done.out) == (2, "") and cause in done.err
