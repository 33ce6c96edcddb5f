"""For layouts that hold one figure a name: each benchmark at each size that its verdict reads."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import orjson

from leanbench.errors import LeanbenchError
from leanbench.report.units import printable
from leanbench.results.lines import Warn
from leanbench.results.runs import Stored
from leanbench.rule import Summary
from leanbench.verdict.judge import judge
from leanbench.verdict.result import Result


class Case(NamedTuple):
    name: str  # the same in every run that measures this size
    result: Result
    summary: Summary


def cases_of(benchmarks: list[Stored], warn: Warn) -> Iterator[Case]:
    for rows in filter(None, map(Stored.rows, benchmarks)):
        result = judge(rows)
        name = printable(f"{result.suite}/{result.name}")
        if not result.summaries:
            warn(f"{name} is left out: it has no usable sweep row")
        elif result.unfinished:
            warn(f"{name} is not complete: {result.unfinished}")
        # A change of metric starts a new series, rather than showing as a jump in the old one.
        metric = "" if result.metric == "time" else f" ({result.metric})"
        for summary in result.summaries:
            size = "" if result.fixed else f" n={summary.size}"
            yield Case(name + size + metric, result, summary)


def in_several_runs(benchmarks: list[Stored]) -> list[tuple[str, str]]:
    """Each suite and name that is there more than once."""
    counts = Counter((stored.run.suite, stored.name) for stored in benchmarks)
    return [key for key, count in counts.items() if count > 1]


def json_list(entries: Iterable[dict[str, Any]]) -> str:
    """One entry a line. All are made first, so that a refusal leaves no half document."""
    lines = [orjson.dumps(entry).decode() for entry in entries]
    if not lines:
        raise LeanbenchError("no benchmark has a usable sweep row; --format csv has every row")
    return "[\n" + ",\n".join(lines) + "\n]"
