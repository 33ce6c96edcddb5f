"""Climb with probe rows, until the curve shows enough or something is in the way."""

from collections.abc import Callable

from leanbench.growth import tuning
from leanbench.growth.curve import Cost, Curve
from leanbench.ladder import grid
from leanbench.ladder.steps import Climb, Plan, gravest
from leanbench.results.row import End, Row, call_nanos, end_by
from leanbench.rule import MIN_RUNGS


class Survey:
    def __init__(self, climb: Climb, only_doubling: bool = False) -> None:
        self._climb, self._settings = climb, climb.settings
        self._cap = climb.settings.call_cap * 1e9
        self._longest_call = tuning.SHARE_OF_CAP * self._cap
        self.end: End = ""  # what is in the way
        self.failed: Row | None = None  # the row that was
        self._strides, self._goal = not only_doubling, tuning.LONG_NANOS
        self.any_size = not only_doubling  # else the target takes only powers of two

    def until(self, enough: Callable[[Curve], bool], goal: float) -> Plan[None]:
        while not self.end:
            curve = self._climb.curve
            if not curve.measured:
                yield from self._start()
            elif enough(curve):
                return
            else:
                yield from self.step(goal)

    def step(self, goal: float) -> Plan[None]:
        """Towards a call of `goal` nanoseconds, and not far past it."""
        self._goal = goal
        if size := self._next_size(self._climb.curve, goal):
            yield from self.probe(size)

    def probe(self, size: int) -> Plan[Row]:
        row = yield from self._measure(size)
        if row["status"] != "ok" and self._climb.curve.measured:
            self.end, self.failed = gravest(end_by(row), self.end), row
        return row

    def _measure(self, size: int) -> Plan[Row]:
        """A row that is far slower than expected is measured again, in case the machine was."""
        if not self._strides:
            return (yield from self._climb.rung(size, "bracket", 1))
        curve = self._climb.curve
        row = yield from self._climb.rung(size, "probe")
        if _is_surprise(curve, row, self._goal, self._cap):
            again = yield from self._climb.rung(size, "recheck", 1)
            return row if row["status"] == "ok" else again
        return row

    def fill_in(self) -> Plan[None]:
        """Bisect below a failed rung, so that the sweep sees the growth that led to it."""
        while self.failed and self.end in ("cap", "stack") and self._climb.curve.measured:
            top = self._climb.curve.measured[-1]
            sizes = grid.between(top.size + 1, self.failed["param"] - 1, self.any_size)
            enough = min(self._longest_call / tuning.NOISE_FACTOR, tuning.DOUBT_NANOS)
            if not sizes or top.call > enough:
                return
            yield from self.probe(sizes[(len(sizes) - 1) // 2])

    def try_other_sizes(self) -> Plan[None]:
        """A target that rejects two sizes between the powers of two is taken to want only those."""
        sizes = [point.size for point in self._climb.curve.measured]
        others = [n for n in grid.between(max(sizes[0], 11), sizes[-1]) if not grid.is_power(n)]
        if not others or not all(map(grid.is_power, sizes)):
            return
        row = yield from self._measure(others[0])
        self.any_size = row["status"] == "ok"
        rejected = row["failure"] == "exception" and len(others) > 1
        if rejected and (yield from self._measure(others[1]))["failure"] == "exception":
            return
        self.end = gravest("" if self.any_size else end_by(row), self.end)

    def _start(self) -> Plan[None]:
        """Sizes that raise are skipped until one works."""
        size, ceiling = self._settings.param_floor, self._settings.param_ceiling
        while (row := (yield from self.probe(size)))["status"] != "ok":
            if row["failure"] != "exception" or size >= min(ceiling, tuning.LARGEST_REJECTED):
                self.end, self.failed = end_by(row), row
                return
            size = min(ceiling, grid.next_power(size))

    def _next_size(self, curve: Curve, goal: float) -> int:
        """0 if no larger size will do, and then `end` says why."""
        first, top, ceiling = curve.measured[0], curve.measured[-1], self._settings.param_ceiling
        doubled = grid.next_power(top.size * 4 // 3) if self._strides else max(1, 2 * top.size)
        unseen = top.row["start_up_nanos"] and top.row["below_signal_floor"]
        if self._strides and (top.size >= tuning.SPAN or unseen) and 2 * doubled <= ceiling:
            size = self._stride(curve, goal, 2 * doubled)
            if size and curve.expected("call", size) < self._longest_call:
                return size
        shorter = grid.between(top.size * (1 + tuning.ROW_ERROR), doubled - 1, self.any_size)
        sizes = sorted({min(size, ceiling) for size in (*shorter * self._strides, doubled)})
        fit = curve.affordable(sizes, self._longest_call)
        buildable = [n for n in fit if curve.expected("prep", n) <= self._longest_prep(curve)]
        if top.size >= ceiling or not buildable:
            self.end = "ceiling" if top.size >= ceiling else "input_size" if fit else "cap_ahead"
            return 0
        most = first.call + goal + min(goal, 2 * tuning.LONG_NANOS)
        return max([buildable[0], *(n for n in buildable if curve.longest(n) <= most)])

    def _stride(self, curve: Curve, goal: float, far: int) -> int:
        """Up to `far` at once, if that is quick or will be the last size; else 0."""
        first, top = curve.measured[0], curve.measured[-1]
        call, prep = curve.expected("call", far), curve.expected("prep", far)
        if call + prep < tuning.QUICK_NANOS + tuning.NOISE_FACTOR * (first.call + first.prep):
            return far
        enough = (1 + tuning.ROW_ERROR) * (goal + tuning.NOISE_FACTOR * curve.least("prep"))
        if top.prep < goal and max(enough, 2 * call) < prep and enough < self._longest_prep(curve):
            sizes = grid.between(top.size * 4 / 3, far, self.any_size)
            return next(size for size in sizes if curve.expected("prep", size) > enough)
        level = len(curve.points) >= MIN_RUNGS and not curve.rises()
        is_last = goal < max(call, prep) < 2 * goal and curve.longest(far) < 2 * goal
        return far if level and is_last else 0

    def _longest_prep(self, curve: Curve) -> float:
        """Once there are sizes to judge, an input may take as long to build as a call may run."""
        judged = curve.usable and curve.below_top(4).size * 4 <= curve.top.size
        like_a_call = self._cap + 2 * curve.measured[0].prep
        allowed = self._settings.max_seconds_per_prep * 1e9 / 2
        return min(allowed, like_a_call) if judged else allowed


def _is_surprise(curve: Curve, row: Row, goal: float, cap: float) -> bool:
    killed = row["status"] == "killed_at_cap"
    if not curve.measured:  # the first size has nothing to go by, but it is seldom slow
        return killed or call_nanos(row) - row["start_up_nanos"] > tuning.LONG_NANOS

    def exceeds(cost: Cost, nanos: float, cheap: float) -> bool:
        """A row that was bound to end the climb is measured again only if that is cheap."""
        expected = curve.expected(cost, row["param"])
        fixed = min(expected, curve.least(cost)) / tuning.NOISE_FACTOR
        worth = expected < curve.least(cost) + goal or nanos < cheap
        return worth and (killed or nanos - fixed > tuning.NOISE_FACTOR * (expected - fixed))

    if row["status"] != "ok":
        return killed and exceeds("call", cap, tuning.DOUBT_NANOS)
    prep = row["prep_nanos"] - tuning.QUICK_NANOS  # a short one is timed just once
    return exceeds("prep", prep, 0) or exceeds("call", call_nanos(row), tuning.DOUBT_NANOS)
