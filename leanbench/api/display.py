"""Results as a prompt and a notebook show them."""

from collections import Counter
from contextlib import suppress
from typing import Any

from leanbench.errors import LeanbenchError
from leanbench.verdict import result
lazy from leanbench.report import html, wording
lazy from leanbench.report.comparison import as_text
lazy from leanbench.report.units import printable
lazy from leanbench.verdict import comparison
lazy from leanbench.verdict.comparison import Comparison


class Result(result.Result):
    """One benchmark's verdict, with all that a report shows of it."""

    axes: tuple[Result, ...] = ()  # with several sizes in `vary`, the result along each

    def __repr__(self) -> str:
        lines = [f"{one.name}: {wording.verdict_line(one)}" for one in (*self.axes, self)]
        if self.stop and self.end == "error":
            lines.append(self.stop["error"].partition("\n")[0])
        return "\n".join(map(printable, lines))

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))  # IPython would list a tuple's items

    def _repr_html_(self) -> str | None:
        with suppress(LeanbenchError):  # without the html extra, the text is shown
            return "".join(map(html.fragment, (*self.axes, self)))
        return None


class ComparisonView:
    def __init__(self, comparison: Comparison) -> None:
        self.comparison = comparison

    def __repr__(self) -> str:
        return "".join(as_text([self.comparison])).rstrip()

    def _repr_html_(self) -> str | None:
        with suppress(LeanbenchError):
            return html.comparison_fragment(self.comparison)
        return None


def compare(*results: result.Result) -> ComparisonView:
    """Results side by side: a table at a prompt, and one plot in a notebook."""
    if non_results := [one for one in results if not isinstance(one, result.Result)]:
        raise LeanbenchError(f"compare takes what leanbench.run returns, not {non_results[0]!r}")
    counts = Counter(one.name for one in results)
    labels = (f"{r.name} #{i}" if counts[r.name] > 1 else r.name for i, r in enumerate(results, 1))
    return ComparisonView(comparison.compare(dict(zip(labels, results, strict=True))))
