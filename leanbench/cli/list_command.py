import json
from argparse import Namespace
from typing import Any

from leanbench.cli import terminal
from leanbench.cli.suites import choose_benchmarks
from leanbench.report.tables import aligned
from leanbench.report.units import printable
from leanbench.selection import Shard
from leanbench.settings import SETTINGS, Settings
from leanbench.suite.benchmark import Benchmark
from leanbench.suite.expand import as_text

_DEFAULTS = Settings()._asdict()


def main(options: Namespace) -> int:
    chosen = choose_benchmarks(options, Shard.parse(options.shard))
    described = [_describe(one.benchmark) for one in chosen]
    if options.format == "json":
        # Not orjson: an argument can be an integer of any size.
        terminal.show([json.dumps({"benchmarks": described}) + "\n"], document=True)
        return 0
    table: list[tuple[str, ...]] = [("name", "complexity", "target", "ladder", "tags", "where")]
    for one in described:
        where = ", ".join(f"{key}: {as_text(value)}" for key, value in one["where"].items())
        ladder = "fixed" if one["fixed"] else as_text(one["ladder"])
        cells = one["name"], one["complexity"], one["target"], ladder, ",".join(one["tags"]), where
        table.append(tuple(map(printable, cells)))
    terminal.show_lines(aligned(table, "<<<<<<"))
    return 0


def _describe(benchmark: Benchmark) -> dict[str, Any]:
    settings = benchmark.settings._asdict().items()
    return {
        "suite": benchmark.suite,
        "name": benchmark.name,
        "target": benchmark.target,
        "prep": benchmark.prep,
        "args": benchmark.args,
        "vary": benchmark.vary,
        "complexity": benchmark.formula.text if benchmark.formula else "",
        "ladder": benchmark.ladder,
        "fixed": benchmark.fixed,
        "tags": benchmark.tags,
        "where": {
            SETTINGS[name].key: value for name, value in settings if value != _DEFAULTS[name]
        },
    }
