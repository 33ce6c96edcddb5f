"""Tell whether the core is at full speed, by timing a reference loop.

Another thread on the same physical core can halve the speed for tens of milliseconds. No clock
excludes that, so a row that enters the verdict waits for it to end.
"""

from __future__ import annotations

from itertools import islice, repeat
from time import perf_counter_ns

from ...system import inside

_MIN_SLOWDOWN = 1.3  # between an idle core's few percent of noise, and a shared core's 1.9


class CpuSpeedMonitor:
    def __init__(self, best_nanos: int) -> None:
        self.best_nanos = best_nanos  # the loop's shortest time in this benchmark so far, or 0
        self.latest_nanos = 0

    def check_speed(self) -> bool:
        """Whether it is full now."""
        nanos = self.latest_nanos = min(_time_reference_loop(), _time_reference_loop())
        self.best_nanos = min(self.best_nanos or nanos, nanos)
        return self.is_full_speed(nanos)

    def is_full_speed(self, loop_nanos: int) -> bool:
        return loop_nanos < _MIN_SLOWDOWN * self.best_nanos

    def try_two_cores(self) -> bool:
        """Without waiting. A first row tries both, to learn what full speed is."""
        is_known = bool(self.best_nanos)
        if is_known and self.check_speed():
            return True
        return any(self.check_speed() and is_known for _ in islice(inside.on_each_core(), 2))

    def wait_for_full_speed(self, deadline: float) -> bool:
        """On this core or any other that this process may use."""
        for _ in inside.on_each_core():
            is_full = self.check_speed() and self.check_speed()
            if is_full or perf_counter_ns() > deadline:
                break
        return is_full


def _time_reference_loop() -> int:
    start, total = perf_counter_ns(), 0
    for step in repeat(1, 200):
        total = (total + step) & 127
    return perf_counter_ns() - start
