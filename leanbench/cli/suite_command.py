import os
from argparse import Namespace
from contextlib import closing

from leanbench.cli import terminal
from leanbench.cli.measuring import measure_and_report, setting_flags
from leanbench.cli.suites import Chosen, choose_benchmarks
from leanbench.errors import LeanbenchError
from leanbench.results.history import source_of
from leanbench.results.reader import ResultsFile
from leanbench.schedule.resuming import resume
from leanbench.schedule.scheduler import LocalPool, Pool
from leanbench.schedule.task import Task, new_run, new_task
from leanbench.selection import Shard
from leanbench.system import console


def main(options: Namespace) -> int:
    shard, run, earlier = Shard.parse(options.shard), new_run(), None
    # Shards are written all over the place, and gathered later.
    near = "." if shard.total > 1 else os.path.dirname(os.path.abspath(options.output))
    sources = {path: source_of(path, near) for path in options.files}
    tasks = [
        _task(one, run, sources[one.path], options) for one in choose_benchmarks(options, shard)
    ]
    if options.resume:
        if os.path.isfile(options.output):
            earlier = ResultsFile(options.output, terminal.warn, may_be_empty=True)
        tasks = resume(tasks, earlier.runs if earlier else [], terminal.note)
    with closing(_pool(options)) as pool:
        return measure_and_report(tasks, pool, options, options.total_seconds, earlier)


def _task(one: Chosen, run: tuple[str, int], source: str, options: Namespace) -> Task:
    words = ["suite", one.path, f"--only={one.benchmark.name}", *setting_flags(options)]
    if options.ignore_expected_hash:
        words.append("--ignore-expected-hash")
    if options.min_total_seconds is not None:
        words.append(f"--min-total-seconds={options.min_total_seconds}")
    rerun = console.join(["leanbench", *words])
    return new_task(one.benchmark, run, {**one.place, "source": source, "rerun": rerun})


def _pool(options: Namespace) -> Pool:
    if not options.cluster:
        return LocalPool(options.jobs)
    if options.jobs > 1:
        raise LeanbenchError("--jobs is for this machine; with --cluster, start more workers")
    from leanbench.schedule.cluster import ClusterPool  # which refuses without its extra

    return ClusterPool(options.cluster, terminal.note)
