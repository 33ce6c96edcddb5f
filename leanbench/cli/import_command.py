import os
from argparse import Namespace
from contextlib import closing

from leanbench.cli import terminal
from leanbench.report.units import counted
from leanbench.results.importer import import_rows
from leanbench.results.writer import Writer


def main(options: Namespace) -> int:
    near = os.path.dirname(os.path.abspath(options.output))
    rows = [row for path in options.files for row in import_rows(path, near)]  # all, or none
    with closing(Writer(options.output)) as writer:
        for row in rows:
            writer.append(row)
    terminal.note(f"appended {counted(len(rows), 'row')} to {options.output}")
    return 0
