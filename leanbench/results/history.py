"""What a suite's runs add up to: each benchmark's newest result, and what is missing.

A run of the whole suite replaces all before it. Any other updates only what it covers.
"""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from leanbench.results.reader import Run
from leanbench.results.row import storable
from leanbench.selection import Shard


def short_hash(value: object) -> str:
    return "0x" + hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def hash_of_names(names: Iterable[str]) -> str:
    return short_hash(sorted(set(names)))


def source_of(path: str, near: str) -> str:
    """A file's path from the root of the repository that a folder is in, or else from that folder.

    So it is the same from any working folder, and in any checkout.
    """
    home = folder = os.path.realpath(near)
    while not os.path.exists(os.path.join(folder, ".git")):
        folder, below = os.path.dirname(folder), folder
        if folder == below:
            folder = home
            break
    path = os.path.realpath(path)
    with suppress(ValueError):  # it is on another drive
        path = os.path.relpath(path, folder)
    return storable(path.replace(os.sep, "/"))


def by_suite(runs: Iterable[Run]) -> list[list[Run]]:
    """Oldest first. A run that names no source belongs with the first of its name that does."""
    ordered = sorted(runs, key=lambda run: run.started)
    first = {run.suite: run.source for run in reversed(ordered) if run.source}
    suites = defaultdict(list)
    for run in ordered:
        suites[run.suite, run.source or first.get(run.suite, "")].append(run)
    return list(suites.values())


def in_force(history: list[Run]) -> list[Run]:
    """Those from the latest run of the whole suite on; if it is a shard, from its fellows on."""
    whole = [run for run in history if _is_whole(run)]
    fellows = {run.shard: run for run in whole if run.shard.total == whole[-1].shard.total}
    first = min(map(history.index, fellows.values()), default=0)
    # What a run measured on being resumed is newer than the runs that came between.
    begun = history[first].started if history else 0
    resumed = [run for run in history[:first] if max(map(run.measured_at, run.series)) > begun]
    return resumed + history[first:]


def newest(runs: list[Run]) -> dict[str, Run]:
    """The run that measured each benchmark last."""
    found: dict[str, Run] = {}
    for run in runs:
        for name in run.series:
            if name not in found or found[name].measured_at(name) <= run.measured_at(name):
                found[name] = run
    return found


def gaps_in(runs: list[Run]) -> Iterator[str]:
    """Of one suite's runs. One that is split over files is there several times."""
    found = [gap for batch in _batches(runs) for gap in _gaps_of_batch(batch, runs)]
    if not found and any(map(_is_whole, runs)) and not _is_whole(runs[-1]):
        whole = [run for run in runs if _is_whole(run)][-1]
        if runs[-1].roster not in ("", whole.roster, hash_of_names(newest(runs))):
            found.append("it has gained or lost benchmarks since it was last run whole")
    yield from (f"suite {runs[-1].suite}: {gap}" for gap in dict.fromkeys(found))


def unreached(reached: int, expected: int) -> Iterator[str]:
    if reached < expected:
        yield f"{expected - reached} of {expected} benchmarks have no rows"


def _is_whole(run: Run) -> bool:
    return bool(run.roster) and run.selection == run.roster


def _batches(runs: list[Run]) -> Iterator[list[Run]]:
    """For each selection, the latest run, or the latest of each shard."""
    totals = {run.selection: run.shard.total for run in runs}
    for selection, total in totals.items():
        alike = (run for run in runs if (run.selection, run.shard.total) == (selection, total))
        yield list({run.shard: run for run in alike}.values())


def _gaps_of_batch(batch: list[Run], runs: list[Run]) -> Iterator[str]:
    if len({run.suite_hash for run in batch}) > 1:
        yield "its shards are of different versions of the suite"
    if len({run.commit for run in batch if run.commit}) > 1:
        yield "its shards were measured at different git commits"
    selection, total = batch[0].selection, batch[0].shard.total
    since = runs[min(map(runs.index, batch)) :]
    if hash_of_names(name for run in since for name in run.series) == selection:
        return  # later runs have made up for whatever these lack
    present = {run.shard.number for run in batch}
    absent = (n for n in range(1, min(total, batch[-1].count) + 1) if n not in present)
    if shards := ", ".join(str(Shard(number, total)) for number in islice(absent, 50)):
        others = any(run.shard.total == total and run.selection != selection for run in runs)
        yield f"shard {shards} is missing" + ", or is of another selection or version" * others
    for run in batch:
        reached = {name for part in runs if part.id == run.id for name in part.series}
        yield from unreached(len(reached), len(run.shard.indices(run.count)))
