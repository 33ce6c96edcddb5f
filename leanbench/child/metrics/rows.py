"""Count what one reference call costs: bytes, instructions or the benchmark's own count."""

from __future__ import annotations

import os
import sys
from contextlib import nullcontext
from typing import Any, Callable

from ...system import callgrind, inside
from ..calling.runner import TargetRunner
from ..clocks import time_calls
from ..protocol.errors import HarnessError
from ..protocol.messages import Request, Response
from .counters import build_counter_error, load_counter
from .memory import measure_peak_bytes, trace_allocations, watch_peak

_MAX_IDLE_CPU_NANOS = 200_000  # of a process that only waits
_fork_count = 0


def _count_fork() -> None:
    global _fork_count
    _fork_count += 1


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_parent=_count_fork)


class CostCounter:
    def __init__(self, runner: TargetRunner) -> None:
        self._runner, self._metric = runner, runner.config["metric"]
        self._counter = load_counter(runner.setup) if self._metric == "count" else None

    def measure(self, request: Request) -> Response:
        runner, size = self._runner, request["size"]
        resident_kb = inside.memory().anonymous
        runner.warm_up_below(size)
        if runner.setup["fixed"] and runner.config["warmup"]:
            runner.warm_up(size)
        with trace_allocations() if self._metric == "memory" else nullcontext():  # noqa: SIM117
            with runner.prepare_input(size) as argument:
                if request["traced"]:
                    return self._trace_call(argument, size)
                footprint_kb = max(0, inside.memory().anonymous - resident_kb)
                return {**self._count_call(argument, request), "footprint_kb": footprint_kb}

    def _count_call(self, argument: Any, request: Request) -> Response:
        runner, results, counts = self._runner, [None], []

        def call_repeatedly() -> None:
            for _ in range(request["call_count"]):
                results[0] = runner.call(argument)

        if self._metric == "instructions":
            callgrind.start(runner.setup["temporary_directory"])
        # The first count also pays for the harness's initialisation.
        overhead = 0 if self._counter else [self._count_action(bool) for _ in range(2)][-1]
        helpers_cpu, fork_count = inside.helpers_cpu(), _fork_count

        def count_whole_call(_: None) -> None:
            with runner.evaluator.finder.track_new_objects(argument):
                counts.append(
                    (self._count_action(call_repeatedly) - overhead) // request["call_count"]
                )
                if pending := runner.find_pending(results[0], runner.evaluator.may_detect_endless):
                    counts.append(
                        self._count_action(lambda: runner.finish_all(pending, results[0]))
                        - overhead
                    )

        with runner.enter_call_phase(request["size"]):
            timing = time_calls(count_whole_call, [None])
        if sum(counts) < 0 and self._counter:
            raise build_counter_error("the counter went down; it must return a running total")
        self._check_other_processes(helpers_cpu, has_forked=_fork_count > fork_count)
        return {
            **runner.describe_result(results[0], argument, request),
            "count": sum(counts),
            "inputs": "fresh",
            "inner_repeats": 1,
            "timings": [timing[:3]],
        }

    def _count_action(self, action: Callable[[], Any]) -> int:
        if self._counter:
            with self._counter() as get_total:
                before = get_total()
                action()
                return get_total() - before
        if self._metric == "memory":
            return measure_peak_bytes(action)
        return callgrind.count(action, self._runner.setup["temporary_directory"])

    def _check_other_processes(self, helpers_cpu: int, has_forked: bool) -> None:
        """Another program can't make the counted calls, but a Python worker process can."""
        has_run = inside.helpers_cpu() > helpers_cpu + _MAX_IDLE_CPU_NANOS
        if not (has_run or inside.has_unseen_helpers()):
            return
        # multiprocessing and loky load such a module when they start their first worker.
        if not self._counter or has_forked or any(".popen_" in name for name in list(sys.modules)):
            raise HarnessError(
                f"'metric: {self._metric}' can't see the work that the target does in other "
                "processes; measure it as a 'command'"
            )

    def _trace_call(self, argument: Any, size: int) -> Response:
        """A line's cost is how far it moves the total: the count, or the memory peak."""
        from ..profiling.tracing import summarise_lines, trace_calls

        with (self._counter or watch_peak)() as get_total, self._runner.enter_call_phase(size):
            before = get_total()
            call = self._runner.run_to_completion
            timing = trace_calls(call, [argument], get_total, into_libraries=not self._counter)
            count = get_total() - before
        lines = summarise_lines([timing], 1)
        return {"count": count, "inner_repeats": 1, "timings": [timing[:3]], "lines": lines}
