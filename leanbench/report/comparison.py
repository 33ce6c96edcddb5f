"""A comparison of implementations, as text or JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence

from leanbench.report.json import dumps
from leanbench.report.tables import aligned
from leanbench.report.units import amount, counted, printable
from leanbench.verdict.comparison import Comparison


def as_text(comparisons: Sequence[Comparison]) -> Iterator[str]:
    for index, comparison in enumerate(comparisons):
        lines = [
            *aligned(cells := table(comparison), ">" * len(cells[0])),
            "",
            *remarks(comparison),
        ]
        yield "\n" * bool(index) + "".join(printable(line) + "\n" for line in lines)


def table(comparison: Comparison) -> list[tuple[str, ...]]:
    (first, reference), *others = comparison.values.items()
    counts = Counter(size for by_size in comparison.values.values() for size in by_size)
    table = [
        (comparison.size_name, first, *(cell for label, _ in others for cell in (label, "ratio")))
    ]
    for size in sorted([size for size in counts if counts[size] > 1] or counts):
        cells = [f"{size:,}" if size or len(counts) > 1 else "fixed"]
        for label, by_size in comparison.values.items():
            cells.append(amount(by_size[size], comparison.metric) if size in by_size else "—")
            if label != first:
                both = size in by_size and size in reference
                cells.append(f"×{by_size[size] / reference[size]:.3g}" if both else "")
        table.append(tuple(cells))
    return table


def remarks(comparison: Comparison) -> Iterator[str]:
    yield f"ratio: {comparison.metric} a call, over that of {next(iter(comparison.values))}"
    for winner, loser, size in comparison.crossovers:
        yield f"{winner} overtakes {loser} at about n={size:,}"
    if found := comparison.disagreement:
        yield f"results differ, first at n={found.size}:"
        for label, digest in found.hashes.items():
            yield f"  {label}: {digest}  {found.previews.get(label, '')}".rstrip()
        if not found.previews:
            yield "  measure with --previews to see the results themselves"
    elif comparison.sizes_checked:
        yield f"results agree at {counted(comparison.sizes_checked, 'shared size')}"
    else:
        yield "results were not compared: no size has two hashes"
    yield from (f"note: {note}" for note in comparison.notes)


def as_json(comparisons: Sequence[Comparison]) -> Iterator[str]:
    documents = list(map(_document, comparisons))
    yield dumps(documents[0] if len(documents) == 1 else {"comparisons": documents}) + "\n"


def _document(comparison: Comparison) -> dict[str, object]:
    found = comparison.disagreement
    return {
        "metric": comparison.metric,
        "values": {label: list(by_size.items()) for label, by_size in comparison.values.items()},
        "crossovers": [crossover._asdict() for crossover in comparison.crossovers],
        "agree": not found if comparison.sizes_checked else None,
        "disagreement": found and found._asdict(),
        "notes": comparison.notes,
    }
