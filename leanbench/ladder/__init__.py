"""Ladders are pure: given the rows so far, they name the next measurement or the end.

Each is a generator that yields a step and is sent its row, so resuming is replaying.
"""

from collections.abc import Iterable
from operator import itemgetter

from leanbench.ladder import auto, linear
from leanbench.ladder.inquiry import name_the_line
from leanbench.ladder.steps import Climb, Plan
from leanbench.results.row import EVIDENCE_ROLES, End, Row, Step, end_by
from leanbench.suite.benchmark import Benchmark

_step_of = itemgetter("param", "trial_index", "role")


class Ladder:
    def __init__(self, benchmark: Benchmark, seed: str, rows: Iterable[Row] = ()) -> None:
        self._known = {_step_of(row): row for row in rows if not _was_cut_by_budget(row)}
        self._plan = _plan(Climb(benchmark, seed))
        self.step: Step | None = next(self._plan)
        self.end: End = ""
        self._replay()

    def record(self, row: Row) -> None:
        self._known[_step_of(row)] = row
        self._replay()

    def _replay(self) -> None:
        try:
            while self.step and self.step[:3] in self._known:
                if _ends_benchmark(row := self._known[self.step[:3]]):
                    raise StopIteration(end_by(row))
                self.step = self._plan.send(row)
        except StopIteration as finished:
            self.step, self.end = None, finished.value


def _was_cut_by_budget(row: Row) -> bool:
    return row["status"] == "skipped" and row["ladder_end"] != "skipped"


def _ends_benchmark(row: Row) -> bool:
    """Whether no other size could be measured either. Evidence can be missing for other reasons."""
    is_fatal = row["status"] == "skipped" or row["failure"] == "state"
    return is_fatal or (row["failure"] == "load" and row["role"] not in EVIDENCE_ROLES)


def _plan(climb: Climb) -> Plan[End]:
    end = yield from _rungs(climb)
    yield from name_the_line(climb)
    return end


def _rungs(climb: Climb) -> Plan[End]:
    benchmark = climb.benchmark
    if benchmark.ladder == "doubling":
        floor, ceiling = climb.settings.param_floor, climb.settings.param_ceiling
        sizes = sorted({floor, *(max(1, floor) << power for power in range(ceiling.bit_length()))})
        return (yield from climb.sweep(n for n in sizes if n <= ceiling)) or "ceiling"
    if benchmark.ladder == "linear":
        return (yield from linear.linear(climb, benchmark.settings.linear_samples))
    if benchmark.ladder == "auto" and not benchmark.fixed:
        return (yield from auto.auto(climb))
    listed = [0] if benchmark.fixed else map(int, benchmark.ladder)
    return (yield from climb.sweep(listed)) or "done"
