"""The auto ladder, on made-up timings."""

import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import climb

from leanbench.ladder import Ladder, grid
from leanbench.suite.benchmark import Benchmark, Code, Function
from leanbench.verdict.judge import judge


def verdict(cost, complexity, **where):
    return judge(climb(lambda step: cost(step.size), complexity, **where))


def sweep_sizes(rows):
    return sorted({row["param"] for row in rows if row["part_of_verdict"]})


def fibonacci(n):
    return 80 * 1.618 ** min(n, 200)


@pytest.mark.parametrize(
    ("cost", "complexity", "reason"),
    [
        (lambda n: 60, "1", ""),
        (lambda n: 60, "n", "faster"),
        (lambda n: 90 + 50 * math.log2(n), "log n", ""),
        (lambda n: 300_000 + 10 * n, "n", ""),
        (lambda n: 300_000 + 10 * n, "1", "slower"),
        (lambda n: 100 + 40 * n, "O(n^2)", ""),
        (lambda n: 100 + 40 * n**1.3, "n", "slower"),
        (lambda n: 100 + 60 * n + 0.05 * n * n, "n^2", ""),
        (lambda n: 100 + 60 * n + 0.05 * n * n, "n^3", "faster"),
        (fibonacci, "1.618^n", ""),
        (fibonacci, "2^n", "faster"),
        (fibonacci, "n", "slower"),
        (lambda n: 400 + 30 * math.factorial(min(n, 30)), "n!", ""),
        (lambda n: 400 + 30 * math.factorial(min(n, 30)), "2^n", "slower"),
        (lambda n: 100 + 40 * n, "2^n", "faster"),
    ],
)
def test_the_verdict_is_right_without_settings(cost, complexity, reason):
    result = verdict(cost, complexity)
    assert (result.reason, result.complete) == (reason, True)


def test_a_quadratic_that_shows_only_in_long_calls_is_caught():
    assert verdict(lambda n: 1000 * n + n * n / 150, "O(n)").reason == "slower"


@pytest.mark.parametrize("seed", range(10))
def test_noisy_rungs_turn_no_verdict(seed):
    noise = random.Random(seed)

    def cost(n):
        return (200 + 30 * n) * (1.4 if noise.random() < 0.2 else 1)

    reasons = [verdict(cost, claim).reason for claim in ("sqrt n", "n", "n^1.5")]
    assert reasons == ["slower", "", "faster"]


def test_the_sweep_follows_all_probes_and_leaves_a_slope_to_fit():
    rows = climb(lambda step: 5 * step.size**3, "n^3", outer_trials=3)
    roles = [row["part_of_verdict"] for row in rows]
    assert roles == sorted(roles)
    assert judge(rows).slope is not None
    assert set(sweep_sizes(rows)) <= set(grid.between(1, 2**30))
    trials = [row["trial_index"] for row in rows if row["part_of_verdict"]]
    assert trials == sorted(trials) and trials.count(2) == trials.count(0)


def test_the_sweeps_order_is_seeded_by_the_run():
    def order(seed):
        return [row["param"] for row in climb(lambda step: 30 * step.size, seed=seed)]

    assert order("one") == order("one") != order("other")


def test_no_rung_is_tried_that_would_only_hit_the_cap():
    rows = climb(lambda step: 1000 * step.size + step.size**2 / 300, "n^2")
    assert {row["status"] for row in rows} == {"ok"}


def test_rejected_small_sizes_and_a_full_stack_leave_a_verdict_between():
    def measure(step):
        if step.size > 900:
            return {"value": None, "failure": "stack"}
        return 100 * step.size if step.size >= 10 else None

    result = judge(climb(measure))
    assert (result.reason, result.complete, result.end) == ("", True, "stack")
    assert {"out_of_stack", "small_sizes_rejected"} <= {a.code for a in result.advisories}


def test_code_that_scales_well_and_then_hangs_is_not_complete():
    result = verdict(lambda n: 50 * n if n < 5000 else 1e12, "n")
    assert result.unfinished.startswith("hung")


def test_an_error_at_a_large_size_is_not_complete():
    assert verdict(lambda n: 50 * n if n < 10**6 else None, "n").unfinished == (
        "failed at n=1048576"
    )


