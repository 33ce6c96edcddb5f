"""What `suite` and `run` share: schedule tasks, append their rows, survive signals, report."""

import math
import signal
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager

from leanbench.cli import terminal
from leanbench.cli.options import flag_of, typed_settings
from leanbench.cli.reporter import Reporter
from leanbench.errors import LeanbenchError
from leanbench.measure.preflight import run_preflight
from leanbench.results.history import unreached
from leanbench.results.reader import ResultsFile
from leanbench.results.row import Row
from leanbench.results.writer import Writer
from leanbench.schedule.scheduler import Pool, run_tasks
from leanbench.schedule.task import Task
from leanbench.system import console
from leanbench.verdict.judge import Terms, judge

_PREFLIGHT_SHARE = 0.2  # of --total-seconds


def setting_flags(options: Namespace) -> list[str]:
    return [f"{flag_of(name)}={value}" for name, value in typed_settings(options).items()]


def measure_and_report(
    tasks: list[Task],
    pool: Pool,
    options: Namespace,
    total_seconds: float = math.inf,
    resumed_from: ResultsFile | None = None,
) -> int:
    run_ids = {task.identity["run_id"] for task in tasks}
    reporter = Reporter(options, run_ids, options.output)
    done: list[Task] = []
    deadline = time.monotonic() + total_seconds
    with caught_signals() as caught:
        if not pool.remote:  # a worker may have modules and programs that this machine lacks
            benchmarks = [task.benchmark for task in tasks]
            run_preflight(benchmarks, lambda: bool(caught), total_seconds * _PREFLIGHT_SHARE)
        bar = terminal.progress(len(tasks), "{n}/{total} ")
        with closing(Writer(options.output)) as writer, bar as show:
            for run_id in run_ids:
                writer.claim(run_id)
            if resumed_from and resumed_from.has_gained(run_ids):
                raise LeanbenchError("another process has just added to this run; resume it again")

            def keep(row: Row) -> None:
                writer.append(row)
                show(len(done), f"{row['function']} n={row['param']:,}")

            left = deadline - time.monotonic()
            run_tasks(tasks, pool, keep, left, lambda: bool(caught), done.append)
    if caught:
        terminal.note(f"stopped; every finished row is in {options.output}")
    terms = Terms(auto_fit=options.auto_fit)
    results = (
        judge(task.rows, terms, task.identity["resumed_unix_ms"]) for task in tasks if task.rows
    )
    status = reporter.show(
        results,
        (task.blank_row(True) for task in tasks),
        list(_gaps(tasks)),
        sum(bool(task.rows) for task in tasks),
    )
    return 128 + caught[0] if caught else status


def _gaps(tasks: list[Task]) -> Iterator[str]:
    for suite in dict.fromkeys(task.benchmark.suite for task in tasks):
        reached = [bool(task.rows) for task in tasks if task.benchmark.suite == suite]
        yield from (f"suite {suite}: {gap}" for gap in unreached(sum(reached), len(reached)))


@contextmanager
def caught_signals() -> Iterator[list[int]]:
    """Signals are only noted, so that none can land in the middle of a row's write."""
    caught: list[int] = []
    handled = console.stop_signals()
    earlier = {n: signal.signal(n, lambda number, _: caught.append(number)) for n in handled}
    try:
        yield caught
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
