"""The report as one page with plots, which loads nothing and runs no script."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from leanbench.errors import missing_extra
from leanbench.report import overview, plots, tables, wording
from leanbench.report.units import printable
from leanbench.verdict.result import Report, Result
from leanbench.version import __version__
lazy from leanbench.report import comparison
lazy from leanbench.verdict.comparison import Comparison

try:
    import jinja2
    from markupsafe import Markup
except ModuleNotFoundError:
    raise missing_extra("--format html", "html") from None


_COLUMNS = "per call", "repeats", "C", "trial"  # the fields of a Line after its size


def _shown(value: Any) -> Any:
    """Escaping leaves control characters in. Markup, a subclass of str, is ready as it is."""
    return printable(value) if type(value) is str else value


def _breakable(name: str) -> Markup:
    """So that a long name wraps after a dot or an underscore, and not within a word."""
    return Markup("<wbr>").join(re.split(r"(?<=[_./:,=\[])(?=\w)", printable(name)))


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("leanbench.report"),
    autoescape=True,
    finalize=_shown,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.globals.update(overview=overview, plots=plots, tables=tables, wording=wording)
_TEMPLATES.filters["breakable"] = _breakable


def render(report: Report) -> Iterator[str]:
    entries, sections, origins = [], [], []
    for number, result in enumerate(report.results, 1):
        entries.append(overview.entry_of(result))
        sections.append(_section("benchmark.html", result, number))
        origins.append(_origin(result))
    worst_first = sorted(range(len(entries)), key=lambda index: overview.rank(entries[index]))
    yield from _TEMPLATES.get_template("page.html").generate(
        report=report,
        entries=[entries[index] for index in worst_first],
        sections=[sections[index] for index in worst_first],
        numbers=[index + 1 for index in worst_first],
        origins=list(dict.fromkeys(origins)),
        version=__version__,
    )


def fragment(result: Result) -> str:
    """For a notebook."""
    return _section("fragment.html", result, 0)


def render_comparisons(comparisons: Sequence[Comparison]) -> Iterator[str]:
    page = _TEMPLATES.get_template("comparisons.html")
    return page.generate(comparisons=comparisons, comparison=comparison)


def comparison_fragment(compared: Comparison) -> str:
    template = _TEMPLATES.get_template("fragment.html")
    return template.render(result=None, compared=compared, comparison=comparison)


def _section(template: str, result: Result, number: int) -> str:
    lines, names = list(tables.trial_lines(result)), (wording.size_name(result), *_COLUMNS)
    return _TEMPLATES.get_template(template).render(
        result=result,
        number=number,
        lines=lines,
        columns={i: name for i, name in enumerate(names) if any(line[i] for line in lines)},
        figures=list(plots.plots_of(result, lines)),
        unplotted=not all(map(plots.has_place, lines)),
    )


def _origin(result: Result) -> str:
    """When and on what it was measured. No host name, as the page is for passing on."""
    env = result.rows[0]["env"]
    when, interpreter, cpu, commit = (
        str(env.get(key, "")) for key in ("timestamp_iso", "interpreter", "cpu_model", "git_commit")
    )
    return " · ".join(
        filter(None, (when[:10], interpreter, cpu, commit and f"commit {commit[:7]}"))
    )
