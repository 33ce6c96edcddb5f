"""The report for a CI job summary: an overview, then each benchmark folded."""

import html
import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from leanbench.report import overview, tables, wording
from leanbench.report.units import counted, printable
from leanbench.verdict.result import Report, Result

# GitHub drops a step's whole summary if it passes 1 MiB. The rest is for the step's other output.
MOST_BYTES = 900_000

_ICONS = {"good": "✅", "doubtful": "⚠️", "bad": "❌", "neutral": "➖"}
# Markdown's inline marks, and GitHub's for tables, maths, emoji and bare links.
_MARKS = re.compile(r"[\\`*_\[\]<>|&~$#]|:(?=\S)|(?<=www)\.")


def render(report: Report) -> Iterator[str]:
    entries, folds = [], []
    for result in report.results:
        entries.append(overview.entry_of(result))
        folds.append("\n\n".join(_fold(result)) + "\n\n")
    headings = overview.headings(entries)
    opening = f"## leanbench: {_text(overview.title(entries))}\n\n{overview.tally(entries)}\n\n"
    for gap in report.gaps:
        opening += f"{_ICONS['bad']} **{overview.gap_label(report)}:** {_text(gap)}\n\n"
    if entries:
        opening += _header(["", *headings], overview.NUMERIC) + "\n"
    lines = [_line([_ICONS[e.tone], *(e.cells[key] for key in headings)]) + "\n" for e in entries]

    worst_first = sorted(range(len(entries)), key=lambda index: overview.rank(entries[index]))
    shown_lines, room = _within(MOST_BYTES - len(opening.encode()), lines, worst_first)
    shown_folds, _ = _within(room, folds, worst_first)
    yield from (opening, *shown_lines, "\n", *shown_folds)
    if cut := len(folds) - len(shown_folds):
        unlisted = len(lines) - len(shown_lines)
        also = f", and {counted(unlisted, 'line')} of the overview," if unlisted else ""
        yield (
            f"The details of {counted(cut, 'benchmark')}{also} are left out to fit a job summary."
            " `--format html` has them all.\n"
        )


def _within(room: int, parts: list[str], preferred: list[int]) -> tuple[list[str], int]:
    """The parts that fit, in their own order, and the bytes left."""
    chosen = []
    for index in preferred:
        if (size := len(parts[index].encode())) <= room:
            chosen.append(index)
            room -= size
    return [parts[index] for index in sorted(chosen)], room


def _fold(result: Result) -> Iterator[str]:
    # Markdown isn't read inside a tag, so this line is escaped as HTML.
    name, outcome = (html.escape(printable(t)) for t in (result.name, overview.outcome(result)))
    icon = _ICONS[wording.tone(result)]
    yield f"<details>\n<summary>{icon} <b>{name}</b>: {outcome}</summary>"
    yield _text(f"{wording.claim(result)} ({wording.conditions(result)})")
    yield _text(wording.verdict_line(result))
    if details := list(wording.details(result)):
        yield "\n".join(
            f"- **{label}:** {_code(text) if label == 'rerun' else _text(text)}"
            for label, text in details
        )
    for place, error in wording.errors(result):
        fence = _fence(error, 3)
        body = "\n".join(printable(line.expandtabs(4)) for line in error.split("\n"))
        yield f"**error {place}:**\n\n{fence}text\n{body}\n{fence}"
    if summaries := tables.summary_lines(result):
        yield _table(tables.summary_headings(result), summaries)
    lines = list(tables.trial_lines(result))
    yield _table(
        (wording.size_name(result), "per call", "repeats", "C", "trial", "note"),
        [(*line[:5], ": ".join(filter(None, (line.mark, line.error)))) for line in lines],
    )
    marks = {line.mark for line in lines}
    if legend := [_text(f"{mark}: {why}") for mark, why in tables.LEGEND.items() if mark in marks]:
        yield "\n".join(f"- {line}" for line in legend)
    yield "</details>"


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    filled = [index for index, column in enumerate(zip(*rows, strict=True)) if any(column)]
    header = _header([headings[index] for index in filled], set(headings) - {"note"})
    return "\n".join([header, *(_line(row[index] for index in filled) for row in rows)])


def _header(headings: Sequence[str], numeric: Collection[str]) -> str:
    rules = ("--:" if heading in numeric else "---" for heading in headings)
    return f"{_line(headings)}\n|{'|'.join(rules)}|"


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(map(_text, cells))} |"


def _text(text: str) -> str:
    return _MARKS.sub(lambda mark: "\\" + mark[0], printable(text))


def _code(text: str) -> str:
    fence = _fence(text, 1)
    return f"{fence} {printable(text)} {fence}"


def _fence(text: str, shortest: int) -> str:
    """More backticks than the text has in a row, so that it can't close them."""
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
