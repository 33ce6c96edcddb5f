"""The `linear` ladder: a doubling probe, then evenly spaced rungs that end under the cap."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable

from leanbench.fitting import forecast
from leanbench.growth import tuning
from leanbench.growth.curve import Curve
from leanbench.ladder.doubt import outvote_slow_rows
from leanbench.ladder.steps import Climb, Plan, gravest
from leanbench.ladder.survey import Survey
from leanbench.results.row import End
from leanbench.rule import MIN_RUNGS, SLOPE_RANGE


def linear(climb: Climb, most: int) -> Plan[End]:
    formula, survey = climb.benchmark.formula, Survey(climb, only_doubling=True)
    steep = bool(formula and formula.super_polynomial)

    def enough(curve: Curve) -> bool:
        first, last = curve.measured[0], curve.measured[-1]
        beyond = _predictor(climb, steep)(2 * last.size) > 2 * _top_nanos(climb, steep)
        slow_prep = last.prep > 2 * first.prep + tuning.LONG_NANOS
        return len(curve.measured) > 2 and (beyond or slow_prep)

    yield from survey.until(enough, math.inf)
    return (yield from sweep(climb, survey, most, steep)) if climb.curve.measured else survey.end


def sweep(climb: Climb, survey: Survey, most: int, steep: bool) -> Plan[End]:
    benchmark, points, nanos = climb.benchmark, climb.curve.measured, _predictor(climb, steep)
    most, is_auto = min(most, climb.settings.linear_samples), benchmark.ladder == "auto"
    first, last = points[0].size, points[-1].size
    highest = min(2 * last, climb.settings.param_ceiling)
    if survey.failed or points[-1].prep > tuning.LONG_NANOS:
        highest = survey.failed["param"] - 1 if survey.failed and survey.end == "cap" else last
    sizes = range(first, max(first, highest) + 1)
    high = sizes[max(0, bisect_right(sizes, _top_nanos(climb, steep), key=nanos) - 1)]
    low = max(first, high // most)
    if steep:  # so close that no slope is fitted
        clear = first + bisect_left(sizes, tuning.OUTGROWN * climb.curve.least("call"), key=nanos)
        low = max(first, math.ceil(high / SLOPE_RANGE), min(clear, high - MIN_RUNGS - 1))
    step = max(1, math.ceil((high - low) / max(1, most - 1)))
    logs = [point.log_ratio for point in climb.curve.usable[-2:] if benchmark.formula]
    plain = is_auto and len(logs) > 1 and abs(logs[1] - logs[0]) > 2 * math.log(tuning.NOISE_FACTOR)
    failure = yield from climb.sweep(
        reversed(range(high, low - 1, -step)[:most]), skip_cpu_wait=plain
    )
    if is_auto:
        yield from outvote_slow_rows(climb)
    return gravest(failure, survey.end, "settled")


def _top_nanos(climb: Climb, steep: bool) -> float:
    """Of the last rung: far enough above the first for more than memory to show."""
    clear = tuning.OUTGROWN * tuning.MEMORY_FACTOR * climb.curve.least("call")
    wanted = max(tuning.BRIEF_NANOS if steep else tuning.LONG_NANOS, clear)
    return min(wanted, tuning.SHARE_OF_CAP * climb.settings.call_cap * 1e9 / tuning.NOISE_FACTOR)


def _predictor(climb: Climb, steep: bool) -> Callable[[int], float]:
    """A call's time at any size: the declared shape, stretched to fit the last two probes."""
    benchmark, points = climb.benchmark, climb.curve.measured
    overhead = (1 - tuning.ROW_ERROR) * climb.curve.least("call")

    def shape(size: int) -> float:
        if benchmark.formula:
            return benchmark.log_complexity(size) or 0.0
        return math.lgamma(size + 1) if steep else math.log(size + 1)

    below = [point for point in points[:-1] if 2 * point.size <= points[-1].size]
    costs = [(point.size, point.call - overhead) for point in (*below[-1:], points[-1])]
    return lambda size: overhead + forecast(costs, size, shape)
