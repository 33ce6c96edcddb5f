"""Several trials a rung: what ladders measure, and what the verdict and the report make of it."""

import re
from collections import Counter

import pytest
from invoking import invoke, judged, replay
from support import climb, row, series, stored_rows, write, write_suite

from leanbench.system import FORKS

SIZES = (8, 16, 32, 64)
LADDERS = ["doubling", "linear", SIZES]


def linear_cost(step):
    return 1000 * step.size


def walk(measure, ladder, **settings):
    return climb(measure, "n", ladder, **{"outer_trials": 3, "param_ceiling": 64} | settings)


def sweep_counts(rows):
    return Counter(row["param"] for row in rows if row["part_of_verdict"])


def summary_of(values):
    (summary,) = judged([row(8, v, trial_index=k) for k, v in enumerate(values)])["trial_summaries"]
    return summary


@pytest.mark.parametrize("ladder", LADDERS)
def test_the_default_is_one_trial_without_tags_or_summaries(ladder):
    rows = climb(linear_cost, "n", ladder, param_ceiling=64)
    assert set(sweep_counts(rows).values()) == {1}
    assert not re.search(r"\[trial|trial summaries", replay(rows).out)


@pytest.mark.parametrize("ladder", LADDERS)
def test_five_trials_measure_each_sweep_rung_five_times(ladder):
    once, often = (walk(linear_cost, ladder, outer_trials=count) for count in (1, 5))
    assert sweep_counts(often) == dict.fromkeys(sweep_counts(once), 5)
    assert {row["trial_index"] for row in often} == set(range(5))


def test_doubling_finds_its_end_first_and_then_tops_up_the_rungs_that_succeeded():
    rows = walk(lambda step: 1000 * step.size if step.size < 16 else 2e9, "doubling")
    steps = [(row["param"], row["trial_index"]) for row in rows]
    assert steps[:6] == [(2, 0), (4, 0), (8, 0), (16, 0), (16, 1), (16, 2)]
    assert sorted(steps[6:]) == [(size, trial) for size in (2, 4, 8) for trial in (1, 2)]
    assert all(row["part_of_verdict"] for row in rows)


def test_the_linear_probe_takes_one_trial_a_rung_and_stays_out_of_the_summaries():
    rows = walk(linear_cost, "linear")
    probes = [row for row in rows if not row["part_of_verdict"]]
    assert probes and {row["trial_index"] for row in probes} == {0}
    counts = {s["param"]: s["ok_count"] for s in judged(rows)["trial_summaries"]}
    assert counts == sweep_counts(rows)


@pytest.mark.parametrize("ladder", LADDERS)
@pytest.mark.parametrize("flaky", [0, 1, 2])
@pytest.mark.parametrize("status", ["error", "timed_out", "killed_at_cap"])
def test_one_failed_trial_neither_ends_a_ladder_nor_enters_a_median(ladder, flaky, status):
    def measure(step):
        fails = step.role == "sweep" and step.trial == flaky
        return {"value": None, "status": status} if fails else linear_cost(step)

    rows = walk(measure, ladder)
    result = judged(rows)
    assert sweep_counts(rows) == sweep_counts(walk(linear_cost, ladder))
    assert {summary["ok_count"] for summary in result["trial_summaries"]} == {2}
    assert result["complete"] and not result["reason"]


@pytest.mark.parametrize("ladder", LADDERS)
def test_a_rung_whose_trials_all_fail_ends_the_ladder_and_has_no_summary(ladder):
    rows = walk(lambda step: None if step.role == "sweep" and step.size >= 32 else 9.0, ladder)
    counts = sweep_counts(rows)
    (failed,) = [size for size in counts if size >= 32]
    assert counts[failed] == 3
    assert failed not in [summary["param"] for summary in judged(rows)["trial_summaries"]]


@pytest.mark.parametrize(
    ("values", "figures"),
    [
        ([30, 10, 20], (3, 20, 10, 30, 1)),
        ([40, 10, 20, 30], (4, 25, 10, 40, 1.2)),
        ([None, 70, None], (1, 70, 70, 70, 0)),
        ([10, 10, 10, 10, 10_000], (5, 10, 10, 10_000, 999)),  # an outlier stays in sight
    ],
)
def test_a_summary_describes_the_trials_that_succeeded(values, figures):
    summary = summary_of(values)
    extremes = [summary[f"{which}_per_call_nanos"] for which in ("median", "min", "max")]
    assert (summary["ok_count"], *extremes, summary["relative_spread"]) == figures


def test_the_fit_sees_one_median_a_size_however_many_trials_it_has():
    plain = series(lambda n: n * (3 if n == 2048 else 1))
    crowd = [row(2048, 3 * 2048 * 2.0**k, trial_index=10 + k) for k in (-2, -1, 1, 2)]
    for key in ("slope", "c_min", "c_max", "ratios"):
        assert judged(plain + crowd)[key] == judged(plain)[key]


def test_trials_do_not_rescue_rows_below_the_signal_floor():
    def measure(step):
        short = step.size == 8 or step.trial == 0
        return {"value": 1 if short else linear_cost(step), "below_signal_floor": short}

    summaries = judged(walk(measure, SIZES))["trial_summaries"]
    found = [(s["param"], s["ok_count"], s["min_value"]) for s in summaries]
    assert found == [(size, 2, 1000 * size) for size in SIZES[1:]]


def test_the_report_shows_every_trial_with_the_ratio_of_its_size_and_then_summaries():
    report = replay(walk(lambda step: step.size * (10, 20, 90)[step.trial], SIZES)).out
    table, _, summaries = report.partition("verdict:")
    assert re.findall(r"C=(\S+) +\[trial (\d)/3\]", table) == [("20.00", k) for k in "123"] * 4
    assert re.search(r"8 +160 ns +80.0 ns +720 ns +400.0% +3/3", summaries)


@pytest.mark.parametrize("cache_mode", ["warm", "cold"])
def test_each_trial_is_a_process_of_its_own_and_a_row_in_the_file(cache_mode):
    write("code.py", "import os\ndef pid(n): return os.getpid()")
    where = {"outerTrials": 5, "cacheMode": cache_mode, "previews": True}
    suite = write_suite({"target": "code.py:pid", "ladder": [2, 4], "where": where})
    invoke("suite", suite, "--outer-trials", 2)
    rows = stored_rows()
    assert sorted((r["param"], r["trial_index"]) for r in rows) == [(2, 0), (2, 1), (4, 0), (4, 1)]
    assert len({(row["param"], row["preview"]) for row in rows}) == 4
    assert len({row["preview"] for row in rows}) == (4 if FORKS or cache_mode == "cold" else 2)
