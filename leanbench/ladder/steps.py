"""The moves that all ladders are made of."""

import math
import random
from collections.abc import Generator, Iterable

from leanbench.growth.evidence import Evidence, curve_of, explain
from leanbench.results.row import End, Role, Row, Step, end_by
from leanbench.rule import Fit, Summary, apply_rule, is_eligible, ratios_of, summarise
from leanbench.settings import CLOCKS
from leanbench.suite.benchmark import Benchmark, Function

type Plan[Outcome] = Generator[Step, Row, Outcome]


def gravest(*ends: End) -> End:
    """A ladder that met several obstacles ends by the one that casts most doubt on its verdict."""
    order: list[End] = ["error", "cap", "prep_cap", *ends]
    return next((end for end in order if end and end in ends), "")


class Climb:
    def __init__(self, benchmark: Benchmark, seed: str) -> None:
        self.benchmark, self.settings = benchmark, benchmark.settings
        self.timed = self.settings.metric in CLOCKS
        self.tight = bool(benchmark.formula and not benchmark.formula.upper_bound)
        self.is_python = isinstance(benchmark.program, Function)
        self.rows: list[Row] = []
        self.curve = curve_of([], self.settings.slope_tolerance)
        self.seed, self._random = seed, random.Random(seed)

    def replace_rows(self, rows: list[Row]) -> None:
        self.rows, self.curve = rows, curve_of(rows, self.settings.slope_tolerance)

    def evidence(self) -> Evidence:
        return explain(self.curve, self.rows)

    def summaries(self) -> list[Summary]:
        return summarise(filter(is_eligible, self.rows))

    def fit(self) -> Fit:
        return apply_rule(ratios_of(self.summaries()), self.settings, not self.tight)

    def measure(self, step: Step) -> Plan[Row]:
        row = yield step
        self.rows.append(row)
        if step.role != "sweep":
            self.curve = curve_of(self.rows, self.settings.slope_tolerance)
        return row

    def rung(
        self, size: int, role: Role, trials: int | None = None, skip_cpu_wait: bool = False
    ) -> Plan[Row]:
        """The first trial that succeeds, or the last if none does."""
        for trial in range(trials or self.benchmark.trials):
            row = yield from self.measure(Step(size, trial, role, skip_cpu_wait=skip_cpu_wait))
            if row["status"] == "ok":
                break
        return row

    def gather(self, role: Role, *sizes: int) -> Plan[bool]:
        """Whether there is now such a row at each size."""
        for size in sizes:
            done = [row for row in self.rows if row["role"] == role and row["param"] == size]
            if (done[0] if done else (yield from self.rung(size, role, 1)))["status"] != "ok":
                return False
        return True

    def sweep(
        self, sizes: Iterable[int], shuffled: bool = False, skip_cpu_wait: bool = False
    ) -> Plan[End]:
        """Measure rungs, none above one that fails, then top them up. Says why one failed."""
        end: End = ""
        passed, failed_at = [], math.inf
        for size in self._shuffled(sizes) if shuffled else sizes:
            if size > failed_at:
                continue
            row = yield from self.rung(size, "sweep", skip_cpu_wait=skip_cpu_wait)
            if row["status"] == "ok":
                passed.append(size)
            else:
                end, failed_at = gravest(end_by(row), end), size
        yield from self.top_up(passed, self.benchmark.trials, skip_cpu_wait)
        return end

    def top_up(self, sizes: list[int], trials: int, skip_cpu_wait: bool = False) -> Plan[None]:
        """Trial by trial, in a new order each time, so that a machine's drift isn't a slope."""
        tried = {row["param"]: row["trial_index"] for row in self.rows if row["role"] == "sweep"}
        for trial in range(1, trials):
            for size in self._shuffled(sizes):
                if trial > tried[size]:
                    yield from self.measure(Step(size, trial, skip_cpu_wait=skip_cpu_wait))

    def _shuffled(self, sizes: Iterable[int]) -> list[int]:
        return self._random.sample(listed := list(sizes), len(listed))
