"""Check whether code scales as its author says."""

from leanbench import startup_state as startup_state
from leanbench.version import __version__ as __version__
lazy from leanbench.api.display import Result, compare

# Lazy, because every command and every pytest run imports this file.
lazy from leanbench.api.exploring import explore
lazy from leanbench.api.measuring import assert_complexity, run
lazy from leanbench.api.reading import read_results, read_rows
lazy from leanbench.errors import LeanbenchError
lazy from leanbench.results.row import Row

__all__ = [
    "LeanbenchError",
    "Result",
    "Row",
    "assert_complexity",
    "compare",
    "explore",
    "read_results",
    "read_rows",
    "run",
]
