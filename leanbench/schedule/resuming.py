"""Join new tasks to the unfinished run that they continue."""

from collections.abc import Callable

from leanbench.measure.redaction import get_stored_name
from leanbench.results import history
from leanbench.results.reader import Run
from leanbench.results.row import Row, storable
from leanbench.results.runs import last_attempt
from leanbench.schedule.task import Task, with_run


def resume(tasks: list[Task], runs: list[Run], note: Callable[[str], None]) -> list[Task]:
    """A finished run is never taken up: not all that its results rest on can be tracked."""
    suites: dict[tuple[str, str], list[Task]] = {}
    for task in tasks:
        key = storable(task.benchmark.suite), task.identity["source"]
        suites.setdefault(key, []).append(task)
    histories = {(one[-1].suite, one[-1].source): one for one in history.by_suite(runs)}
    resumed = []
    for key, new in suites.items():
        current = history.in_force(histories.get(key, []))
        wanted = new[0].identity["selection"], new[0].identity["shard"]
        alike = [run for run in current if (run.selection, str(run.shard)) == wanted]
        if alike and not all(_has_ended(_rows(alike[-1], task)) for task in new):
            latest = history.newest(current)
            resumed += [_continued(task, alike[-1], latest) for task in new]
        else:
            why = f"run {alike[-1].id} is finished" if alike else "no run has this selection"
            note(f"nothing of {key[0]} to resume, as {why}; starting a new one")
            resumed += new
    return resumed


def _rows(run: Run, task: Task) -> list[Row]:
    series = run.series.get(get_stored_name(task.benchmark))
    return list(series.rows()) if series else []


def _has_ended(rows: list[Row]) -> bool:
    return any(row["ladder_end"] not in ("", "budget") for row in last_attempt(rows))


def _continued(task: Task, run: Run, latest: dict[str, Run]) -> Task:
    now, rows = task.identity["env"]["timestamp_unix_ms"], _rows(run, task)
    identity: Row = {**with_run(task.identity, (run.id, run.started)), "resumed_unix_ms": now}
    if rows and latest[rows[0]["function"]] is not run:  # a later run knows better
        identity["attempt"], rows = last_attempt(rows)[0]["attempt"] + 1, []
    return Task(task.benchmark, identity, rows)
