"""hyperfine's JSON, for its plotting and statistics scripts. All figures are seconds a call.

The layout is schema 2. Each entry also has the keys of hyperfine 1 that don't conflict with it.
"""

from collections.abc import Iterator
from statistics import fmean, median, stdev
from typing import Any

from leanbench.errors import LeanbenchError
from leanbench.export.cases import Case, cases_of, in_several_runs, json_list
from leanbench.results.lines import Warn
from leanbench.results.row import Row, timed_value, value_of
from leanbench.results.runs import Stored
from leanbench.settings import Metric

_METRIC_NAMES: dict[Metric, str] = {"time": "time_wall_clock", "cpu": "time_cpu"}


def render(benchmarks: list[Stored], warn: Warn) -> Iterator[str]:
    name_runs = bool(in_several_runs(benchmarks))
    entries, metrics = [], set()
    for case in cases_of(benchmarks, warn):
        entries.append(_entry(case, name_runs))
        metrics.add(case.result.metric)
    # The scripts read one metric from every entry, and wall time is the one that all have.
    primary = _METRIC_NAMES["cpu" if metrics == {"cpu"} else "time"]
    header = f'{{"schema_version": 2, "primary_metric": "{primary}", "results": '
    yield from (header, json_list(entries), "}\n")


def _entry(case: Case, name_runs: bool) -> dict[str, Any]:
    name, result, summary = case
    if result.metric not in _METRIC_NAMES:
        raise LeanbenchError(
            f"{result.name} measures {result.metric}, and hyperfine's layout holds only times;"
            " leave it out with --tag or --filter, or use csv or github-action-benchmark"
        )
    times = [value_of(row) / 1e9 for row in summary.rows]
    cpu = [row["cpu_nanos"] / max(1, row["inner_repeats"]) for row in summary.rows]
    samples = {
        key: [_get_seconds(row, metric) for row in summary.rows]
        for metric, key in _METRIC_NAMES.items()
        if metric in ("time", result.metric)
        or all(cpu)  # imported and self-timed rows hold no CPU time
    }
    return {
        "command": f"{name} [{summary.rows[0]['run_id']}]" if name_runs else name,
        "parameters": {} if result.fixed else {"n": {"value": str(summary.size)}},
        "measurements": [
            {key: {"value": values[index], "unit": "second"} for key, values in samples.items()}
            | {"exit_code": 0}
            for index in range(len(times))
        ],
        "summary": {key: _summarise_seconds(values) for key, values in samples.items()},
        "mean": fmean(times),
        "stddev": stdev(times) if times[1:] else 0.0,  # its plots fail on null
        "median": summary.median / 1e9,
        "user": fmean(cpu) / 1e9,  # with the system's, which a row doesn't keep apart
        "system": 0.0,
        "min": summary.least / 1e9,
        "max": summary.most / 1e9,
        "times": times,
        "exit_codes": [0] * len(times),
        "trimmed": summary.size in result.trimmed,
    }


def _get_seconds(row: Row, metric: Metric) -> float:
    return (
        value_of(row) if row["metric"] == metric else timed_value({**row, "metric": metric})
    ) / 1e9


def _summarise_seconds(values: list[float]) -> dict[str, Any]:
    return {
        "unit": "second",
        "count": len(values),
        "mean": fmean(values),
        "stddev": stdev(values) if values[1:] else None,
        "median": median(values),
        "min": min(values),
        "max": max(values),
    }
