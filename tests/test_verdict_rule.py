"""From rows to a verdict, step by step."""

import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from invoking import judged, replay
from support import climb, row, series

from leanbench.verdict.judge import judge

CONSISTENT = "consistent_with_declared_complexity"
NARROW = (20, 22, 24, 26)


def verdict_line(rows, *flags):
    return next(line for line in replay(rows, *flags).out.split("\n") if "verdict:" in line)


def with_ratios(ratios, sizes=NARROW, **keys):
    return series(lambda n: n * 100 * ratios[sizes.index(n)], sizes, **keys)


def test_only_ok_sweep_rows_above_the_floor_are_eligible():
    left_out = [
        row(64, None, trial_index=1),
        row(64, 1e9, trial_index=2, below_signal_floor=True),
        row(64, 1e9, part_of_verdict=False),
        row(5000, 1e9, part_of_verdict=False),
    ]
    clean, mixed = judged(series(lambda n: 7 * n)), judged(series(lambda n: 7 * n) + left_out)
    for key in ("verdict", "slope", "ratios", "trial_summaries"):
        assert mixed[key] == clean[key]


def test_a_ratio_is_the_cost_of_a_call_over_the_formula():
    result = judged(series(lambda n: 3 * n * n, (2, 4, 8), complexity="n"))
    assert dict(result["ratios"]) == pytest.approx({2: 6, 4: 12, 8: 24})


def test_sizes_under_two_or_without_a_positive_formula_have_a_summary_but_no_ratio():
    result = judged(series(lambda n: 100, (0, 1, 2, 3, 4, 8, 16), complexity="max(n - 3, 1 - n)"))
    assert [size for size, _ in result["ratios"]] == [4, 8, 16]
    assert len(result["trial_summaries"]) == 7


def test_two_ratios_are_too_few():
    result = judged(series(lambda n: n, (8, 800)))
    assert (result["verdict"], result["reason"]) == ("inconclusive", "too_few_rungs")
    assert [result[key] for key in ("slope", "c_min", "c_max")] == [None] * 3
    assert result["verdict_dropped_leading"] == 0


@pytest.mark.parametrize(
    ("count", "fraction", "dropped"),
    [(3, 0.2, 0), (4, 0.2, 0), (5, 0.2, 1), (9, 0.2, 1), (10, 0.2, 2), (10, 0.0, 0), (5, 0.9, 2)],
)
def test_a_share_of_leading_ratios_is_dropped_but_three_are_kept(count, fraction, dropped):
    sizes = [2 << power for power in range(count)]
    result = judged(series(lambda n: n, sizes, config={"verdict_warmup_fraction": fraction}))
    assert result["verdict_dropped_leading"] == dropped
    assert len(result["ratios"]) == count


def test_a_cold_start_reaches_neither_the_slope_nor_the_extremes():
    result = judged(series(lambda n: 1e6 if n == 16 else 5 * n))
    assert result["verdict"] == CONSISTENT
    assert [result[key] for key in ("slope", "c_min", "c_max")] == pytest.approx([0, 5, 5])


def test_the_slope_is_least_squares_on_logarithms():
    result = judged(with_ratios((1, 4, 2, 2), (2, 4, 8, 16)))
    assert result["slope"] == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("slope", "tight", "upper"),
    [
        (0, "", ""),
        (0.14, "", ""),
        (-0.14, "", ""),
        (0.16, "slower", "slower"),
        (-0.16, "faster", ""),
        (1, "slower", "slower"),
        (-1, "faster", ""),
    ],
)
def test_the_slope_decides_over_a_wide_range(slope, tight, upper):
    for complexity, reason in (("n", tight), ("Θ(n)", tight), ("O(n)", upper)):
        result = judged(series(lambda n: n ** (1 + slope), complexity=complexity))
        assert result["slope"] == pytest.approx(slope)
        assert result["reason"] == reason
        assert result["verdict"] == ("inconclusive" if reason else CONSISTENT)


def test_a_slope_needs_the_kept_sizes_to_span_a_factor_of_e():
    assert judged(series(lambda n: n, (100, 200, 272)))["slope"] is not None
    assert judged(series(lambda n: n, (100, 200, 271)))["slope"] is None
    assert judged(series(lambda n: n, (2, 100, 150, 200, 271)))["slope"] is None


