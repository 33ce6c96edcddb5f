"""Spend the time well: glance at many families, look longer at the promising, confirm the best."""

import math
import random
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable
from typing import NamedTuple

from leanbench.families.family import Family, Pattern
from leanbench.families.lab import Glance, Lab, fault_in
from leanbench.families.simpler import simpler
from leanbench.growth import tuning
from leanbench.verdict.result import Result

# How long a call gets in each look at a family. The last is as far as a ladder would go.
_LOOKS = (tuning.QUICK_NANOS, tuning.BRIEF_NANOS, tuning.LONG_NANOS / 2)
_SIMPLIFYING_SECONDS = 1.5


class Finding(NamedTuple):
    pattern: Pattern
    result: Result

    @property
    def cause(self) -> object:
        """Findings with one cause are one finding."""
        culprit, fault = self.result.culprit, fault_in(self.result)
        return culprit[:2] if culprit and fault == "grows" else fault


class _Lead(NamedTuple):
    family: Family
    glance: Glance
    looks: int


class Search:
    """Shared by the jobs, each of which calls `work`."""

    def __init__(self, families: Iterable[Family], seed: int, tolerance: float) -> None:
        unique = list(
            {
                repr(family.pattern): family for family in sorted(families, key=lambda f: -f.tier)
            }.values()
        )
        random.Random(seed).shuffle(unique)
        self._fresh = deque(sorted(unique, key=lambda family: family.tier))
        self._variants: dict[object, list[Family]] = {}
        for family in self._fresh:
            self._variants.setdefault(family.site, []).append(family)
        self._tolerance, self._lock = tolerance, threading.Lock()
        self._leads: list[_Lead] = []
        self._glanced: set[int] = set()
        self._reached: set[int] = set()
        self._followed: Counter[frozenset[int]] = Counter()  # leads, by the functions that they run
        self._explained: set[str] = set()
        self._seconds = {"fresh": 0.0, "leads": 0.0}
        self.findings: dict[object, Finding] = {}
        self.total = len(unique)

    @property
    def tried(self) -> int:
        return len(self._glanced)

    def work(self, lab: Lab, stopped: Callable[[], bool]) -> None:
        while not stopped():
            with self._lock:
                lead, start = self._next(), time.monotonic()
            if not lead:
                return
            if lead.looks > 1 and self._is_convincing(lead):
                self._confirm(lab, lead, stopped)
            else:
                self._look(lab, lead)
            with self._lock:
                self._seconds["leads" if lead.looks else "fresh"] += time.monotonic() - start

    def _next(self) -> _Lead | None:
        """New families and leads share the time, but a plain lead is quick, and never waits."""
        while self._fresh and id(self._fresh[0]) in self._glanced:
            self._fresh.popleft()
        self._leads = [lead for lead in self._leads if not self._is_explained(lead)]
        best = max(self._leads, key=self._promise, default=None)
        due = self._seconds["leads"] <= self._seconds["fresh"]
        if best and (not self._fresh or due or self._promise(best) > 2 * tuning.STEEP):
            self._leads.remove(best)
            self._followed[best.glance.reached] += 1
            return best
        if not self._fresh:
            return None
        self._glanced.add(id(family := self._fresh.popleft()))
        return _Lead(family, Glance(0, family.smallest, 0), 0)

    def _promise(self, lead: _Lead) -> float:
        """Less for each lead already followed through the same code, which has the same cause."""
        alike = math.log1p(self._followed[lead.glance.reached])
        return (
            min(lead.glance.excess, 1)
            + tuning.ROW_ERROR * (lead.looks - 1)
            - self._tolerance * alike
        )

    def _is_explained(self, lead: _Lead) -> bool:
        """Whether it grows on the line where the lead to an earlier finding did."""
        hot_line = lead.glance.hot_line
        return bool(hot_line) and hot_line in self._explained and lead.glance.excess > 0

    def _is_convincing(self, lead: _Lead) -> bool:
        at_last = lead.looks == len(_LOOKS) or not lead.glance.nanos
        return lead.glance.excess > (self._tolerance if at_last else tuning.STEEP)

    def _look(self, lab: Lab, lead: _Lead) -> None:
        family, before, looks = lead
        # A steep one needs only to be seen again, and a longer call would cost many times as much.
        long_call = _LOOKS[looks - (before.excess > tuning.STEEP)]
        glance = lab.glance(family.pattern, before.size, long_call)
        lead = _Lead(family, glance._replace(reached=before.reached or glance.reached), looks + 1)
        can_grow = lead.looks < len(_LOOKS) and glance.nanos
        with self._lock:
            if not looks and not glance.reached <= self._reached:
                self._reached |= glance.reached
                self._fresh.extendleft(reversed(self._variants[family.site]))
            if can_grow or self._is_convincing(lead):
                self._leads.append(lead)

    def _confirm(self, lab: Lab, lead: _Lead, stopped: Callable[[], bool]) -> None:
        """In its simplest form, or failing that as it was seen."""
        pattern = lead.family.pattern
        simplest = self._simplified(lab, lead, stopped)
        for candidate in (simplest, pattern)[simplest is pattern :]:
            result = lab.confirm(candidate)
            if result and (result.slope is None or self._is_marginal(result)):
                again = lab.confirm(candidate)
                result = None if again and self._is_marginal(again) else again
            if result:
                found = Finding(candidate, result)
                self.findings.setdefault(found.cause, found)
                self._explained.add(lead.glance.hot_line)
            if result or stopped():
                return

    def _is_marginal(self, result: Result) -> bool:
        """So near the tolerance that another run might pass."""
        return fault_in(result) == "grows" and (result.slope or math.inf) < 2 * self._tolerance

    def _simplified(self, lab: Lab, lead: _Lead, stopped: Callable[[], bool]) -> Pattern:
        """A cut that moves the time to another line has found another fault, not a simpler form."""
        pattern, whole = lead.family.pattern, lead.glance
        deadline = time.monotonic() + _SIMPLIFYING_SECONDS
        candidates = simpler(pattern)
        while (cut := next(candidates, None)) and time.monotonic() < deadline and not stopped():
            seen = lab.glance(cut, whole.size, tuning.QUICK_NANOS * math.isinf(whole.excess))
            as_steep = seen.excess > min(whole.excess, 1) - self._tolerance
            as_costly = seen.cost * tuning.NOISE_FACTOR >= whole.cost
            if as_steep and as_costly and seen.hot_line == whole.hot_line:
                pattern, candidates = cut, simpler(cut)
        return pattern
