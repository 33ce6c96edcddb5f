"""The curve of C that the probes draw."""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import Literal, NamedTuple

from leanbench.fitting import forecast, median
from leanbench.growth import tuning
from leanbench.results.row import Role, Row, call_nanos, value_of
from leanbench.rule import MIN_RUNGS, SLOPE_RANGE, has_slope
from leanbench.settings import CLOCKS

PROBES: tuple[Role, ...] = ("probe", "bracket", "recheck", "scout")
Cost = Literal["call", "prep"]


class Point(NamedTuple):
    """The least that was measured at one size, since noise only adds."""

    size: int
    value: float
    log_claim: float
    call: float  # in nanoseconds, as is prep
    prep: float
    row: Row
    scouted: bool = False  # it was reached by a leap

    @property
    def log_ratio(self) -> float:
        return math.log(self.value) - self.log_claim


def span(low: Point, high: Point) -> float:
    return math.log(high.size / low.size)


def slope(low: Point, high: Point) -> float:
    return (high.log_ratio - low.log_ratio) / span(low, high) if low.size < high.size else 0.0


def exponent(low: Point, high: Point) -> float:
    gain = math.log(high.value) - math.log(low.value)
    return gain / span(low, high) if low.size < high.size else 0.0


def slowdown(row: Row, other: Row) -> float:
    """The factor by which a row had a slowed core, if the other did not; else 1."""
    slowed = row["pace_nanos"] / (other["pace_nanos"] or math.inf)
    nearer_to_full_speed = slowed**2 < tuning.NOISE_FACTOR
    return 1 if nearer_to_full_speed else min(slowed, tuning.NOISE_FACTOR)


def at_pace_of(other: Point, point: Point) -> Point:
    factor = slowdown(point.row, other.row)
    return point if factor == 1 else point._replace(value=point.value / factor)


def walk_nanos(size: int) -> float:
    """What memory can add to one operation, which may miss the cache at each level of a tree."""
    return tuning.MISS_NANOS * math.log2(size)


def _highest_usual_power() -> float:
    """Of n, by which a doubling can seem to raise a polynomial's cost."""
    return math.log2(tuning.MEMORY_FACTOR * tuning.NOISE_FACTOR)


def log_ratio_at(points: list[Point], size: float) -> float:
    """Between the first point and the last."""
    low = [point for point in points if point.size <= size][-1]
    high = next(point for point in points if point.size >= size)
    return low.log_ratio + slope(low, high) * math.log(size / low.size)


