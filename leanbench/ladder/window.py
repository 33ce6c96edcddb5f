"""Choose the sizes to sweep: the top if a rise stands, else where C follows the work."""

from leanbench.growth import tuning
from leanbench.growth.evidence import curve_with_sweep, explain
from leanbench.growth.runs import start_of_rise, steadiest
from leanbench.ladder import grid
from leanbench.ladder.doubt import is_close, outvote_slow_rows
from leanbench.ladder.steps import Climb, Plan, gravest
from leanbench.results.row import End
from leanbench.rule import MIN_RUNGS, Reason, has_slope, trimmed


def rehearse(climb: Climb) -> Plan[None]:
    """A probe is timed in haste, so the cheap ones that the choice rests on are timed again."""
    while (curve := climb.curve).trend() > -tuning.STEEP and not curve.climbs():
        run = steadiest(curve, tight=True)
        is_narrow = run and run[-1].size < tuning.SPAN * run[0].size  # so another may be better
        points = filter(curve.has_outgrown, curve.points) if is_narrow else run[:1] + run[-1:]
        brief = [point.size for point in points if point.call + point.prep < tuning.BRIEF_NANOS]
        yield from climb.gather("recheck", *brief)
        if climb.curve is curve:
            return


def sweep(climb: Climb, any_size: bool) -> Plan[End]:
    if not (curve := climb.curve).usable:  # so that the report can say why the top failed
        return (yield from climb.sweep(point.size for point in curve.measured[-MIN_RUNGS:]))
    evidence = climb.evidence()
    enough = curve.has_room if evidence.rise_stands else len(curve.points) >= MIN_RUNGS
    points = curve.points if enough else curve.usable
    on_grid = grid.between(points[0].size, curve.top.size, any_size)
    usable = sorted({*on_grid, *(point.size for point in points)})
    if evidence.rise_stands:
        low, high = start_of_rise(points, usable, curve.tolerance), curve.top
    else:
        window = steadiest(curve, climb.tight or not climb.benchmark.formula)
        # If no run is better, C has only just levelled off, so stay as high as possible.
        narrowest = _start_of_slope(usable, curve.top.size)
        low, high = (window[0].size, window[-1]) if window else (narrowest, curve.top)
    slope = curve.top_slope() if evidence.rise_stands else curve.trend()
    plain = bool(climb.benchmark.formula) and abs(slope) > tuning.STEEP
    costly = high.call + high.prep > tuning.BRIEF_NANOS or climb.settings.metric == "instructions"
    count = MIN_RUNGS + 1 if plain or costly else tuning.RUNGS
    sizes = _rungs(climb, usable, low, high.size, count, [])
    failure = yield from climb.sweep(sizes, shuffled=True, skip_cpu_wait=plain)
    if not climb.benchmark.formula:
        return failure
    fit, falls = climb.fit(), climb.tight and slope
    foretold: Reason = "slower" if evidence.rise_stands else "faster" if falls else ""
    close = fit.bound or is_close(climb, unseen_error=tuning.ROW_ERROR * climb.timed)
    if fit.kept and (close or fit.reason != foretold):
        highest = fit.kept[-1].size
        low, highest = _widened(climb, min(low, _start_of_slope(usable, highest)), highest)
        more = set(_rungs(climb, usable, low, highest, 2 * count + 1, sizes)).difference(sizes)
        failure = gravest(failure, (yield from climb.sweep(sorted(more), shuffled=True)))
    yield from outvote_slow_rows(climb, foretold)
    return failure


def _widened(climb: Climb, low: int, high: int) -> tuple[int, int]:
    """A wider run dilutes a step, so it is only for a curve on which no rise stands."""
    whole = curve_with_sweep(climb.rows, climb.curve.tolerance)
    stands = climb.evidence().rise_stands or explain(whole, climb.rows).rise_stands
    run = [] if stands else steadiest(whole, climb.tight, covering=(low, high))
    return (run[0].size, run[-1].size) if run else (low, high)


def _start_of_slope(sizes: list[int], high: int) -> int:
    """The largest size from which the rule would still fit a slope."""
    return max((size for size in sizes if has_slope(size, high)), default=sizes[0])


def _rungs(
    climb: Climb, usable: list[int], low: int, high: int, count: int, done: list[int]
) -> list[int]:
    """Sizes from low to high, and below them as many as the rule will trim.

    Trimming must leave a slope to fit: the narrow-range rule can't tell n from n^2.
    """
    for fewer in range(count, MIN_RUNGS - 1, -1):
        sizes = sorted({*done, *grid.spread([n for n in usable if low <= n <= high], fewer)})
        leading = [n for n in usable if n < low and n not in sizes]
        while leading and sizes[trimmed(len(sizes), climb.settings)] > low:
            sizes = sorted([leading.pop(), *sizes])
        if sizes and has_slope(sizes[trimmed(len(sizes), climb.settings)], high):
            return sizes
    return done or sizes
