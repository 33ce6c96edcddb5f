"""Find the run of sizes that shows a rise best, or on which C best follows the work."""

import math
from itertools import pairwise, product, takewhile

from leanbench.fitting import fit_line
from leanbench.growth import tuning
from leanbench.growth.curve import Curve, Point, at_pace_of, log_ratio_at, slope, span
from leanbench.rule import MIN_RUNGS, has_slope


def start_of_rise(points: list[Point], sizes: list[int], tolerance: float) -> int:
    """The size from which C has risen most beyond the tolerance."""
    top = points[-1].size

    def height(size: int) -> float:
        return log_ratio_at(points, size) - tolerance * math.log(size)

    starts = [size for size in sizes if has_slope(size, top) and top <= tuning.SPAN * size]
    return min(starts, key=height, default=sizes[0])


def steadiest(
    curve: Curve, tight: bool, covering: tuple[float, float] = (math.inf, 0)
) -> list[Point]:
    """The run of points most sure to show the curve's trend; a cheap one, if it is sure enough.

    It starts no higher than the first of `covering`, and ends no lower than the second.
    """
    points = curve.points if len(curve.points) >= MIN_RUNGS else curve.usable
    fastest = min(points, key=lambda point: point.row["pace_nanos"])
    paced = {point.size: at_pace_of(fastest, point) for point in points}
    wanted, fixed = curve.trend(), curve.least("call") + curve.least("prep")
    room, trend = max(curve.tolerance, -wanted - curve.tolerance), wanted if tight else None
    quick = tuning.BRIEF_NANOS / tuning.NOISE_FACTOR + tuning.NOISE_FACTOR * fixed

    def is_cheap(run: list[Point]) -> bool:
        return run[-1].call + run[-1].prep < quick

    def margin(run: list[Point]) -> float:
        """How many times the likely error of its slope fits between that and a wrong verdict."""
        xs = [math.log(point.size) for point in run]
        line = fit_line(xs, [paced[point.size].log_ratio for point in run])
        # A slowed core costs less where memory is the limit, so allowing for it may hide a rise.
        steepest = max(line.slope, fit_line(xs, [point.log_ratio for point in run]).slope)
        # Where C goes on falling, a run that looks level is on a term that is still fading.
        onward = [slope(paced[run[0].size], p) for p in paced.values() if p.size > run[-1].size]
        # A long call is timed only once or twice, and two points show no scatter.
        firm = is_cheap(run) and len(run) >= MIN_RUNGS
        errors = _edges(points, run, trend) + (1 if firm else tuning.NOISE_FACTOR)
        off = max(steepest - wanted, wanted - min([line.slope, *onward]))
        left = room - off if tight else curve.tolerance - steepest
        return left * span(run[0], run[-1]) / (tuning.ROW_ERROR * errors + 2 * line.scatter)

    # Where the claim is a power of n, sizes that are all fixed cost say nothing about it.
    claimed = curve.top.log_claim - points[0].log_claim
    grows = curve.has_outgrown(curve.top) and claimed > tuning.STEEP * span(points[0], curve.top)
    runs = [
        [point for point in points if low.size <= point.size <= high.size]
        for low, high in product(_unspiked(points), points)
        if has_slope(low.size, high.size)
        and low.size <= covering[0]
        and covering[1] <= high.size <= tuning.SPAN**2 * low.size
        and (curve.has_outgrown(low if tight else high) or not grows)
    ]
    runs.sort(key=margin, reverse=True)
    if sure := list(takewhile(lambda run: margin(run) > tuning.NOISE_FACTOR, runs)):
        highest = max([r[-1].size for r in sure if is_cheap(r)] or [min(r[-1].size for r in sure)])
        return next(run for run in sure if run[-1].size == highest)
    at_top = (curve.tolerance - abs(curve.top_slope())) / (tuning.ROW_ERROR * tuning.NOISE_FACTOR)
    return runs[0] if runs and (curve.rises() or margin(runs[0]) > max(0, at_top)) else []


def _unspiked(points: list[Point]) -> list[Point]:
    """A run that began at a spike would seem to fall, and so to be the safest."""
    threes = zip(points, points[1:], points[2:], strict=False)
    spikes = [
        point
        for before, point, after in threes
        if point.log_ratio - max(before.log_ratio, after.log_ratio) > 2 * tuning.ROW_ERROR
    ]
    return [point for point in points if point not in spikes]


def _edges(points: list[Point], run: list[Point], trend: float | None) -> float:
    """How far C leaves its trend just below a run and just above it, in factors of noise.

    A rise there is the edge of a cache, which moves with whatever else is running. A fall is a term
    that is still fading, or a slow row at the run's end; with no trend to follow, it does no harm.
    """
    beside = [(low, high) for low, high in pairwise(points) if high is run[0] or low is run[-1]]
    steps = [(slope(*step) - (trend or 0)) * span(*step) for step in beside]
    total = sum(max(0, step) if trend is None else abs(step) for step in steps)
    return total / math.log(tuning.NOISE_FACTOR)
