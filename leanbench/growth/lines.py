"""Compare two traces of a call, line by line. The idea is TrendProf's (Goldsmith, 2009)."""

import json
import math
from typing import NamedTuple

from leanbench.child.module_origins import is_third_party
from leanbench.child.protocol.messages import MIN_LISTED_SHARE
from leanbench.growth import tuning
from leanbench.growth.curve import slowdown
from leanbench.results.row import Row
from leanbench.settings import CLOCKS

_CACHE_LINES_A_KB = 1024 // 64
_OWN_CACHE_KB = 1 << 10  # what one core keeps however busy its neighbours are
_SHARED_CACHE_KB = 8 << 10  # what one core can count on of the last level


class Line(NamedTuple):
    file: str
    number: int
    source: str
    hits: tuple[float, float]  # at the smaller size and the larger
    cost: tuple[float, float]

    @property
    def growth(self) -> float:
        """Of its hits."""
        return self.hits[1] / self.hits[0]


class Culprit(NamedTuple):
    file: str  # empty for compiled code that is called directly
    line: int
    source: str
    hits_exponent: float  # the power of n by which its hits grow
    cost_exponent: float  # and the same for its time or memory
    sizes: tuple[int, int]


class Traces:
    """`allowed` is the factor by which the claim grows between the two rows' sizes.

    `untraced` is what a call takes at each. No line can have gained more than that.
    """

    def __init__(
        self,
        small: Row,
        large: Row,
        allowed: float,
        tolerance: float,
        untraced: tuple[float, float] = (math.inf, math.inf),
    ) -> None:
        self.sizes: tuple[int, int] = small["param"], large["param"]
        self.metric: str = large["metric"]
        self._allowed, self._tolerance = allowed, tolerance
        self._ratio = self.sizes[1] / self.sizes[0]
        # A core that was slowed for the smaller size only would make room for a loop.
        earlier = _listed(small, untraced[0], slowdown(small, large))
        before = {(file, number): rest for file, number, _, *rest in earlier}
        all_hits, all_cost = (sum(figures[k] for figures in before.values()) for k in (0, 1))
        unlisted = [
            MIN_LISTED_SHARE * all_hits,
            MIN_LISTED_SHARE * all_cost,
        ]  # the most that it had
        self.lines = []
        for file, number, source, hits, cost in _listed(large, untraced[1]):
            old_hits, old_cost = (max(1, old) for old in before.get((file, number), unlisted))
            cost = min(cost, old_cost * hits / old_hits + untraced[1])
            pairs = (old_hits, max(1, hits)), (old_cost, max(1, cost))
            self.lines.append(Line(file, number, source, *pairs))

    def power(self, pair: tuple[float, float]) -> float:
        return math.log(pair[1] / pair[0], self._ratio)

    def _slope(self, pair: tuple[float, float]) -> float:
        """The power of n by which a figure outgrew the claim."""
        return self.power(pair) - math.log(self._allowed, self._ratio)

    def runs_too_often(self, line: Line) -> bool:
        return self._slope(line.hits) > self._tolerance

    def _work(self, line: Line) -> float:
        """Its cost at the larger size, less what each hit may have lost to memory."""
        same_price = line.growth * line.cost[0]
        forgiven = tuning.MISS_NANOS * line.hits[1] * self._cold_levels(line)
        return max(same_price, line.cost[1] - forgiven * (self.metric in CLOCKS))

    def _cold_levels(self, line: Line) -> float:
        """Where the claim leaves a hit room to walk down a tree, its levels beyond the cache."""
        may_walk = self._allowed > (1 + tuning.ROW_ERROR) * line.growth
        cached_items = _OWN_CACHE_KB * _CACHE_LINES_A_KB
        return max(1, math.log2(self.sizes[1] / cached_items)) if may_walk else 1

    def excess(self, line: Line) -> float:
        """The work that the claim has no room for."""
        return max(0, self._work(line) - self._room(line))

    def _room(self, line: Line) -> float:
        grown = 0 if self.runs_too_often(line) else line.growth
        return max(self._allowed, grown) * line.cost[0]

    def doubtful_misses(self, data_kb: int) -> float:
        """What lines that gained more than noise were forgiven, beyond misses all over the data.

        Data far too large for the cache is missed again in each pass, as for a heap's levels.
        """
        size = self.sizes[1]
        passes = min(math.log2(size), data_kb / _SHARED_CACHE_KB)
        forgiven = (
            (line.cost[1] - self._work(line))
            / max(1, min(line.hits[1] / size * self._cold_levels(line), passes))
            for line in self.lines
            if self.excess(line) or line.cost[1] > math.sqrt(tuning.NOISE_FACTOR) * self._room(line)
        )
        return max(0, sum(forgiven) - tuning.MISS_NANOS * data_kb * _CACHE_LINES_A_KB)

    def hidden_loops(self, factor: float) -> list[Line]:
        """Lines whose hits use up the claim, and whose work still outgrew it by the factor."""
        return [
            line
            for line in self.lines
            if self._slope(line.hits) > -tuning.STEEP
            and self._work(line) > factor * self._allowed * line.cost[0]
        ]

    def are_one_long_call(self) -> bool:
        """Whether most of the cost is in lines that run hardly more often at the larger size."""
        opaque = (line for line in self.lines if self.power(line.hits) < tuning.STEEP)
        return 2 * sum(line.cost[1] for line in opaque) > sum(line.cost[1] for line in self.lines)

    def steep_lines(self) -> list[Line]:
        return self.hidden_loops(self._ratio**tuning.STEEP)

    def loops(self) -> list[Line]:
        """Steep lines that run too often. On one walk down a tree, the branch taken is chance."""
        walk = max([0, *(line.hits[1] for line in self.lines if not self.runs_too_often(line))])
        most = min(walk, math.log2(self.sizes[1]))
        often = (line for line in self.steep_lines() if self.runs_too_often(line))
        return [line for line in often if line.hits[1] > most]

    def culprit(self) -> Culprit | None:
        """Of the lines that outgrew the claim most plainly, the one that added most."""
        least = tuning.ROW_ERROR * sum(map(self.excess, self.lines))
        plain = [line for line in self.steep_lines() if self.excess(line) > least]

        def gain(line: Line) -> tuple[float, float]:
            return self.excess(line), line.cost[1] - self._allowed * line.cost[0]

        # A loop of the user's, such as `item in items`, may spend most of its time in a library.
        line = max(plain or self.lines, key=gain, default=None)
        if line and is_third_party(line.file):
            own_loops = (one for one in self.loops() if one.file and not is_third_party(one.file))
            line = max(own_loops, key=gain, default=line)
        if not line:
            return None
        return Culprit(*line[:3], self.power(line.hits), self.power(line.cost), self.sizes)


def _listed(
    row: Row, untraced: float, slowed: float = 1
) -> list[tuple[str, int, str, float, float]]:
    """A trace that took longer than the call and the tracer's share is scaled down to that."""
    try:
        lines = json.loads(row["lines"])
        all_hits, all_cost = (sum(float(line[k]) for line in lines) for k in (3, 4))
        scale = min(1 / slowed, (untraced + tuning.MISS_NANOS * (all_hits + 1)) / max(1, all_cost))
        return [(str(f), int(n), str(s), float(h), scale * c) for f, n, s, h, c in lines]
    except ValueError, TypeError, LookupError, OverflowError, RecursionError:  # it is mangled
        return []
