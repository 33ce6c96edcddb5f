"""Choose the results to replay from some files."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from leanbench.errors import LeanbenchError, did_you_mean
from leanbench.results import history
from leanbench.results.lines import Warn
from leanbench.results.reader import ResultsFile, Run, Series
from leanbench.results.row import Row
from leanbench.selection import Selection


class Stored(NamedTuple):
    """One benchmark of one run, whose rows may have been split over files."""

    run: Run
    parts: list[Series]
    resumed: int = 0  # when the run was last resumed

    @property
    def name(self) -> str:
        return self.parts[0].name

    def rows(self) -> list[Row]:
        return [row for part in self.parts for row in part.rows()]


class Replay(NamedTuple):
    benchmarks: list[Stored]
    gaps: list[str]  # what their runs should have reached and didn't


def replay(
    paths: Iterable[str],
    warn: Warn,
    run_id: str = "",
    all_runs: bool = False,
    selection: Selection = Selection(),
) -> Replay:
    files = [ResultsFile(path, warn) for path in paths]
    runs = everything = [run for file in files for run in file.runs]
    if run_id and not (runs := [run for run in runs if run.id == run_id]):
        near = did_you_mean(run_id, [run.id for run in everything[-1000:]])
        raise LeanbenchError(f"no run '{run_id}'{near or f'; the latest is {everything[-1].id}'}")
    if run_id or all_runs:
        found = _stored(runs)
    else:
        suites = [history.in_force(one) for file in files for one in history.by_suite(file.runs)]
        latest = {(run.key, name) for one in suites for name, run in history.newest(one).items()}
        used, current = {key for key, _ in latest}, {run.key for one in suites for run in one}
        found = _stored([run for run in runs if run.key in used])
        found = [stored for stored in found if (stored.run.key, stored.name) in latest]
        if earlier := len({run.key for run in runs} - used):
            warn(
                f"{earlier} earlier run{'s' * (earlier > 1)} left out; see --all-runs and --run ID"
            )
        runs = [run for run in runs if run.key in current]
    selection.check([(stored.name, stored.parts[0].tags) for stored in found])
    return Replay(
        [stored for stored in found if selection.matches(stored.name, stored.parts[0].tags)],
        [gap for one in history.by_suite(runs) for gap in history.gaps_in(one)],
    )


def _stored(runs: list[Run]) -> list[Stored]:
    """In the order of their suites, however they were measured. Shards belong together."""
    groups: dict[object, dict[object, Stored]] = defaultdict(dict)
    resumed: dict[object, int] = defaultdict(int)
    for run in runs:
        group = groups[run.suite, run.source, run.id if run.shard.total == 1 else run.shard.total]
        for name, series in run.series.items():
            group.setdefault((run.id, name), Stored(run, [])).parts.append(series)
            resumed[run.key] = max(resumed[run.key], series.resumed)
    return [
        stored._replace(resumed=resumed[stored.run.key])
        for group in groups.values()
        for stored in sorted(group.values(), key=lambda one: (one.parts[0].index, one.name))
    ]


def last_attempt(rows: list[Row]) -> list[Row]:
    """Rows from before a restart measured other code or another host, and never mix with these."""
    attempt = max((row["attempt"] for row in rows), default=0)
    return [row for row in rows if row["attempt"] == attempt]
