"""A child's response as the measurement keys of a row."""

import json
import linecache
from typing import Any, cast

from leanbench.child.protocol.messages import Response
from leanbench.measure.redaction import Redactor, add_variables
from leanbench.results.row import COLUMNS, Row, failed, is_below_floor, storable, timed_value
from leanbench.settings import Metric
from leanbench.suite.benchmark import Benchmark, Command
from leanbench.system import CPU_TICK_NANOS

# For a call, and for a whole process. A lower count is the allocator's or the interpreter's noise.
_MIN_COUNTS: dict[Metric, tuple[int, int]] = {
    "memory": (1024, 1 << 20),
    "instructions": (1000, 100_000),
    "count": (0, 0),
}
_MAX_SOURCE_LENGTH = 120


def build_row(blank: Row, response: Response, benchmark: Benchmark) -> Row:
    add_variables(response.get("environment", {}))
    settings, redactor = benchmark.settings, Redactor(benchmark)
    if "error" in response:
        message = redactor.redact_output(response["error"])
        return failed(blank, response.get("status", "error"), message, response.get("failure", ""))
    walls, cpus, _ = zip(*response["timings"], strict=True)
    wall, _, waited = min(response["timings"], key=lambda timing: timing[0] - timing[2])
    row: Row = {
        **blank,
        **cast(Row, {key: value for key, value in response.items() if key in COLUMNS}),
        "metric": settings.metric,
        "preview": redactor.redact_output(response.get("preview", "")),
        "result_hash": redactor.redact_declaration(response.get("result_hash", "")),
        "origin": storable(response.get("origin", "")),
        "lines": _encode_lines(response["lines"], redactor) if response.get("lines") else "",
        "batch_nanos": list(walls),
        "total_nanos": wall,
        "waited_nanos": waited,
        # Ticks are too coarse for a batch that wasn't made long for them.
        "cpu_nanos": 0 if CPU_TICK_NANOS and settings.metric != "cpu" else min(cpus),
        "per_call_nanos": wall / response["inner_repeats"],
    }
    if "count" in response:
        min_count = _MIN_COUNTS[settings.metric][isinstance(benchmark.program, Command)]
        return {**row, "value": float(max(response["count"], min_count))}
    row["start_up_nanos"], row["start_up_cpu_nanos"] = response.get("start_up", (0, 0))
    row["signal_floor_nanos"] = response["floor"][settings.metric == "cpu"]
    is_below = is_below_floor(row, settings.signal_floor_multiplier)
    return {**row, "value": timed_value(row), "below_signal_floor": is_below}


def _encode_lines(lines: list[list[Any]], redactor: Redactor) -> str:
    """A row holds the text of each line, so that it replays without the code."""
    linecache.checkcache()
    entries = []
    for file, line, cell_source, hits, cost in lines:
        source = redactor.redact_declaration((cell_source or linecache.getline(file, line)).strip())
        entries.append([file, line, source[:_MAX_SOURCE_LENGTH], hits, cost])
    return json.dumps(entries, separators=(",", ":"))