class Curve:
    """With `own_trend`, or no claim, C is relative to the power of n that cost usually grows by."""

    def __init__(self, rows: Iterable[Row], tolerance: float, own_trend: bool = False) -> None:
        self.tolerance = tolerance
        # Half of what the tolerance allows is enough to ask why, as a rise may be just beginning.
        self.noticed_rise = tolerance / 2 * math.log(tuning.TOP)
        by_size: dict[int, list[Row]] = {}
        for row in rows:
            if row["status"] == "ok":
                by_size.setdefault(row["param"], []).append(row)
        self.measured = [_least(by_size[size]) for size in sorted(by_size)]
        self.usable = [point for point in self.measured if _is_usable(point)]
        self.timed = all(point.row["metric"] in CLOCKS for point in self.measured)
        self.fixed_cost = min((point.value for point in self.measured), default=0.0)
        jumps = [index for index in range(1, len(self.usable)) if self._jumps_at(index)]
        start = max(jumps, default=0)
        if self.usable and (own_trend or not self.top.row["complexity"]):
            power = self._usual_power(self.usable[min(start, len(self.usable) - 2) :])
            self.usable = [p._replace(log_claim=power * math.log(p.size)) for p in self.usable]
        self.points = self.usable[start:]  # since the code last changed its method

    @property
    def top(self) -> Point:
        return self.usable[-1]

    @property
    def jumped(self) -> bool:
        return len(self.points) < len(self.usable)

    def least(self, cost: Cost) -> float:
        """The fixed part of a point's `call` or `prep`."""
        return float(min(getattr(point, cost) for point in self.measured))

    def gained(self, cost: Cost) -> float:
        """What the top's `call` or `prep` takes beyond that."""
        return float(getattr(self.top, cost)) - self.least(cost)

    def has_outgrown(self, point: Point) -> bool:
        return point.value >= tuning.OUTGROWN * self.fixed_cost

    def below(self, high: Point, factor: float) -> Point:
        """The largest point that lies so far below another, or else the smallest."""
        points = self.points if self.points[0].size < high.size else self.usable
        return next((p for p in reversed(points) if p.size * factor <= high.size), points[0])

    def below_top(self, factor: float) -> Point:
        return self.below(self.top, factor)

    def expected(self, cost: Cost, size: int) -> float:
        """A point's `call` or `prep` at a larger size."""
        return forecast([(p.size, getattr(p, cost)) for p in self.measured], size)

    def longest(self, size: int) -> float:
        """The same for a call, unless one of the last rows was slow and has flattened the curve."""
        without_last_but_one = self.measured[:-2] + self.measured[-1:]
        earlier = forecast([(point.size, point.call) for point in without_last_but_one], size)
        return max(self.expected("call", size), earlier)

    def affordable(self, sizes: list[int], nanos: float) -> list[int]:
        """Those at which a call should take no longer than that.

        A jump from an ordinary curve is no trend, so the least is still tried where linear growth
        would leave ample room for a slope above it.
        """
        fit = [size for size in sizes if self.longest(size) <= nanos]
        if fit or self.has_room or not self.jumped:
            return fit
        ordinary = exponent(*self.usable[-len(self.points) - 2 :][:2]) <= _highest_usual_power()
        ample = tuning.NOISE_FACTOR * SLOPE_RANGE * self.top.call < nanos
        return sizes[:1] if ordinary and ample else []

    @property
    def has_room(self) -> bool:
        """For a slope to be fitted above the last jump."""
        return len(self.points) >= MIN_RUNGS and has_slope(self.points[0].size, self.top.size)

    def near_top(self) -> list[Point]:
        """Three points at the least. A jump may be noise until there is a curve above it."""
        points = self.points if self.has_room else self.usable
        near = [point for point in points if point.size * tuning.TOP >= self.top.size]
        return near if len(near) >= MIN_RUNGS else self.usable[-MIN_RUNGS:]

    def rise(self) -> float:
        """ln of how far C at the top lies above the lowest C near it.

        A fixed cost makes C fall, and could hide that, so it is tried both with and without.
        So could a core that was slowed for the smaller sizes only.
        """
        near = [at_pace_of(self.top, point) for point in self.near_top()]
        rises = [near[-1].log_ratio - low.log_ratio for low in near]
        net = self.net(near)
        return max(rises + [net[-1].log_ratio - low.log_ratio for low in net])

    def net(self, points: list[Point]) -> list[Point]:
        """Without the fixed cost, where what is left is more than its noise."""
        net = [point._replace(value=point.value - self.fixed_cost) for point in points]
        clear = [point for point in net if point.value > tuning.ROW_ERROR * self.fixed_cost]
        return clear if self.shows_growth and not self._has_just_left_a_floor() else []

    def _has_just_left_a_floor(self) -> bool:
        """A peak is the larger of two needs, not their sum, so it is exactly level up to a size."""
        level = [point.size for point in self.measured if point.value == self.fixed_cost]
        return not self.timed and len(level) > 1 and level[-1] * tuning.TOP**2 >= self.top.size

    @property
    def shows_growth(self) -> bool:
        return self.top.value > tuning.NOISE_FACTOR * self.fixed_cost

    def rises(self) -> bool:
        return bool(self.usable) and self.rise() > self.noticed_rise

    def suspects(self, falling_matters: bool) -> list[int]:
        """Sizes at which a slow row could have made a gentle fall look steep, or a rise level."""
        if not self.usable or self.rises():
            return []
        sizes = [point.size for point in self.near_top()]
        if falling_matters and tuning.STEEP < -self.top_slope() < 2 * tuning.STEEP:
            return sizes[-3:-1]
        lowest = min(at_pace_of(self.top, point).log_ratio for point in self.points)
        return sizes[:1] if self.top.log_ratio - lowest > self.noticed_rise else []

    def creeps(self) -> bool:
        """Whether a rise is too slight to judge, though one more doubling of n may tell.

        That doubles the share of a higher-order term. Where the input is the cost, it is mostly
        the share of memory that grows.
        """
        if not self.usable or self.gained("prep") > self.gained("call"):
            return False
        begun = self.rise() > self.noticed_rise / 2 and self.top_slope() > 0
        return begun and not self.rises_beyond_noise()

    def rises_beyond_noise(self) -> bool:
        return self.rise() > math.log(tuning.NOISE_FACTOR) or self.top_slope() > tuning.STEEP

    def climbs(self) -> bool:
        """Whether C rises steeply and evenly, unlike at a step or just past a threshold."""
        last, before, _ = self._last_slopes()
        even = abs(last - before) < tuning.STEEP or (self.explodes() and before > tuning.STEEP)
        # No step is so wide that it would be steep over sizes this far down, too.
        for_long = slope(self.below_top(tuning.SPAN**2), self.below_top(tuning.SPAN)) > tuning.STEEP
        steady = for_long or (even and min(last, before) > self.tolerance)
        return self.top_slope() > tuning.STEEP and steady

    def explodes(self) -> bool:
        """Whether the last doubling cost more than any usual power of n would make it."""
        below = [point for point in self.usable if 2 * point.size <= self.top.size]
        return bool(below) and exponent(below[-1], self.top) > _highest_usual_power()

    def converges(self) -> bool:
        """Whether C has all but reached a limit from below, as that of (n - k)^2 does.

        Its slope then halves at each doubling, while that of a higher-order term only grows.
        Slow rows can look the same, so it counts only where such a term would be past doubt,
        or the climb can go no further.
        """
        last, before, first = self._last_slopes()
        dying = last <= max(before, self.tolerance) < first and first > math.sqrt(2) * before
        is_last = 2 * self.gained("prep") > tuning.DOUBT_NANOS  # no input twice as large is built
        is_long = is_last or self.gained("call") > 2 * tuning.LONG_NANOS
        fell = last < -self.tolerance  # so the rows below were slow
        return is_long and dying and not fell and self.top_slope() < self.tolerance

    def drifts(self) -> bool:
        """Whether C, once level, has risen gently and at much the same rate ever since.

        A higher power would have shown earlier, and a higher-order term would be nearly four times
        as steep at the top. The longer the call, the less such a term can hide in a given slope.
        """
        *early, middle = map(self.below_top, (tuning.SPAN**2, tuning.SPAN, SLOPE_RANGE))
        net, length = self.net(early), min(2, self.gained("call") / (2 * tuning.LONG_NANOS))
        was_level = len({p.size for p in net}) == 2 and slope(*net) < self.tolerance
        steepest = min(length * self.tolerance, 2 * slope(at_pace_of(middle, early[1]), middle))
        return was_level and length >= 1 and self.top_slope() < steepest

    def steepens(self) -> bool:
        """Whether C rises steeply, or ever more steeply as it does under a new term."""
        last, before, first = self._last_slopes()
        slope = self.top_slope()
        return slope > tuning.STEEP or (slope > self.tolerance and last > before > first > 0)

    def bends_up(self) -> bool:
        middle, low = self.below_top(SLOPE_RANGE), self.below_top(tuning.SPAN)
        return exponent(middle, self.top) - exponent(low, middle) > self.tolerance

    def _last_slopes(self) -> list[float]:
        """Of C in the last three steps, the last first. A short step is mostly noise."""
        high, slopes = self.top, []
        for _ in range(3):
            low = self.below(high, math.sqrt(2))
            slopes.append(slope(at_pace_of(self.top, low), at_pace_of(self.top, high)))
            high = low
        return slopes

    def trend(self) -> float:
        """The slope of C at large sizes if it falls, as opposed to dipping after a step; else 0."""
        top = self.top_slope()
        wide = slope(at_pace_of(self.top, self.below_top(tuning.SPAN)), self.top)
        # Allowing for a slowed core can make a step where a term has merely faded.
        stepped = self.top.log_ratio > min(p.log_ratio for p in self.near_top()) + self.noticed_rise
        falls = wide < -self.tolerance and (top < -self.tolerance or stepped)
        return (wide if stepped else top) if falls else 0

    def top_slope(self) -> float:
        """Over the narrowest range to which the rule would fit a slope."""
        size = max(self.below_top(SLOPE_RANGE).size, self.top.size / SLOPE_RANGE)
        below = log_ratio_at([at_pace_of(self.top, point) for point in self.usable], size)
        return (self.top.log_ratio - below) / (math.log(self.top.size / size) or 1)

    def runs_away(self, sign: int) -> bool:
        """Whether C has steadily risen (1) or fallen (-1) further than memory could take it."""
        if len(self.usable) < MIN_RUNGS or sign * self.top_slope() < tuning.STEEP:
            return False
        if sign > 0 and self.timed and self.top.value < walk_nanos(self.top.size):
            return False
        steps: list[float] = []
        for low, high in reversed(list(pairwise(self.usable))):
            if sign * slope(low, high) < -self.tolerance:
                break
            steps.append(sign * (high.log_ratio - low.log_ratio))
        steps = sorted(steps)[:-1]  # the largest may be a jump, so it counts as the next largest
        return sum(steps) + max(steps, default=0) >= math.log(tuning.MEMORY_FACTOR)

    def outgrown_steps(self, points: list[Point]) -> list[tuple[Point, Point]]:
        return [step for step in pairwise(points) if all(map(self.has_outgrown, step))]

    def _usual_power(self, points: list[Point]) -> float:
        steps = self.outgrown_steps(points) or pairwise(points)
        return median([exponent(*step) for step in steps] or [0])

    def _jumps_at(self, index: int) -> bool:
        """The cost falls, or rises far more than the step before it foretold."""
        before, low, high = (self.usable[max(0, index - back)] for back in (2, 1, 0))
        surprise = (exponent(low, high) - max(0, exponent(before, low))) * span(low, high)
        fell = high.value * tuning.NOISE_FACTOR**2 < low.value
        surprise = abs(surprise) if high.scouted else surprise  # it may leap a fall
        return fell or (index > 1 and surprise > math.log(tuning.MEMORY_FACTOR))


def _least(rows: list[Row]) -> Point:
    best = min(rows, key=value_of)
    call, prep = min(map(call_nanos, rows)), min(row["prep_nanos"] for row in rows)
    log_claim, scouted = best["log_complexity"] or 0.0, any(row["role"] == "scout" for row in rows)
    return Point(best["param"], value_of(best), log_claim, call, prep, best, scouted)


def _is_usable(point: Point) -> bool:
    row = point.row
    known = row["log_complexity"] is not None
    return point.size >= 2 and point.value > 0 and known and not row["below_signal_floor"]