@pytest.mark.parametrize(
    ("ratios", "tight", "upper"),
    [
        ((1, 1.25, 0.9, 1.1), "", ""),
        ((1, 1.2, 1.4, 1.49), "", ""),
        ((1, 1.2, 1.4, 1.51), "slower", "slower"),
        ((4, 3, 2, 1), "faster", ""),
        ((1, 1, 2, 1), "scatter", "scatter"),
        ((1.3, 2, 1.4, 1), "scatter", "scatter"),
        ((9, 1, 2, 1), "faster", "scatter"),
    ],
)
def test_the_range_of_c_decides_over_a_narrow_range(ratios, tight, upper):
    assert judged(with_ratios(ratios))["reason"] == tight
    assert judged(with_ratios(ratios, complexity="O(n)"))["reason"] == upper


@pytest.mark.parametrize(
    ("config", "reason"),
    [
        ({}, "slower"),
        ({"narrow_range_noise_floor": 1.7}, ""),
        ({"slope_tolerance": 2.0}, ""),  # (26/20)^2 is 1.69
        ({"slope_tolerance": 1.7}, "slower"),
    ],
)
def test_the_narrow_bound_is_the_larger_of_noise_floor_and_tolerance(config, reason):
    assert judged(with_ratios((1, 1, 1, 1.6), config=config))["reason"] == reason


def test_the_verdict_line_gives_the_figures_and_the_direction():
    assert "(cMin=5.000, cMax=5.000, β=+0.000)" in verdict_line(series(lambda n: 5 * n))
    slower, faster = series(lambda n: n**1.93), series(lambda n: n**0.5)
    assert verdict_line(slower).endswith("looks slower than declared by ~n^0.93")
    assert verdict_line(faster).endswith("looks faster than declared by ~n^0.50")


def test_a_hint_needs_a_slope_that_is_both_outside_tolerance_and_worth_naming():
    assert "looks" not in verdict_line(series(lambda n: n**1.1))
    strict = verdict_line(series(lambda n: n**1.04), "--slope-tolerance", "0.01")
    assert "inconclusive" in strict and "looks" not in strict


def test_too_large_a_base_gives_a_negative_slope():
    assert judged(series(lambda n: 1.618**n, (4, 8, 16, 32), complexity="2^n"))["slope"] < -1


def test_a_step_in_cost_as_from_a_cache_is_inconclusive():
    assert judged(series(lambda n: n * (4 if n > 200 else 1)))["verdict"] == "inconclusive"


@pytest.mark.parametrize(("complexity", "reason"), [("1.618^n", ""), ("2^n", "faster")])
def test_an_exponential_is_judged_without_a_slope(complexity, reason):
    rows = climb(lambda step: 50 * 1.618**step.size, complexity, "linear")
    assert judged(rows)["reason"] == reason
    assert "β=—" in verdict_line(rows)


def test_ratios_beyond_a_float_are_still_judged():
    assert judged(series(lambda n: n, complexity="n!"))["reason"] == "faster"


def test_no_claim_has_no_verdict():
    result = judged(series(lambda n: n * n, complexity=""))
    assert (result["verdict"], result["reason"], result["complete"]) == (None, "", True)
    assert {"ranking", "best_fit"} <= result.keys()


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.integers(0, 10**6), st.floats(1e-3, 1e6), st.sampled_from(["n", "O(n)", "n log n"]))
def test_neither_the_unit_of_time_nor_the_order_of_rows_changes_a_verdict(seed, scale, complexity):
    chance = random.Random(seed)
    sizes = chance.sample(range(20, chance.choice([40, 4000])), chance.randint(1, 9))
    trials = [(n, k, n * math.exp(chance.gauss(0, 0.3))) for n in sizes for k in range(3)]
    before = judge([row(n, cost, complexity, trial_index=k) for n, k, cost in trials])
    chance.shuffle(trials)
    after = judge([row(n, cost * scale, complexity, trial_index=k) for n, k, cost in trials])
    assert (after.verdict, after.reason) == (before.verdict, before.reason)
    assert after.slope == pytest.approx(before.slope, abs=1e-9)
