"""Each tuned number has a job, which it no longer does when it is tripled."""

import pytest
from machine import Line, once, outcome, result_of, rows_of, seconds
from support import climb

from leanbench.growth import tuning
from leanbench.verdict.judge import judge

LINEAR = Line("x")
PAIRS = Line("y", hits=lambda n: n * n)


def longest(rows, *roles):
    return max(row["value"] or 0 for row in rows if row["role"] in roles)


def a_pass_is_quick():
    return seconds(rows_of("n", LINEAR)) < 0.5


def a_sweep_stays_cheap():
    return longest(rows_of("n", LINEAR), "sweep") < 1e7


def a_plain_failure_is_found_in_short_calls():
    return longest(rows_of("1", LINEAR), "probe") < 5e6


def a_doubt_has_a_limit_under_any_cap():
    creep = once(lambda n: 40 * n**1.2)
    return longest(rows_of("n", creep, where={"max_seconds_per_call": 60.0}), "probe") < 3.5e9


def no_call_is_sent_to_the_cap():
    rows = rows_of("n", once(lambda n: 40 * n**1.2))
    return "killed_at_cap" not in {row["status"] for row in rows}


def a_fixed_cost_is_outgrown_but_not_by_far():
    return 1.6e8 <= longest(rows_of("O(n)", once(lambda n: 2e7 + 40 * n)), "probe") < 4e8


def a_slow_probe_is_measured_again():
    rows = rows_of("O(n)", LINEAR, slowed=lambda step: 4 if step[:3] == (1024, 0, "probe") else 1)
    return any(row["role"] == "recheck" for row in rows)


def a_clear_sweep_gets_no_more_rungs():
    rows = rows_of("n", LINEAR, where={"slope_tolerance": 0.05})
    return sum(row["part_of_verdict"] for row in rows) <= 9


def a_steady_rise_in_compiled_code_needs_no_long_call():
    return longest(rows_of("n", once(lambda n: 500 * n + 2 * n * n)), "probe") < 1.5e8


def a_small_hidden_loop_is_not_put_down_to_memory():
    lines = Line("x", work=lambda n: 1500), Line("y", work=lambda n: n / 150)
    return outcome("O(n)", *lines) == "slower"


def half_a_power_too_high_is_refuted_in_short_calls():
    return longest(rows_of("n^1.5", LINEAR), "probe") < 5e7


def an_old_step_needs_no_tracing():
    step = Line("x", stall=lambda n: 13 * (n > 300_000))
    return not any(row["lines"] for row in rows_of("n", step))


def a_sweep_of_a_rise_stays_near_the_top():
    kept = result_of("n", PAIRS).fit.kept
    return kept[-1].size <= 16 * kept[0].size


def a_sweep_has_few_rungs():
    return sum(row["part_of_verdict"] for row in rows_of("n", LINEAR)) <= 9


def a_broken_target_is_given_up():
    rows = climb(lambda step: None)
    return rows[-1]["param"] <= 2**16 and not judge(rows).complete


JOBS = {
    "LONG_NANOS": a_pass_is_quick,
    "BRIEF_NANOS": a_sweep_stays_cheap,
    "QUICK_NANOS": a_plain_failure_is_found_in_short_calls,
    "DOUBT_NANOS": a_doubt_has_a_limit_under_any_cap,
    "SHARE_OF_CAP": no_call_is_sent_to_the_cap,
    "OUTGROWN": a_fixed_cost_is_outgrown_but_not_by_far,
    "NOISE_FACTOR": a_slow_probe_is_measured_again,
    "ROW_ERROR": a_clear_sweep_gets_no_more_rungs,
    "MEMORY_FACTOR": a_steady_rise_in_compiled_code_needs_no_long_call,
    "MISS_NANOS": a_small_hidden_loop_is_not_put_down_to_memory,
    "STEEP": half_a_power_too_high_is_refuted_in_short_calls,
    "TOP": an_old_step_needs_no_tracing,
    "SPAN": a_sweep_of_a_rise_stays_near_the_top,
    "RUNGS": a_sweep_has_few_rungs,
    "LARGEST_REJECTED": a_broken_target_is_given_up,
}


@pytest.mark.parametrize("name", [name for name in vars(tuning) if name.isupper()])
def test_a_number_does_its_job_and_not_when_tripled(name, monkeypatch):
    assert JOBS[name]()
    monkeypatch.setattr(tuning, name, 3 * getattr(tuning, name))
    assert not JOBS[name]()
