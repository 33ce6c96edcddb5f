"""Time repeated calls, in batches long enough for the clock."""

from __future__ import annotations

from time import perf_counter_ns
from typing import Callable, NamedTuple

from ..clocks import Timing
from .cpu_speed import CpuSpeedMonitor

_MAX_BATCHES = 25  # a core takes a few milliseconds to reach its full speed
_MIN_SOLE_BATCH_NANOS = 100_000  # one interrupt can be most of a shorter batch


class Batches(NamedTuple):
    repeats: int  # in each
    timings: list[Timing]


class BatchLimits(NamedTuple):
    target_nanos: float  # of one batch
    max_repeats: int
    time_budget_nanos: float
    cpu_wait_nanos: float  # beyond the budget, until a batch has had the core at full speed


def time_batches(
    time_batch: Callable[[int], Timing], limits: BatchLimits, speed: CpuSpeedMonitor
) -> Batches:
    """Find how many repeats fill a batch, and time such batches until the budget is spent."""
    target_nanos, max_repeats, time_budget, cpu_wait = limits
    deadline = perf_counter_ns() + time_budget
    repeats, has_full_speed_batch, is_full = 1, False, speed.check_speed()
    timings: list[Timing] = []
    while len(timings) < _MAX_BATCHES:
        if cpu_wait > 0 and not (is_full or has_full_speed_batch):
            wait_start = perf_counter_ns()
            is_full = speed.wait_for_full_speed(wait_start + cpu_wait)
            waited = perf_counter_ns() - wait_start
            deadline, cpu_wait = deadline + waited, cpu_wait - waited
        loop_nanos, timing = speed.latest_nanos, time_batch(repeats)
        deadline += timing.waited
        was_full, is_full = is_full, speed.check_speed()
        if timing.net < target_nanos / 2 and repeats < max_repeats:
            repeats = min(max_repeats, int(repeats * min(100, target_nanos / max(timing.net, 1))))
            timings, has_full_speed_batch = [], False
            continue
        timings.append(timing._replace(loop_nanos=min(loop_nanos, speed.latest_nanos)))
        has_full_speed_batch |= was_full and is_full
        is_late = perf_counter_ns() > deadline + (0 if has_full_speed_batch else max(0, cpu_wait))
        if is_late and (len(timings) > 1 or timing.net > _MIN_SOLE_BATCH_NANOS):
            break
    return Batches(repeats, timings)
