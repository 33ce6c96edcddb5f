"""Where a call spends most time, at next to no cost: a hint at the cause, before any trace."""

from __future__ import annotations

import re
import sys
import threading
from collections import Counter
from contextlib import contextmanager
from time import perf_counter_ns
from typing import Iterator

_INTERVAL_SECONDS = 0.0005


@contextmanager
def sample_lines(nanos: Counter[str]) -> Iterator[None]:
    """Add up time by "file:line". Compiled code's go to the line that calls it."""
    caller, done = threading.get_ident(), threading.Event()

    def run_sampler() -> None:
        previous = perf_counter_ns()
        while not done.wait(_INTERVAL_SECONDS):
            frame, now = sys._current_frames()[caller], perf_counter_ns()
            if frame.f_code.co_filename == re.__file__:  # all patterns go through its few lines
                frame = frame.f_back or frame
            nanos[f"{frame.f_code.co_filename}:{frame.f_lineno}"] += now - previous
            previous = now

    sampler, interval = threading.Thread(target=run_sampler, daemon=True), sys.getswitchinterval()
    sys.setswitchinterval(_INTERVAL_SECONDS)
    sampler.start()
    try:
        yield
    finally:
        done.set()
        sampler.join()
        sys.setswitchinterval(interval)
