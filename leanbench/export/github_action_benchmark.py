"""github-action-benchmark's `customSmallerIsBetter` JSON, which follows each name over commits."""

from collections.abc import Iterator
from typing import Any

from leanbench.errors import LeanbenchError
from leanbench.export.cases import Case, cases_of, in_several_runs, json_list
from leanbench.report import wording
from leanbench.report.units import counted, printable
from leanbench.results.lines import Warn
from leanbench.results.runs import Stored

# Never scaled to suit the value: the action compares numbers and ignores their units.
_UNITS = {"time": "ns", "cpu": "ns", "memory": "bytes"}


def render(benchmarks: list[Stored], warn: Warn) -> Iterator[str]:
    if repeated := in_several_runs(benchmarks):
        raise LeanbenchError(
            f"{'/'.join(repeated[0])} is in several runs, and github-action-benchmark's layout"
            " holds one value a name; choose a run with --run ID"
        )
    yield from (json_list(map(_entry, cases_of(benchmarks, warn))), "\n")


def _entry(case: Case) -> dict[str, Any]:
    name, result, summary = case
    lines = (
        f"median of {counted(summary.ok_count, 'trial')}"
        + ", trimmed" * (summary.size in result.trimmed),
        wording.claim(result),
        wording.outcome(result),
    )
    return {
        "name": name,
        "unit": _UNITS.get(result.metric, result.metric),
        "value": summary.median,
        "range": f"{summary.least:.1f}…{summary.most:.1f}",
        "extra": "\n".join(map(printable, lines)),
    }
