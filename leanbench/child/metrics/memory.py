"""The peak memory that a call adds to what its input holds."""

from __future__ import annotations

import sys
import tracemalloc
from contextlib import contextmanager
from typing import Any, Callable, Iterator

from ...system import inside

# Tracing keeps up to about four bytes of its own for each one traced. Resident growth beyond
# that and this allowance is memory that tracemalloc can't see.
_TRACING_OVERHEAD = 5
_UNTRACED_ALLOWANCE_BYTES = 512 * 1024


@contextmanager
def trace_allocations() -> Iterator[None]:
    """Enter before the prep: resizing an untraced block would count as allocating all of it."""
    was_tracing = tracemalloc.is_tracing()
    tracemalloc.start()
    try:
        yield
    finally:
        if not was_tracing:
            tracemalloc.stop()


@contextmanager
def watch_peak() -> Iterator[Callable[[], int]]:
    """Gives the traced peak above the current level."""
    if sys.version_info >= (3, 9):
        tracemalloc.reset_peak()
    current, peak = tracemalloc.get_traced_memory()
    padding = bytes(peak - current)  # without reset_peak, this raises the level to the peak
    level = tracemalloc.get_traced_memory()[1]
    yield lambda: tracemalloc.get_traced_memory()[1] - level
    del padding


def measure_peak_bytes(action: Callable[[], Any]) -> int:
    inside.reset_peak()
    before, table_bytes = inside.memory(), tracemalloc.get_tracemalloc_memory()
    with watch_peak() as get_peak:
        action()
        traced = get_peak()
    after = inside.memory()
    resident = 1024 * (after.peak - before.peak - (after.files - before.files))
    rehashed = abs(tracemalloc.get_tracemalloc_memory() - table_bytes)
    explained = _TRACING_OVERHEAD * traced + 2 * rehashed + _UNTRACED_ALLOWANCE_BYTES
    return resident if resident > explained else traced
