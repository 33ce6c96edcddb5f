"""Time a Python target at one size: the reference call, then repeats by the calibrated method."""

from __future__ import annotations

import sys
from contextlib import nullcontext, suppress
from itertools import chain, repeat
from time import perf_counter_ns, process_time_ns
from typing import Any, Callable, Iterable, Iterator

from ...system import CPU_TICK_NANOS, inside
from ..calling.runner import TargetRunner
from ..clocks import Timing, sum_timings, time_calls
from ..protocol.errors import HarnessError
from ..protocol.messages import Request, Response
from .batches import Batches, BatchLimits, time_batches
from .calls import Clock, time_call_loop, time_whole_call
from .cpu_speed import CpuSpeedMonitor

_FRESH_BATCH_FLOORS = 50  # the length of a batch of fresh inputs, in signal floors
_MAX_BATCH_PREP_NANOS = 20_000_000  # for the inputs of one batch
_MAX_REPEAT_NANOS = 100_000_000  # a longer batch averages out noise by itself
_REPEAT_SHARE_OF_PREP = 1 / 16
_MIN_TICKS = 16  # of a coarse CPU clock in a batch, which is then clear of the signal floor
_SCOUT_WARM_UP_DIVISOR = 16  # a scout is this far above the sizes that are known to be quick


def measure_time(runner: TargetRunner, request: Request, floor: Timing) -> Response:
    if request["traced"]:
        from ..profiling.tracing import summarise_lines, trace_calls
    timer = _RowTimer(runner, request, floor, trace_calls if request["traced"] else time_calls)
    response, (repeats, timings) = timer.measure()
    if runner.config["metric"] == "cpu" and inside.has_unseen_helpers():
        raise HarnessError(
            "on this system, 'metric: cpu' can't see processes that are left running"
        )
    best = min(timings, key=lambda timing: timing.net)
    return {
        **response,
        "floor": floor[:2],
        "inner_repeats": repeats,
        "best_loop_nanos": timer.speed.best_nanos,
        "was_slowed": not timer.speed.is_full_speed(best.loop_nanos),
        "pace_nanos": best.loop_nanos,
        "kernel_nanos": best.kernel // repeats,
        "timings": [timing[:3] for timing in timings],
        "lines": summarise_lines(timings, repeats) if request["traced"] else [],
    }


