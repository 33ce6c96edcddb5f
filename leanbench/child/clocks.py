"""Wall time, CPU time and time in the run queue, read together."""

from __future__ import annotations

import sys
from time import get_clock_info, perf_counter_ns, process_time_ns
from typing import Any, Callable, Iterable, NamedTuple, Sequence

from ..system import CPU_TICK_NANOS, inside
from ..system.inside import helpers_cpu, queued_nanos


class Timing(NamedTuple):
    """In nanoseconds."""

    wall: int
    cpu: int
    waited: int = 0  # runnable, while another process had the CPU
    kernel: int = 0  # the part of `cpu` in kernel mode
    traces: tuple[Any, ...] = ()  # hits and cost by line, if the calls were traced
    loop_nanos: int = 0  # the faster of the reference loops before and after it

    @property
    def net(self) -> int:
        """The wall time that it would have taken on an idle machine."""
        return self.wall - self.waited

    @property
    def busy(self) -> int:
        """CPU time, allowing for a clock that advances in ticks."""
        return max(self.cpu, min(self.net, self.cpu + CPU_TICK_NANOS))

    @property
    def is_mostly_kernel(self) -> bool:
        """As when a virtual machine gets fresh pages from its host."""
        return 2 * self.kernel > self.net

    def subtract(self, nanos: int) -> Timing:
        """Leave out work of the harness's that ran inside the timer."""
        return self._replace(wall=max(self.waited, self.wall - nanos), cpu=max(0, self.cpu - nanos))


def build_timing(wall: int, cpu: int, queued: int, kernel: int = 0) -> Timing:
    """Time queued behind the target's own threads and processes is still the target's."""
    return Timing(wall, cpu, max(0, min(queued, wall - cpu)), kernel)


def sum_timings(timings: Sequence[Timing]) -> Timing:
    walls, cpus, waits, kernels, traces, _ = zip(*timings)
    return Timing(sum(walls), sum(cpus), sum(waits), sum(kernels), sum(traces, ()))


class Stopwatch:
    """The caller reads the wall clock innermost, so that it excludes reading the others."""

    def __init__(self) -> None:
        self._usage = inside.usage()
        self._queued, self._helpers, self._cpu = queued_nanos(), helpers_cpu(), process_time_ns()

    def stop(self, wall: int) -> Timing:
        cpu = process_time_ns() - self._cpu + max(0, helpers_cpu() - self._helpers)
        queued = queued_nanos() - self._queued if wall > cpu else 0
        usage = inside.usage()
        if queued and _may_have_called_server(slept=usage.sleeps > self._usage.sleeps):
            queued = 0
        return build_timing(wall, cpu, queued, usage.kernel_nanos - self._usage.kernel_nanos)


def _may_have_called_server(slept: bool) -> bool:
    """A server on this core takes the CPU to do the target's work, so that wait is not load."""
    return (slept and "_socket" in sys.modules) or inside.has_socket()


def time_calls(call: Callable[[Any], Any], arguments: Iterable[Any]) -> Timing:
    """Results are freed inside the timer, as they would be in the caller's own loop."""
    stopwatch = Stopwatch()
    start = perf_counter_ns()
    for argument in arguments:
        call(argument)
    wall = perf_counter_ns() - start
    return stopwatch.stop(wall)


def measure_signal_floor() -> Timing:
    """What timing no call costs on each clock, or its resolution if that is coarser."""
    empty = [time_calls(id, ()) for _ in range(15)]
    wall, cpu = (sorted(clock)[len(empty) // 2] for clock in zip(*(one[:2] for one in empty)))
    ticks = [round(get_clock_info(c).resolution * 1e9) for c in ("perf_counter", "process_time")]
    return Timing(max(wall, ticks[0]), max(cpu, ticks[1], CPU_TICK_NANOS))
