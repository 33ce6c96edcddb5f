"""The `auto` ladder: survey the curve, explain a rise at its top, and sweep what is left."""

from functools import partial

from leanbench.growth import tuning
from leanbench.growth.curve import Curve
from leanbench.growth.evidence import curve_of
from leanbench.ladder import grid, linear, window
from leanbench.ladder.inquiry import inquire, recheck, trace
from leanbench.ladder.irregular import prime_size_costs_more, repeat_on_prime_sizes
from leanbench.ladder.steps import Climb, Plan, gravest
from leanbench.ladder.survey import Survey
from leanbench.results.row import End, Step


def auto(climb: Climb, checks_primes: bool = True) -> Plan[End]:
    formula = climb.benchmark.formula
    if formula and formula.super_polynomial:
        return (yield from linear.linear(climb, tuning.RUNGS))
    survey = Survey(climb)
    yield from _survey(climb, survey)
    if not (curve := climb.curve).measured:
        return survey.end
    if not formula and curve.explodes():
        return (yield from linear.sweep(climb, survey, tuning.RUNGS, steep=True))
    if curve.usable and climb.timed and climb.tight:
        yield from window.rehearse(climb)
    if curve.usable and climb.settings.metric != "count":
        yield from inquire(climb, survey)
    if checks_primes and survey.any_size and curve.usable and not _already_fails(climb):  # noqa: SIM102
        if (yield from prime_size_costs_more(climb)):
            return (yield from repeat_on_prime_sizes(climb, partial(auto, checks_primes=False)))
    failure = yield from window.sweep(climb, survey.any_size)
    return gravest(failure, survey.end, "settled")


def _already_fails(climb: Climb) -> bool:
    return bool(climb.benchmark.formula) and climb.evidence().rise_stands


def _survey(climb: Climb, survey: Survey) -> Plan[None]:
    yield from survey.until(lambda curve: curve.measured[-1].size >= tuning.SPAN, tuning.LONG_NANOS)
    if climb.curve.measured:
        yield from survey.try_other_sizes()
    while not survey.end:
        curve = climb.curve
        if _is_steep(climb, curve):
            yield from trace(climb)
        if _has_reached(curve, _goal(climb, curve)):
            yield from recheck(climb)
        goal = _goal(climb, climb.curve)
        settled = curve.has_room or (climb.settings.metric == "count" and not curve.usable)
        if settled and (_has_reached(climb.curve, goal) or _is_plainly_slower(climb)):
            if not (yield from _scout(climb)):
                break
        else:
            yield from survey.step(max(goal, tuning.OUTGROWN * curve.least("call")))
    yield from survey.fill_in()


def _goal(climb: Climb, curve: Curve) -> float:
    """How long a call must get. Where C falls, a tight claim fails unless the curve bends up."""
    if climb.settings.metric == "count":  # exact, and owing nothing to caches
        return tuning.BRIEF_NANOS
    slope = curve.top_slope() if climb.tight and curve.usable else 0
    if slope >= 0 or slope > -curve.tolerance / (2 if curve.bends_up() else 1):
        return tuning.LONG_NANOS * (2 if curve.creeps() else 1)
    # A higher-order term adds a factor of n, which doesn't rescue a claim that is further off.
    hopeless = slope + 1 < -curve.tolerance
    if curve.runs_away(-1) and (
        hopeless or not curve_of(climb.rows, curve.tolerance, own_trend=True).rises()
    ):
        return tuning.BRIEF_NANOS
    near = slope > -tuning.STEEP or (curve.bends_up() and slope > curve.tolerance - 1)
    return tuning.DOUBT_NANOS if near else tuning.LONG_NANOS


def _is_steep(climb: Climb, curve: Curve) -> bool:
    if not (climb.benchmark.formula and curve.has_room and curve.rises()):
        return False
    costly = curve.gained("prep") > tuning.BRIEF_NANOS and curve.runs_away(1)
    long = costly or curve.gained("call") > tuning.QUICK_NANOS
    return long and curve.top_slope() > 2 * curve.tolerance


def _is_plainly_slower(climb: Climb) -> bool:
    curve = climb.curve
    return _is_steep(climb, curve) and curve.climbs() and climb.evidence().kind == "grows"


def _has_reached(curve: Curve, nanos: float) -> bool:
    """Whether a call, or building its input, has gained that much, and outgrown its fixed cost."""
    top, least_call, least_prep = curve.measured[-1], curve.least("call"), curve.least("prep")
    outgrown = top.call > min(tuning.OUTGROWN * least_call, least_call + tuning.DOUBT_NANOS)
    outgrown |= not curve.timed and curve.has_outgrown(top)
    if top.call > least_call + nanos:
        return outgrown
    # Where a fixed cost is a good part of such a call, only a long wait for input is a reason.
    if not outgrown and least_call * tuning.OUTGROWN > nanos:
        nanos = max(nanos, tuning.DOUBT_NANOS)
    return top.prep > tuning.NOISE_FACTOR * least_prep + nanos


def _scout(climb: Climb) -> Plan[bool]:
    """Whether a far larger size turns out quick, as where code changes method above some size."""
    if not (climb.timed and climb.is_python and _is_plainly_slower(climb)):
        return False
    curve = climb.curve
    prep = curve.top.prep - tuning.NOISE_FACTOR * curve.least("prep")
    affordable = tuning.BRIEF_NANOS / max(1, prep)
    highest = min(min(tuning.SPAN, affordable) * curve.top.size, climb.settings.param_ceiling)
    sizes = grid.between(2 * curve.measured[-1].size, highest, any_size=False)
    for size in reversed(sizes) if not curve.top.scouted else ():  # down to the change
        patience = min(tuning.BRIEF_NANOS, curve.expected("call", size) / tuning.NOISE_FACTOR)
        row = yield from climb.measure(Step(size, 0, "scout", curve.least("call") + patience))
        if row["status"] != "ok":
            break
        yield from climb.rung(size, "probe", 1)  # a scout's one cold call would bend the curve
    return climb.curve.top.size > curve.top.size
