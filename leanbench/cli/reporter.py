"""Judge benchmarks, print the report that the flags ask for, and give the exit status."""

import os
from argparse import Namespace
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from importlib import import_module

from leanbench.cli import terminal
from leanbench.results.reader import ResultsFile
from leanbench.results.row import Row
from leanbench.verdict.baseline import Baseline
from leanbench.verdict.gates import Gate, exit_status
from leanbench.verdict.result import Report, Result


class Reporter:
    """Made before measuring, so that a bad baseline or a missing extra costs no time."""

    def __init__(self, options: Namespace, run_ids: Collection[str], output: str = "") -> None:
        self._format, baseline = options.format, None
        self._render = import_module(f"leanbench.report.{options.format}").render
        if options.format == "text":
            self._render = partial(
                self._render,
                colour=terminal.wants_colour(),
                details=options.details,
                probes=options.probes,
            )
        if options.baseline:
            file = ResultsFile(options.baseline, terminal.warn)
            shared = os.path.realpath(output) == os.path.realpath(options.baseline)
            shared |= any(run.id in run_ids for run in file.runs)
            baseline = Baseline(file, shared, options.regression_threshold)
        self._gate = Gate(options.fail_on or "", baseline)

    def show(
        self, results: Iterable[Result], heads: Iterable[Row], gaps: list[str], length: int
    ) -> int:
        """`heads` holds a row of each benchmark. Results are judged one at a time."""
        gate = self._gate
        gaps = gaps + gate.gaps(heads)
        statuses, claims = {int(bool(gaps) and gate.is_set)}, set()

        def checked() -> Iterator[Result]:
            for result in map(gate.check, results):
                statuses.add(exit_status(result))
                claims.add(bool(result.fit or result.fixed))
                yield result

        report = Report(checked(), gaps, gate.is_set, length)
        terminal.show(self._render(report), document=self._format != "text")
        deque(report.results, maxlen=0)  # those that a reader who left early didn't wait for
        if gate.fail_on and not any(claims):
            terminal.warn("no complexity is declared, so --fail-on had no growth to check")
        return max(statuses)
