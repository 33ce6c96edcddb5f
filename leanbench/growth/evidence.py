"""Whether C rises at the top of the curve, and if so, whether the work grew."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from leanbench.fitting import exp
from leanbench.growth import tuning
from leanbench.growth.curve import PROBES, Curve, Point, slope, walk_nanos
from leanbench.growth.lines import Line, Traces
from leanbench.results.row import Row, value_of
from leanbench.rule import MIN_RUNGS, SLOPE_RANGE, has_slope
from leanbench.settings import CLOCKS

# level: no rise at the top. lines, instructions, drift: those show that the work did not grow.
# grows: it did. suspect: a line may hide a loop. unexplained: nothing tells.
Kind = Literal["level", "lines", "instructions", "drift", "grows", "suspect", "unexplained"]


class Evidence(NamedTuple):
    kind: Kind
    sizes: tuple[int, int]  # between which that was seen

    @property
    def rise_stands(self) -> bool:
        return self.kind == "grows" or self.is_open

    @property
    def is_open(self) -> bool:
        return self.kind in ("suspect", "unexplained")


def curve_of(rows: Sequence[Row], tolerance: float, own_trend: bool = False) -> Curve:
    return Curve((row for row in rows if row["role"] in PROBES), tolerance, own_trend)


def curve_with_sweep(rows: Sequence[Row], tolerance: float) -> Curve:
    """Sweep rows are timed with more care, so they may show that a probe was only slow."""
    return Curve((row for row in rows if row["role"] in (*PROBES, "sweep")), tolerance)


def explain(curve: Curve, rows: Sequence[Row]) -> Evidence:
    top = curve.near_top()[0].size, curve.top.size
    if not curve.rises():
        return Evidence("level", top)
    if curve.converges():
        return Evidence("level", (curve.below_top(SLOPE_RANGE).size, curve.top.size))
    counted_exactly = curve.top.row["metric"] == "count" and curve.top_slope() > curve.tolerance
    if curve.runs_away(1) or counted_exactly:
        return Evidence("grows", top)
    traced, counted = _by_lines(curve, rows), _by_instructions(curve, rows)
    if traced and traced.kind == "grows":
        return traced
    if counted and not counted.is_open:
        return counted
    # A small loop can gain as little as a few misses do, so counts that doubt it come first.
    doubted = counted and traced and traced.kind == "lines" and curve.steepens()
    if traced and not doubted:
        return traced
    # Shape is the weakest evidence, so it is for when counting has been tried and can't be done.
    uncountable = any(row["role"] == "instructions" and row["status"] == "error" for row in rows)
    if uncountable and not counted and curve.drifts():
        return Evidence("drift", (curve.below_top(tuning.SPAN).size, curve.top.size))
    return Evidence("unexplained", top)


def traces_in(rows: Sequence[Row], tolerance: float) -> Traces | None:
    if not (pair := _largest_pair(rows)):
        return None
    small, large = pair
    allowed = exp((large["log_complexity"] or 0) - (small["log_complexity"] or 0))
    return Traces(small, large, allowed, tolerance) if allowed else None


def _largest_pair(rows: Sequence[Row]) -> tuple[Row, Row] | None:
    """The largest trace, and the one that comes nearest to the usual span below it."""
    found = [row for row in rows if row["lines"] and row["param"]]
    large = max(found, key=lambda row: row["param"], default=None)
    smaller = [row for row in found if large and row["param"] < large["param"]]
    if not (large and smaller):
        return None
    wanted = math.log(large["param"] / tuning.SPAN)
    return min(smaller, key=lambda row: (abs(math.log(row["param"]) - wanted), row["param"])), large


def _by_lines(curve: Curve, rows: Sequence[Row]) -> Evidence | None:
    pair, timed = _largest_pair(rows), {point.size: point for point in curve.usable}
    if not pair or pair[1]["param"] < curve.points[0].size:  # or of a method that has given way
        return None
    if not all(row["param"] in timed and row["metric"] in CLOCKS for row in pair):
        return None
    low, high = (timed[row["param"]] for row in pair)
    allowed = exp(high.log_claim - low.log_claim)
    traces = Traces(*pair, allowed, curve.tolerance, (low.value, high.value))
    noticed = high.value * (1 - exp(-curve.noticed_rise))

    def matter(lines: list[Line]) -> list[Line]:
        return [line for line in lines if traces.excess(line) > tuning.ROW_ERROR * noticed]

    looped = matter(traces.loops())
    if high == curve.top and not looped and _is_only_a_colder_walk(low, high):
        return Evidence("lines", traces.sizes)
    steep = matter(traces.steep_lines())
    if high.size * tuning.TOP <= curve.top.size:  # so far down, only exact counts say anything
        steep = looped if curve.rises_beyond_noise() else []
    if steep:
        return Evidence("grows", traces.sizes)
    if high != curve.top or not traces.lines:
        return None
    if matter(traces.hidden_loops(tuning.NOISE_FACTOR)):
        return Evidence("suspect", traces.sizes)
    # The claim would let a fixed cost grow too, which hides the growth of a line that holds both.
    if allowed > tuning.NOISE_FACTOR and not curve.has_outgrown(low) and traces.are_one_long_call():
        return None
    # The lines may add no more than a rise that is only just noticed, nor double the work.
    data_kb = high.row["peak_rss_kb"] - min(point.row["peak_rss_kb"] for point in curve.measured)
    added = sum(map(traces.excess, traces.lines)) + traces.doubtful_misses(data_kb)
    clear = added < min(noticed, low.value * allowed)
    return Evidence("lines", traces.sizes) if clear else None


def _is_only_a_colder_walk(low: Point, high: Point) -> bool:
    """Whether a call is one short operation, which has gained a few misses and not steeply."""
    declared = low.value * exp(high.log_claim - low.log_claim)
    gentle = slope(low, high) < tuning.STEEP or high.value - declared < tuning.MISS_NANOS
    is_short = declared < tuning.MEMORY_FACTOR * walk_nanos(high.size)
    return is_short and gentle and high.value - declared < walk_nanos(high.size)


def _by_instructions(curve: Curve, rows: Sequence[Row]) -> Evidence | None:
    """Counts clear a rise that they don't share, unless it was in the kernel or asleep.

    A copy takes few instructions for its time, so even a slight rise in the count is work if it
    is getting steeper. That of a log factor never is.
    """
    timed = {point.size: point for point in curve.usable}
    counted = [
        timed[row["param"]]._replace(value=value_of(row))
        for row in sorted(rows, key=lambda row: row["param"])
        if row["role"] == "instructions" and row["value"] and row["param"] in timed
    ]
    if len(counted) < MIN_RUNGS:
        return None
    fixed, counted = counted[0].value, counted[1:]  # the smallest size gives the fixed cost
    if counted[-1].value > tuning.NOISE_FACTOR * fixed:
        counted = [p._replace(value=p.value - fixed) for p in counted if p.value > fixed]
    if len(counted) < 2:
        return None
    low = [counted[0], *(p for p in counted if has_slope(p.size, counted[-1].size))][-1]
    sizes, latest = (low.size, counted[-1].size), slope(*counted[-2:])
    if min(latest, slope(low, counted[-1])) > curve.tolerance:
        return Evidence("grows", sizes)
    high = timed[sizes[1]]
    earlier = slope(*counted[-3:-1]) if len(counted) > 2 else 0
    slight = tuning.ROW_ERROR * curve.rise() / math.log(tuning.TOP)
    flat = latest <= curve.tolerance and latest < max(earlier, slight)
    paging = tuning.MISS_NANOS * high.row["peak_rss_kb"]  # the kernel's work on fresh memory
    in_kernel = max(0, high.row["kernel_nanos"] - paging)
    in_own_code = high.row["cpu_nanos"] / high.row["inner_repeats"] - in_kernel > high.call / 2
    near_top = high.size * tuning.TOP > curve.top.size
    if not flat:
        return Evidence("unexplained", sizes)
    return Evidence("instructions", sizes) if in_own_code and near_top else None
