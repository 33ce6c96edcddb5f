"""Each line's hits and cost in a call: the evidence for what makes the call grow."""

from __future__ import annotations

import os
import re
import sys
from collections import Counter, defaultdict
from time import perf_counter_ns
from typing import Any, Callable, Iterable, Sequence

from ...system.inside import queued_nanos
from ..calling import lazy_search
from ..clocks import Timing, time_calls
from ..module_origins import HARNESS_DIRECTORY, is_installed
from ..protocol.messages import MIN_LISTED_SHARE

_COMPILED_TARGET = ("", 0)  # the location of compiled code that the harness calls directly
_REGEX_FILE = re.__file__  # all patterns go through its few lines, so the caller's says more
_MIN_PREEMPTED_NANOS = 200_000  # under the scheduler's slice, so a preempted line takes longer
# A library calls a view once or twice, but the listener that does the counting for every event.
_MAX_CALLBACK_ENTRIES = 3


def trace_calls(
    call: Callable[[Any], Any],
    arguments: Iterable[Any],
    clock: Callable[[], int] = perf_counter_ns,
    into_libraries: bool = True,
) -> Timing:
    """`time_calls`, with a trace. A line's cost is how far `clock` moves while it runs.

    It is hit each time that it starts, or resumes after a call to Python code.
    """
    files: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(lambda: [0, 0]))
    running_frame, lines = None, files[HARNESS_DIRECTORY]
    current, queued, line_start = lines[0], queued_nanos(), 0
    target_directory: list[str] = []  # if the target is installed; otherwise its file
    callback_entries: Counter[Any] = Counter()

    def on_event(frame: Any, event: str, _: Any) -> Any:
        nonlocal current, line_start, queued, running_frame, lines
        if event == "call" and frame.f_code.co_filename == _REGEX_FILE:
            return None
        cost = clock() - line_start
        if cost > _MIN_PREEMPTED_NANOS and clock is perf_counter_ns:
            queued_before, queued = queued, queued_nanos()
            cost = max(0, cost - max(0, queued - queued_before))
        current[1] += cost
        if event == "return":  # what follows is the rest of the nearest traced caller's line
            frame = frame.f_back or frame
            while not (frame.f_trace or _is_harness(frame)) and frame.f_back:
                frame = frame.f_back
        if frame is not running_frame:
            running_frame, lines = frame, files[frame.f_code.co_filename]
        current = lines[frame.f_lineno or 0]
        current[0] += 1
        line_start = clock()
        return on_event

    def on_user_call(frame: Any, *_: Any) -> Any:
        """Entering is left to the caller's line, which is the one to blame for a counted call."""
        file, caller = frame.f_code.co_filename, frame.f_back
        if _is_harness(frame):
            return None
        if not target_directory:  # a project's directory may hold its virtual environment
            target_directory.append(os.path.dirname(file) + os.sep if is_installed(file) else file)
        if is_installed(file) and not file.startswith(target_directory[0]):
            return None
        if caller.f_trace or _is_harness(caller) or frame.f_trace:
            return on_event
        callback_entries[frame.f_code] += 1
        return on_event if callback_entries[frame.f_code] <= _MAX_CALLBACK_ENTRIES else None

    def run_traced(arguments: Iterable[Any]) -> None:
        nonlocal line_start
        previous_tracer, line_start = sys.gettrace(), clock()  # coverage.py's, or a debugger's
        sys.settrace(on_event if into_libraries else on_user_call)
        try:
            for argument in arguments:
                call(argument)
        finally:
            sys.settrace(previous_tracer)
        current[1] += clock() - line_start

    return time_calls(run_traced, [arguments])._replace(traces=(files,))


def summarise_lines(timings: Sequence[Timing], call_count: int) -> list[list[Any]]:
    """[file, line, source, hits, cost] for one call. Noise only adds, so minima are taken."""
    batches = list(map(_sum_by_line, timings))
    minima = {
        location: [
            min(values) / call_count
            for values in zip(*(batch[location] for batch in batches if location in batch))
        ]
        for location in batches[0]
    }
    min_hits, min_cost = (MIN_LISTED_SHARE * sum(values) for values in zip(*minima.values()))
    return [
        [*location, _get_cell_source(*location), round(hits, 2), round(cost)]
        for location, (hits, cost) in minima.items()
        if hits > min_hits or cost > min_cost
    ]


def _is_harness(frame: Any) -> bool:
    return bool(frame.f_code.co_filename.startswith(HARNESS_DIRECTORY))


def _get_cell_source(file: str, line: int) -> str:
    """A notebook's cells exist only in this process's line cache."""
    linecache = sys.modules.get("linecache")
    return linecache.getline(file, line) if linecache and not os.path.exists(file) else ""


def _sum_by_line(timing: Timing) -> dict[tuple[str, int], list[int]]:
    totals = {_COMPILED_TARGET: [0, 0]}
    for files in timing.traces:
        files.pop(lazy_search.__file__, None)  # as in a timed row, the search is not the target's
        for file, lines in files.items():
            for line, (hits, cost) in lines.items():
                is_harness = file.startswith(HARNESS_DIRECTORY)
                total = totals.setdefault(_COMPILED_TARGET if is_harness else (file, line), [0, 0])
                total[0] += 0 if is_harness else hits
                total[1] += cost
    return totals
