"""A task is one whole benchmark of a run: walk its ladder, and make each step a row."""

import json
import math
import os
import time
from collections.abc import Callable
from contextlib import closing, nullcontext, suppress
from operator import itemgetter
from typing import NamedTuple, cast

from leanbench.ladder import Ladder
from leanbench.measure import host
from leanbench.measure.interpreter import Cancelled
from leanbench.measure.measurer import Measurer
from leanbench.measure.redaction import Redactor, get_stored_name
from leanbench.measure.sources import compute_fingerprint
from leanbench.results.history import source_of
from leanbench.results.row import BLANK, ENV, Env, Row, Step, storable
from leanbench.results.runs import last_attempt
from leanbench.suite.benchmark import Benchmark, Function
lazy from leanbench.measure.live import LiveMeasurer

_LEAST_OVERTIME_SECONDS = 0.25  # enough to start an interpreter, however small the share
_host = itemgetter("hostname", "arch", "cpu_model", "interpreter", "leanbench_version")


class Task(NamedTuple):
    benchmark: Benchmark
    identity: Row  # blank, but for the keys that the run decides and its part of `env`
    rows: list[Row]  # so far, of every attempt

    def blank_row(self, on_any_host: bool = False) -> Row:
        """What this task's next rows share: measured here, or wherever the earlier ones were."""
        benchmark, ladder = self.benchmark, self.benchmark.ladder
        settings, run = host.resolve_settings(benchmark.settings), self.identity["env"]
        env = ENV if on_any_host else host.describe_host(benchmark)
        sizes = ladder if isinstance(ladder, str) else ",".join(map(str, ladder))
        redact = Redactor(benchmark).redact_declaration
        row: Row = {
            **self.identity,
            "suite": storable(benchmark.suite),
            "function": get_stored_name(benchmark),
            "kind": "fixed" if benchmark.fixed else "parametric",
            "target": redact(benchmark.target),
            "prep": redact(benchmark.prep),
            "args": redact(json.dumps(benchmark.args, ensure_ascii=False)),
            "source": redact(self.identity["source"]),
            "rerun": redact(self.identity["rerun"]),
            "vary": ",".join(benchmark.vary),
            "known_failure": redact(benchmark.known_failure),
            "tags": ",".join(benchmark.tags),
            "cache_mode": settings.cache_mode,
            "metric": settings.metric,
            "complexity": benchmark.formula.text if benchmark.formula else "",
            "config": settings._asdict() | {"ladder": sizes},
            "env": cast(Env, {**env, **{key: value for key, value in run.items() if value}}),
        }
        if earlier := last_attempt(self.rows):
            # A row that was skipped on a cluster has no host. LEAN_BENCH_HOST can empty hostname.
            measured_on = next((r["env"] for r in earlier if r["env"].get("os")), row["env"])
            if on_any_host:
                row["env"] = {**ENV, **measured_on}
            same_host = _host({**ENV, **measured_on}) == _host(row["env"])
            same = same_host and earlier[0]["fingerprint"] == row["fingerprint"]
            row["attempt"] = earlier[0]["attempt"] + (not same)
        return row

    def ladder(self, blank: Row) -> Ladder:
        rows = [row for row in self.rows if row["attempt"] == blank["attempt"]]
        return Ladder(self.benchmark, self.identity["run_id"], rows)

    def overtime(self, seconds: float) -> float:
        """How long a row that has begun may outlast a share: too little to starve later tasks."""
        cap = self.benchmark.settings.max_seconds_per_call
        return min(cap, max(seconds / 2, _LEAST_OVERTIME_SECONDS))

    def row_at(self, step: Step, blank: Row) -> Row:
        return {
            **blank,
            "param": step.size,
            "trial_index": step.trial,
            "part_of_verdict": step.role == "sweep",
            "role": step.role,
            "log_complexity": self.benchmark.log_complexity(step.size),
        }


def new_run() -> tuple[str, int]:
    """An id, and the time in milliseconds."""
    started = time.time_ns() // 10**6
    return f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{os.urandom(3).hex()}", started


def new_task(benchmark: Benchmark, run: tuple[str, int], place: Row = BLANK) -> Task:
    """`place` is blank but for the benchmark's place in the run, and how to run it again."""
    identity = with_run(place, run)
    identity["env"]["git_commit"] = host.get_git_commit(benchmark.folder)
    identity["env"]["git_dirty"] = host.is_git_dirty(benchmark.folder)
    return Task(benchmark, {**identity, "fingerprint": compute_fingerprint(benchmark)}, [])


def source_of_function(benchmark: Benchmark, near: str) -> str:
    """For a benchmark without a suite file: its target and prep."""
    assert isinstance(benchmark.program, Function)
    return " ".join(
        f"{source_of(code.file, near)}:{code.attribute}" if code.file else code.text
        for code in benchmark.program.codes.values()
    )


def with_run(row: Row, run: tuple[str, int]) -> Row:
    run_id, started = run
    iso = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(started / 1000))
    env: Env = {**row["env"], "timestamp_iso": iso, "timestamp_unix_ms": started}
    return {**row, "run_id": run_id, "env": env}


def run_task(
    task: Task,
    seconds: float = math.inf,
    pinned: bool = False,
    keep: Callable[[Row], object] = bool,
    stopped: Callable[[], bool] = bool,
    own_measurer: Measurer | LiveMeasurer | None = None,
) -> list[Row]:
    """Measure until the ladder ends or the time is up, and return the new rows."""
    blank, rows = task.blank_row(), []
    ladder = task.ladder(blank)
    deadline = time.monotonic() + seconds
    cutoff = deadline + task.overtime(seconds)

    def abandon() -> bool:
        return stopped() or time.monotonic() > cutoff

    with (
        suppress(Cancelled),
        host.reserve_core(abandon) if pinned else nullcontext() as core,
        closing(own_measurer or Measurer(task.benchmark, core, abandon)) as measurer,
    ):
        while ladder.step and not stopped() and time.monotonic() < deadline:
            row = measurer.measure(ladder.step, task.row_at(ladder.step, blank))
            ladder.record(row)
            row["ladder_end"] = ladder.end
            keep(row)
            rows.append(row)
    return rows
