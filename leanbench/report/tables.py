"""The tables of a report, as cells of text, shared by every format."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from leanbench.report.units import amount, from_log
from leanbench.results.row import Row, value_of
from leanbench.verdict.result import Result

LEGEND = {
    "probe": "found the sizes worth measuring; never in the verdict",
    "trimmed": "a leading size left out of the fit (verdictWarmupFraction)",
    "<floor": "too close to the harness's own cost; left out (signalFloorMultiplier)",
}


class Line(NamedTuple):
    size: str
    value: str
    repeats: str
    ratio: str  # the size's C, from its median: the same on each of its trials
    trial: str
    mark: str  # a key of LEGEND, a failed row's status, or empty
    error: str
    row: Row


def trial_lines(result: Result) -> Iterator[Line]:
    ratios = {ratio.size: from_log(ratio.log) for ratio in result.ratios} if result.fit else {}
    trimmed, trials, fixed = result.trimmed, result.trials, result.fixed
    for row in result.rows:
        size, ok, sweep = row["param"], row["status"] == "ok", row["part_of_verdict"]
        if not ok:
            mark: str = row["status"]
        elif not sweep:
            mark = "probe"
        else:
            mark = "<floor" if row["below_signal_floor"] else "trimmed" * (size in trimmed)
        numbered = trials > 1 and (sweep or row["trial_index"])  # a probe is one of one
        yield Line(
            "" if fixed else f"{size:,}",
            amount(value_of(row), row["metric"]) if ok else "—",
            f"×{row['inner_repeats']:,}" if ok else "",
            ratios.get(size, "") if sweep else "",
            f"{row['trial_index'] + 1}/{trials}" if numbered else "",
            mark,
            row["error"].partition("\n")[0][:100],
            row,
        )


def summary_headings(result: Result) -> tuple[str, ...]:
    return "=".join(result.size_names), "median", "min", "max", "spread", "ok"


def summary_lines(result: Result) -> list[tuple[str, ...]]:
    """Empty where there is only one trial to summarise."""
    trials = result.settings.outer_trials
    return [
        (
            f"{summary.size:,}",
            *(amount(v, result.metric) for v in (summary.median, summary.least, summary.most)),
            f"{summary.spread:.1%}",
            f"{summary.ok_count}/{trials}",
        )
        for summary in result.summaries
        if trials > 1 and not result.fixed
    ]


def aligned(rows: Sequence[Sequence[str]], alignments: str) -> list[str]:
    """Cells padded into columns; `<` or `>` for each. Empty columns take no room."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    layout = "  ".join(
        f"{{{index}:{alignments[index]}{width}}}" for index, width in enumerate(widths) if width
    )
    return [layout.format(*row).rstrip() for row in rows]
