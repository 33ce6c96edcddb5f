"""Results files, for notebooks."""

import os
import warnings
from collections.abc import Iterator

from leanbench.api.display import Result
from leanbench.results.reader import ResultsFile
from leanbench.results.row import Row
from leanbench.results.runs import replay
from leanbench.verdict.judge import Terms, judge

Path = str | os.PathLike[str]


def read_results(
    *paths: Path,
    run: str = "",
    all_runs: bool = False,
    complexity: str = "",
    auto_fit: bool = False,
) -> list[Result]:
    """The verdicts that `leanbench verdict` gives on these files."""
    benchmarks, gaps = replay([os.fspath(path) for path in paths], warnings.warn, run, all_runs)
    for gap in gaps:
        warnings.warn(gap, stacklevel=2)
    terms = Terms(complexity, auto_fit=auto_fit)
    return [Result(*judge(stored.rows(), terms, stored.resumed)) for stored in benchmarks]


def read_rows(*paths: Path) -> Iterator[Row]:
    """Every whole row of every run, as a dict; oldest run first, a benchmark at a time."""
    for path in paths:
        for run in ResultsFile(os.fspath(path), warnings.warn).runs:
            for series in run.series.values():
                yield from series.rows()