class _RowTimer:
    def __init__(self, runner: TargetRunner, request: Request, floor: Timing, clock: Clock) -> None:
        self._runner, self._request, self._clock = runner, request, clock
        self._size, self._calibration = request["size"], request["calibration"]
        self.speed = CpuSpeedMonitor(request["best_loop_nanos"])
        self._is_cpu = runner.config["metric"] == "cpu"
        self._max_batch_nanos = runner.config["max_seconds_per_call"] * 1e9 / 4
        self._floor_nanos = floor.cpu if self._is_cpu else floor.wall
        self._calls_per_input = 1

    def measure(self) -> tuple[Response, Batches]:
        runner, request, method = self._runner, self._request, self._calibration["method"]
        self.speed.try_two_cores()
        resident_kb = inside.memory().anonymous
        if request["warm_up"] or not runner.is_warm:  # which has no timeout
            divisor = _SCOUT_WARM_UP_DIVISOR if request["timeout_nanos"] else 1
            runner.warm_up_below(self._size // divisor)
        with runner.prepare_input(self._size) as argument:
            response, first = self._time_reference_call(argument, resident_kb)
            self._set_batch_length()
            response["inputs"] = "fresh" if method == "single" else method
            if method == "amortised":
                with suppress(Exception):  # a structure with under n/2 items ran out
                    first = self._time_run(argument, first)
            if self._is_enough(first):
                return response, Batches(self._calls_per_input, [first])
            if method == "reuse" or not runner.has_input_state:
                # The reference call has succeeded, so an error here is the shortcut's fault.
                is_optional = runner.has_input_state and runner.config["inputs"] == "auto"
                with suppress(Exception) if is_optional else nullcontext():
                    return response, self._repeat_on_input(argument, first)
                response.update({"inputs": "fresh", "calibration": {"method": "fresh"}})
        del argument  # so that the next input can have its memory
        return response, self._repeat_with_prep(first)

    def _set_batch_length(self) -> None:
        """After the reference call, which shows how coarse the CPU clock is for this target."""
        self._tick_nanos = _MIN_TICKS * inside.get_cpu_tick_nanos() if self._is_cpu else 0
        target_nanos = max(self._runner.config["target_inner_nanos"], self._tick_nanos)
        self._target_nanos = min(target_nanos, self._max_batch_nanos)

    def _time_reference_call(self, argument: Any, resident_kb: int) -> tuple[Response, Timing]:
        runner, request = self._runner, self._request
        kept: list[Any] = []
        if not self.speed.try_two_cores() and request["cpu_wait_nanos"]:
            self.speed.wait_for_full_speed(perf_counter_ns() + request["cpu_wait_nanos"] / 2)
        loop_nanos = self.speed.latest_nanos
        with runner.enter_call_phase(self._size, request["timeout_nanos"]):  # noqa: SIM117
            with nullcontext() if runner.is_warm else runner.exempt_imports():
                timing = time_whole_call(runner, argument, self._clock, kept)
        self.speed.check_speed()
        memory = inside.memory()
        response: Response = {
            **runner.describe_result(kept[0], argument, request),
            "peak_rss_kb": memory.peak,
            "footprint_kb": max(0, memory.anonymous + memory.peak - memory.resident - resident_kb),
        }
        timing = sum_timings([timing, time_calls(list.clear, [kept])])
        return response, timing._replace(loop_nanos=min(loop_nanos, self.speed.latest_nanos))

    def _is_enough(self, first: Timing) -> bool:
        """A long call needs no repeat, unless the machine rather than the target made it long."""
        request = self._request
        if self._calibration["method"] == "single" or request["timeout_nanos"]:
            return True
        if self._calibration["method"] == "amortised":
            return first.net + self._runner.prep_nanos > _MAX_BATCH_PREP_NANOS
        is_long = first.net >= max(self._target_nanos, request["long_call_nanos"])
        was_slowed = request["cpu_wait_nanos"] and not self.speed.is_full_speed(first.loop_nanos)
        return is_long and self._runner.is_warm and not (was_slowed or first.is_mostly_kernel)

    def _repeat_on_input(self, argument: Any, first: Timing) -> Batches:
        """More batches on an input that was slow to build cost little beside it."""
        return self._time_repeats(
            lambda count: self._time_loop(repeat(argument, count)),
            first,
            self._target_nanos,
            useful_nanos=self._runner.prep_nanos * _REPEAT_SHARE_OF_PREP,
        )

    def _repeat_with_prep(self, first: Timing) -> Batches:
        target_nanos = min(self._target_nanos, _FRESH_BATCH_FLOORS * self._floor_nanos)
        max_inputs = max(1, _MAX_BATCH_PREP_NANOS // (self._runner.prep_nanos + 1))
        input_count, timings = self._time_repeats(
            self._time_fresh_inputs, first, max(target_nanos, self._tick_nanos), max_inputs
        )
        return Batches(input_count * self._calls_per_input, timings)

    def _time_repeats(
        self,
        time_batch: Callable[[int], Timing],
        first: Timing,
        target_nanos: float,
        max_repeats: int = sys.maxsize,
        useful_nanos: float = 0,
    ) -> Batches:
        runner, request = self._runner, self._request
        useful_nanos = min(max(useful_nanos, 3 * target_nanos), _MAX_REPEAT_NANOS)
        time_budget = max(request["time_budget_nanos"], useful_nanos) - first.net * runner.is_warm
        cpu_wait = request["cpu_wait_nanos"] and request["cpu_wait_nanos"] / 2 + first.net
        limits = BatchLimits(target_nanos, max_repeats, time_budget, cpu_wait)
        repeats, timings = time_batches(time_batch, limits, self.speed)
        while self._needs_more_ticks(timings) and 2 * repeats <= max_repeats:
            repeats, timings = 2 * repeats, [time_batch(2 * repeats)]
        return Batches(repeats, [first, *timings] if repeats == 1 and runner.is_warm else timings)

    def _needs_more_ticks(self, timings: list[Timing]) -> bool:
        """Batches are sized by the wall clock, so one may have too few ticks of a coarse clock."""
        shortest = min(timings, key=lambda timing: timing.cpu)
        return (
            3 * shortest.cpu < 2 * self._tick_nanos and shortest.net < 1.5 * self._max_batch_nanos
        )

    def _time_loop(self, arguments: Iterable[Any]) -> Timing:
        with self._runner.enter_call_phase(self._size):
            return time_call_loop(self._runner, arguments, self._clock)

    def _time_fresh_inputs(self, input_count: int) -> Timing:
        timings = []
        for _ in range(input_count):
            with self._runner.prepare_input(self._size) as argument:
                timings.append(self._time_loop(repeat(argument, self._calls_per_input)))
            del argument  # so that the next input can have its memory
        return sum_timings(timings)

    def _time_run(self, argument: Any, first: Timing) -> Timing:
        """Of the first call and further ones on its input, so that rare costly calls count."""
        chunk_sizes = [1]
        rest = self._time_loop(chain.from_iterable(self._iterate_chunks(argument, chunk_sizes)))
        count, run = sum(chunk_sizes), sum_timings([first, rest])
        # With no resize to pay for, the page faults of the first calls are only the heap's warm-up.
        if run.is_mostly_kernel and 4 * count <= self._size and not self._calibration["may_resize"]:
            run = self._time_loop(repeat(argument, count))
        self._calls_per_input = count
        return run._replace(loop_nanos=first.loop_nanos)

    def _iterate_chunks(self, argument: Any, chunk_sizes: list[int]) -> Iterator[Iterable[Any]]:
        """Up to n/2 calls, which keeps the size near n, for as long as the input took to build.

        A quarter of that time will do where no resize has to be paid for.
        """
        max_calls = self._size // 2
        nanos = self._runner.prep_nanos / (1 if self._calibration["may_resize"] else 4)
        nanos = min(max(nanos, self._request["time_budget_nanos"]), self._max_batch_nanos)
        deadline = process_time_ns() + nanos + CPU_TICK_NANOS
        while (count := sum(chunk_sizes)) < max_calls and process_time_ns() < deadline:
            chunk_sizes.append(min(count, max_calls - count))
            yield repeat(argument, chunk_sizes[-1])
