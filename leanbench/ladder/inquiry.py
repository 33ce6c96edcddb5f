"""Gather the evidence on a rise at the top of the curve, cheapest first."""

import math

from leanbench.growth import tuning
from leanbench.growth.curve import Curve, at_pace_of
from leanbench.ladder import grid
from leanbench.ladder.steps import Climb, Plan
from leanbench.ladder.survey import Survey
from leanbench.results.row import call_nanos
from leanbench.rule import MIN_RUNGS, SLOPE_RANGE
from leanbench.suite.benchmark import Function


def inquire(climb: Climb, survey: Survey) -> Plan[None]:
    def unsettled(curve: Curve) -> bool:
        seen = climb.evidence()
        return not curve.climbs() if seen.kind == "grows" else seen.is_open or _in_doubt(climb)

    def enough(curve: Curve) -> bool:
        too_short = curve.top.size < curve.measured[-1].size  # for the clock, at the larger sizes
        fixed = tuning.OUTGROWN * curve.least("call") * (curve.top_slope() < tuning.STEEP)
        return too_short or not unsettled(curve) or curve.top.call > tuning.DOUBT_NANOS + fixed

    yield from _look_above_jump(climb, survey)
    yield from trace(climb)
    yield from recheck(climb)
    # A gentle rise would be slow to level off, as would one whose input is slow to build.
    slow = (curve := climb.curve).top_slope() < tuning.STEEP or curve.top.prep > curve.top.call
    if climb.evidence().kind in ("lines", "unexplained" if slow else ""):
        yield from _count(climb, 2 * tuning.LONG_NANOS)
    if unsettled(climb.curve):
        yield from survey.until(enough, tuning.DOUBT_NANOS)
        yield from survey.fill_in()
        yield from _look_above_jump(climb, survey)
        yield from trace(climb, is_last=True)
        # A command's start-up would be slowed down too, in every count.
        yield from _count(climb, tuning.DOUBT_NANOS if climb.is_python else 2 * tuning.LONG_NANOS)


def _is_open(climb: Climb) -> bool:
    return climb.timed and climb.curve.rises() and climb.evidence().is_open


def _in_doubt(climb: Climb) -> bool:
    """A steepening rise that lines put down to memory may be a loop that is still short."""
    steepens = climb.timed and climb.curve.rises() and climb.curve.steepens()
    return _is_open(climb) or (steepens and climb.evidence().kind == "lines")


def recheck(climb: Climb) -> Plan[None]:
    """Slow rows can fake any trend. Where the input is the cost, a trace is as cheap."""
    if climb.timed:
        yield from climb.gather("recheck", *climb.curve.suspects(falling_matters=climb.tight))
    curve = climb.curve
    if _in_doubt(climb) and curve.top.call < tuning.DOUBT_NANOS and not _can_trace_instead(climb):
        slowed = [p.size for p in curve.near_top() if at_pace_of(curve.top, p) != p]
        yield from climb.gather("recheck", *slowed)
        if _in_doubt(climb):
            yield from climb.gather("recheck", curve.top.size)


def _can_trace_instead(climb: Climb) -> bool:
    top, traced = climb.curve.top, any(row["role"] == "lines" for row in climb.rows)
    cheap = top.prep > tuning.SPAN * top.call and climb.curve.top_slope() < tuning.STEEP
    return cheap and climb.is_python and not traced


def trace(climb: Climb, is_last: bool = False) -> Plan[None]:
    """Tracing is slow, so first make sure of a slight rise, or try a steep one at small sizes."""
    curve = climb.curve
    slowed = any(at_pace_of(point, curve.top) != curve.top for point in curve.usable)
    if slowed or curve.rise() < math.log(tuning.NOISE_FACTOR):
        yield from recheck(climb)
    if not climb.is_python:
        return
    curve = climb.curve
    quick = (1 + tuning.ROW_ERROR) * curve.least("call") + tuning.BRIEF_NANOS / 2
    cheap = [p for p in curve.points[1:] if p.call < quick and curve.rises_beyond_noise()]
    for top in (*cheap[-1:], curve.top):
        # A loop that outgrows the claim just above its threshold may have settled by the top.
        stale = is_last and climb.evidence().sizes[1] * tuning.TOP <= top.size
        if _is_open(climb) or (stale and climb.timed and not curve.climbs()):
            yield from climb.gather("lines", curve.below(top, tuning.SPAN).size, top.size)


def name_the_line(climb: Climb) -> Plan[None]:
    """After any ladder: trace a Python target that has come out slower, if that is yet to do."""
    if not (climb.benchmark.formula and climb.is_python) or (fit := climb.fit()).reason != "slower":
        return
    if any(row["lines"] for row in climb.rows) and climb.evidence().kind == "grows":
        return
    # Tracing is slow, so it stops at a quick call if C has plainly risen by then.
    plainly = 2 * math.log(tuning.NOISE_FACTOR)
    risen = [r.size for r in fit.kept if r.log > fit.kept[0].log + plainly]
    brief = [s.size for s in climb.summaries() if call_nanos(s.rows[0]) < tuning.QUICK_NANOS]
    high = max(min(risen, default=fit.kept[-1].size), *brief, 0)
    yield from climb.gather("lines", fit.kept[0].size, high)


def _look_above_jump(climb: Climb, survey: Survey) -> Plan[None]:
    """Where the cap leaves little room above a jump, use every size that there is."""
    curve = climb.curve
    if curve.jumped and len(curve.points) < MIN_RUNGS and survey.any_size:
        for size in grid.between(curve.usable[-len(curve.points) - 1].size, curve.top.size):
            if all(row["param"] != size for row in climb.rows):
                yield from climb.rung(size, "probe", 1)


def _count(climb: Climb, longest_call: float) -> Plan[None]:
    """valgrind is slow, so count at the smallest size that shows most of the rise."""
    curve, program = climb.curve, climb.benchmark.program
    times_itself = not isinstance(program, Function) and program.reports  # its prep would count
    if times_itself or not _in_doubt(climb):
        return
    base = min(curve.near_top(), key=lambda point: point.log_ratio)
    cheap = [p for p in curve.near_top() if p.size > base.size and p.call < longest_call]
    risen = [p for p in cheap if p.log_ratio > base.log_ratio + curve.noticed_rise]
    if risen:
        half = (base.log_ratio + curve.top.log_ratio) / 2
        shown = [p for p in risen if p.log_ratio > half or p.call > tuning.LONG_NANOS]
        high = (shown or risen[-1:])[0]
        low = min(base, curve.below(high, SLOPE_RANGE))
        for point in (curve.usable[0], curve.below(low, SLOPE_RANGE), low, high):
            counted = yield from climb.gather("instructions", point.size)
            if not counted or (curve.climbs() and climb.evidence().kind == "grows"):
                return
        if _is_open(climb):  # a count between the last two tells a step in them from a steady rise
            yield from climb.gather("instructions", curve.below(high, 2).size)
