"""Find growth that round sizes hide, such as a slow path for odd lengths."""

from collections.abc import Callable

from leanbench.growth import tuning
from leanbench.growth.curve import slowdown
from leanbench.growth.primes import drop_superseded_rows, round_down_to_prime
from leanbench.ladder.steps import Climb, Plan
from leanbench.results.row import End, Step, value_of

_MAX_CHECK_NANOS = 75e6  # of the prep and call that the check repeats
_TRIAL_COUNT = 2


def prime_size_costs_more(climb: Climb) -> Plan[bool]:
    """Than the round size next to it, by more than noise. One that is rejected costs nothing."""
    points = climb.curve.usable
    point = ([p for p in points if p.call + p.prep < _MAX_CHECK_NANOS] or points[:1])[-1]
    if point.value < climb.curve.fixed_cost * tuning.NOISE_FACTOR < points[-1].value:
        point = points[-1]
    size = round_down_to_prime(point.size, climb.settings.param_floor)
    for trial in range(_TRIAL_COUNT if size != point.size else 0):
        row = yield from climb.measure(Step(size, trial, "irregular"))
        if row["status"] != "ok":
            return row["failure"] != "exception"
        if value_of(row) / slowdown(row, point.row) < tuning.NOISE_FACTOR * point.value:
            return False
    return size != point.size


def repeat_on_prime_sizes(climb: Climb, plan_ladder: Callable[[Climb], Plan[End]]) -> Plan[End]:
    """The plan asks for its usual sizes, and each is measured at the nearest prime below it."""
    plan = plan_ladder(Climb(climb.benchmark, climb.seed))
    try:
        step = next(plan)
        while True:
            size = round_down_to_prime(step.size, climb.settings.param_floor)
            row = yield from climb.measure(step._replace(size=size))
            step = plan.send({**row, "param": step.size})
    except StopIteration as finished:
        end: End = finished.value
    climb.replace_rows(drop_superseded_rows(climb.rows))
    return end
