"""The report for a terminal."""

from collections.abc import Callable, Iterator

from leanbench.report import overview, tables, wording
from leanbench.report.units import counted, printable
from leanbench.verdict.result import Report, Result

_COLOURS = {"good": "32", "doubtful": "33", "bad": "31", "neutral": "0", "title": "1", "aside": "2"}
_LABEL_TONES = {"failed": "bad", "advisory": "doubtful"}
_MOST_IN_FULL = 5

Paint = Callable[[str, str], str]


def render(
    report: Report, colour: bool = False, details: str | None = None, probes: bool = False
) -> Iterator[str]:
    def paint(line: str, tone: str = "") -> str:
        line = printable(line)
        return f"\x1b[{_COLOURS[tone]}m{line}\x1b[0m\n" if colour and tone else line + "\n"

    details = details or ("all" if report.length <= _MOST_IN_FULL else "failed")
    run, entries, hidden = None, [], 0
    for result in report.results:
        entries.append(overview.entry_of(result))
        if details == "none" or (details == "failed" and entries[-1].tone in ("good", "neutral")):
            hidden += 1
            continue
        head = result.rows[0]
        origin = f"run {head['run_id']}" if head["shard"] == "1/1" else "in shards"
        if run != (result.suite, origin):
            run = result.suite, origin
            yield paint(f"suite {result.suite}, {origin}", "aside") + "\n"
        yield "".join(benchmark_lines(result, paint, probes)) + "\n"
    yield paint("summary" + " (--details all shows every table)" * bool(hidden), "title")
    entries.sort(key=overview.rank, reverse=True)  # the worst end up next to the prompt
    columns = ["benchmark", "declared", "baseline", "result"]
    if "suite" in overview.headings(entries) and any(
        e.cells["suite"] != e.cells["benchmark"] for e in entries
    ):
        columns.insert(0, "suite")
    cells = [[printable(entry.cells[key]) for key in columns] for entry in entries]
    for line, entry in zip(tables.aligned(cells, "<<<><"[-len(columns) :]), entries, strict=True):
        yield paint("  " + line, entry.tone)
    for gap in report.gaps:
        yield paint(f"  {'FAILED' if report.gated else 'not complete'}: {gap}", "bad")
    if len(entries) > 1:
        yield paint(overview.tally(entries), "title")


def benchmark_lines(result: Result, paint: Paint, probes: bool = False) -> Iterator[str]:
    yield paint(
        f"{result.name}    {wording.claim(result)}    [{wording.conditions(result)}]", "title"
    )
    lines = list(tables.trial_lines(result))
    folded = [] if probes else [line for line in lines if not line.row["part_of_verdict"]]
    if folded:
        lines = [line for line in lines if line.row["part_of_verdict"]]
        yield paint(f"  {_folded(folded, wording.size_name(result))}", "aside")
    cells = [("" if result.fixed else wording.size_name(result), "per call", "repeats", "", "")]
    for line in lines:
        note = (
            (line.trial and f"[trial {line.trial}] ")
            + (line.mark and f"[{line.mark}] ")
            + line.error * (line.row["status"] != "error" or line.row["failure"] == "stack")
        )
        cells.append((line.size, line.value, line.repeats, line.ratio and f"C={line.ratio}", note))
    tones = ["aside", *("bad" if line.error else "aside" if line.mark else "" for line in lines)]
    for text, tone in zip(tables.aligned(cells, ">>><<"), tones, strict=True) if lines else ():
        yield paint("  " + text, tone)
    marks = [line.mark for line in lines]
    for mark, meaning in tables.LEGEND.items():
        if mark in marks:
            yield paint(f"  [{mark}] {meaning}", "aside")
    yield paint("  " + wording.verdict_line(result), wording.tone(result))
    if summaries := tables.summary_lines(result):
        yield paint("  trial summaries (spread = (max - min) / median):", "")
        for text in tables.aligned([tables.summary_headings(result), *summaries], ">>>>>>"):
            yield paint("    " + text, "")
    for place, error in wording.errors(result):
        yield paint(f"  error {place}:", "bad")
        yield from (paint("    " + text.expandtabs(4), "") for text in error.split("\n"))
    for label, text in wording.details(result):
        yield paint(f"  {label}: {text}", _LABEL_TONES.get(label, ""))


def _folded(probes: list[tables.Line], name: str) -> str:
    good = [line for line in probes if line.row["status"] == "ok"]
    top = f", up to {good[-1].value} at {name}={good[-1].size}" if good else ""
    failed = f", {len(probes) - len(good)} without a value" * (len(good) < len(probes))
    return f"{counted(len(probes), 'probe')}{top}{failed} (--probes lists them)"
