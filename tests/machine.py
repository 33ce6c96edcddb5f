"""A made-up machine that runs made-up programs, so that ladders can be tested without a clock."""

import json
from collections.abc import Callable
from typing import NamedTuple

from support import climb

from leanbench.verdict.judge import judge

TRACER_NANOS = 250  # what tracing adds to each hit


class Line(NamedTuple):
    """`work` is a hit's nanoseconds with its data in the cache; `stall` is what memory adds."""

    source: str
    hits: Callable = lambda n: n
    work: Callable = lambda n: 40
    stall: Callable = lambda n: 0

    def nanos(self, n):
        return self.hits(n) * (self.work(n) + self.stall(n))


def once(nanos, stall=lambda n: 0):
    """One long call into compiled code."""
    return Line("compiled(xs)", lambda n: 1, nanos, stall)


def measurer(
    lines,
    valgrind=False,
    prep=lambda n: 0,
    slowed=lambda step: 1,
    felt=False,
    item_bytes=100,
    **keys,
):
    def measure(step):
        n, factor = step.size, slowed(step)
        paced = {"pace_nanos": round(5000 * factor)} if felt else {}
        nanos = factor * (100 + sum(line.nanos(n) for line in lines))
        if step.role == "scout" and nanos > step.timeout_nanos:
            return {"value": None, "status": "killed_at_cap", "failure": ""}
        if step.role == "instructions":
            count = 1000 + sum(line.hits(n) * line.work(n) for line in lines)
            missing = {"value": None, "failure": "load", "error": "valgrind is not installed"}
            return {"value": count, "metric": "instructions"} if valgrind else missing
        if step.role == "lines":
            costs = [factor * (line.nanos(n) + TRACER_NANOS * line.hits(n)) for line in lines]
            listed = [
                ["app.py", number, line.source, line.hits(n), cost]
                for number, (line, cost) in enumerate(zip(lines, costs, strict=True), 1)
            ]
            return {"value": sum(costs), "lines": json.dumps(listed), **paced}
        used = {"prep_nanos": round(factor * prep(n)), "peak_rss_kb": n * item_bytes // 1024}
        return {"value": nanos, **used, **paced, **keys}

    return measure


def rows_of(complexity, *lines, where=None, **options):
    return climb(measurer(lines, **options), complexity, **where or {})


def result_of(complexity, *lines, **options):
    return judge(rows_of(complexity, *lines, **options))


def outcome(complexity, *lines, **options):
    """What a gate makes of it: "" for a pass."""
    result = result_of(complexity, *lines, **options)
    return result.reason or result.unfinished


def seconds(rows):
    """What measuring them would take, with a few milliseconds for each row's process."""
    return sum(4e6 + (row["value"] or 0) + row["prep_nanos"] for row in rows) / 1e9