def test_a_target_that_takes_only_powers_of_two_is_given_only_those():
    result = verdict(lambda n: None if n & (n - 1) else 40 * n * n, "n^2")
    assert "powers_of_two_only" in [advisory.code for advisory in result.advisories]
    assert (result.reason, result.complete) == ("", True)


def test_a_full_stack_is_not_bisected_at_sizes_that_the_target_rejects():
    def measure(step):
        if step.size & (step.size - 1):
            return None
        return 100 * step.size if step.size < 900 else {"value": None, "failure": "stack"}

    assert judge(climb(measure)).complete


def test_a_whole_process_is_measured_above_its_start_up():
    def measure(step):
        nanos = 40e6 + 300 * step.size
        return {"value": nanos, "signal_floor_nanos": 40_000_000, "below_signal_floor": nanos < 4e8}

    rows = climb(measure, max_seconds_per_call=10.0)
    assert not any(row["below_signal_floor"] for row in rows if row["part_of_verdict"])
    result = judge(rows)
    assert result.reason == "" and result.slope is not None


def test_replaying_any_prefix_of_the_rows_names_the_next_step():
    rows = climb(lambda step: 100 + 7 * step.size**2, "")
    benchmark = Benchmark("bench", Function(Code("")))
    for count, following in enumerate(rows):
        step = Ladder(benchmark, "run-a", rows[:count]).step
        assert step[:3] == (following["param"], following["trial_index"], following["role"])


_OUTCOMES = st.one_of(
    st.floats(0, 2e9),
    st.fixed_dictionaries(
        {
            "value": st.floats(0, 1e9),
            "footprint_kb": st.integers(0, 10**6),
            "prep_nanos": st.integers(0, 10**10),
            "below_signal_floor": st.booleans(),
            "signal_floor_nanos": st.integers(0, 10**7),
        }
    ),
    st.sampled_from(["exception", "stack", "crash"]).map(lambda f: {"value": None, "failure": f}),
)


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(
    outcomes=st.lists(_OUTCOMES, min_size=1, max_size=12),
    complexity=st.sampled_from(["", "1", "n", "O(n)", "log n", "n - 20", "2^n", "n!", "2^2^n"]),
    ladder=st.sampled_from(["auto", "auto", "auto", "linear", "doubling"]),
    floor=st.sampled_from([0, 1, 2, 3, 9, 1000]),
    span=st.sampled_from([0, 1, 5, 100, 2**30]),
    trials=st.integers(1, 3),
)
def test_every_ladder_ends_within_bounds_and_repeats_no_step(
    outcomes, complexity, ladder, floor, span, trials
):
    def measure(step):
        return outcomes[(step.size.bit_length() + step.size % 3 + step.trial) % len(outcomes)]

    bounds = {"param_floor": floor, "param_ceiling": floor + span}
    rows = climb(measure, complexity, ladder, outer_trials=trials, **bounds)
    assert [bool(row["ladder_end"]) for row in rows] == [False] * (len(rows) - 1) + [True]
    assert all(floor <= row["param"] <= floor + span for row in rows)
    assert len({(r["param"], r["trial_index"], r["role"]) for r in rows}) == len(rows)
    assert judge(rows).end == rows[-1]["ladder_end"]


def test_a_target_that_fails_at_some_sizes_between_powers_is_not_complete():
    assert verdict(lambda n: 40 * n * n if n % 3 else None, "n^2").unfinished == "failed at n=12"


def test_a_crash_found_while_bisecting_outranks_the_full_stack_above_it():
    def measure(step):
        if step.size > 600:
            return {"value": None, "failure": "stack" if step.size > 1000 else "crash"}
        return 100 * step.size

    assert judge(climb(measure)).unfinished == "failed at n=768"


def test_one_steep_rung_does_not_excuse_a_hang():
    costs = {2**power: 1e6 for power in range(1, 20)} | {2**19: 8e6, 2**20: 1e12}
    result = verdict(costs.get, "1", ladder=tuple(costs))
    assert (result.reason, result.unfinished) == ("", "hung at n=1048576")
