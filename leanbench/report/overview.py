"""The table that opens a document, one line a benchmark."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from leanbench.report import wording
from leanbench.report.units import counted
from leanbench.verdict.result import Report, Result

# How a benchmark can stand, worst first.
STANDINGS = (
    "no result",
    "failed",
    "not complete",
    "inconclusive",
    "known failure",
    "skipped",
    "consistent",
    "measured",
)
NUMERIC = ("β", "baseline")


class Entry(NamedTuple):
    """All that the overview needs of a result, so that its rows can be let go."""

    standing: str
    tone: str
    cells: dict[str, str]  # by heading


def standing(result: Result) -> str:
    if result.is_excused:
        return "known failure"
    if result.is_skipped:
        return "skipped"
    applies = not result.usable, result.failures, result.unfinished, result.reason
    otherwise = "consistent" if result.fit else "measured"
    return next((name for name, so in zip(STANDINGS, applies, strict=False) if so), otherwise)


def outcome(result: Result) -> str:
    failed = f" — FAILED: {'; '.join(result.failures)}" if result.failures else ""
    return wording.outcome(result) + failed


def entry_of(result: Result) -> Entry:
    percent = result.change and result.change.percent
    cells = {
        "benchmark": result.name,
        "suite": result.suite,
        "run": result.rows[0]["run_id"],
        "declared": "fixed" if result.fixed else result.formula or "—",
        "metric": result.metric,
        "result": outcome(result),
        "β": wording.beta(result) if result.fit else "",
        "sizes": wording.sizes_covered(result),
        "baseline": "" if percent is None else f"{percent:+.1f}%",
    }
    return Entry(standing(result), wording.tone(result), cells)


def rank(entry: Entry) -> tuple[int, bool]:
    """To sort by, worst first."""
    return STANDINGS.index(entry.standing), entry.tone != "bad"


def headings(entries: Sequence[Entry]) -> list[str]:
    """The columns that say something."""

    def values(*keys: str) -> set[tuple[str, ...]]:
        return {tuple(entry.cells[key] for key in keys) for entry in entries}

    needed = {
        "suite": len(values("suite")) > 1,
        "run": len(values("suite", "benchmark")) < len(entries),
        "metric": values("metric") != {("time",)},
    }
    keys = entries[0].cells if entries else ()
    return [key for key in keys if needed.get(key, values(key) != {("",)})]


def title(entries: Sequence[Entry]) -> str:
    suites = list(dict.fromkeys(entry.cells["suite"] for entry in entries))
    return ", ".join(suites) if 0 < len(suites) <= 3 else counted(len(suites), "suite")


def tally(entries: Sequence[Entry]) -> str:
    counts = Counter(entry.standing for entry in entries)
    parts = ", ".join(f"{counts[name]:,} {name}" for name in STANDINGS if counts[name])
    return f"{counted(len(entries), 'benchmark')}: {parts or 'nothing was measured'}"


def gap_label(report: Report) -> str:
    return "failed" if report.gated else "not complete"
