"""The benchmarks that a command's suite files and flags select."""

from argparse import Namespace
from typing import NamedTuple

from leanbench.cli.options import overrides, selection
from leanbench.errors import LeanbenchError
from leanbench.measure.redaction import get_stored_name
from leanbench.results.history import hash_of_names, short_hash
from leanbench.results.row import BLANK, Row
from leanbench.selection import Shard
from leanbench.suite.benchmark import Benchmark
from leanbench.suite.load import load_suite


class Chosen(NamedTuple):
    benchmark: Benchmark
    path: str
    place: Row  # blank but for the keys that say which part of which suite it is


def choose_benchmarks(options: Namespace, shard: Shard = Shard()) -> list[Chosen]:
    suites, problems, settings = {}, [], overrides(options)
    for path in options.files:
        try:
            suites[path] = load_suite(path, settings)
        except LeanbenchError as error:
            problems.append(str(error))
    owners: dict[str, str] = {}
    for path, (first, *_) in suites.items():
        if owners.setdefault(first.suite, path) != path:
            both = f"{owners[first.suite]} and {path} are both the suite '{first.suite}'"
            problems.append(f"{both}; give one a top-level 'name'")
    if problems:
        raise LeanbenchError("\n".join(problems))
    wanted = selection(options)
    wanted.check([(b.name, b.tags) for benchmarks in suites.values() for b in benchmarks])
    chosen = []
    for path, benchmarks in suites.items():
        kept = [
            _apply_fixed_flags(b, options) for b in benchmarks if wanted.matches(b.name, b.tags)
        ]
        place: Row = {
            **BLANK,
            "suite_hash": short_hash([_claim(benchmark) for benchmark in benchmarks]),
            "roster": hash_of_names(map(get_stored_name, benchmarks)),
            "selection": hash_of_names(map(get_stored_name, kept)),
            "shard": str(shard),
            "benchmark_count": len(kept),
        }
        indices = shard.indices(len(kept))
        chosen += [Chosen(kept[i], path, {**place, "benchmark_index": i}) for i in indices]
    if not chosen:
        raise LeanbenchError(f"shard {shard} is empty: there are more shards than benchmarks")
    return chosen


def _apply_fixed_flags(benchmark: Benchmark, options: Namespace) -> Benchmark:
    """As in lean-bench, these flags have no effect on a parametric benchmark."""
    if not benchmark.fixed:
        return benchmark
    settings = benchmark.settings
    if getattr(options, "ignore_expected_hash", False):
        settings = settings._replace(expected_hash="")
    if (seconds := getattr(options, "min_total_seconds", None)) is not None:
        if seconds >= (cap := settings.max_seconds_per_call):
            raise LeanbenchError(
                f"--min-total-seconds {seconds:g} must be less than"
                f" maxSecondsPerCall, which is {cap:g} for {benchmark.name}"
            )
        settings = settings._replace(target_inner_nanos=max(1, round(seconds * 1e9)))
    return benchmark._replace(settings=settings)


def _claim(one: Benchmark) -> object:
    """What the suite says of it, without the paths that differ from machine to machine."""
    formula = one.formula.text if one.formula else ""
    return one.name, one.target, one.prep, formula, one.args, one.ladder
