"""Estimate how the cost of one input pattern grows, to tell where a ladder is worth running."""

from __future__ import annotations

import sys
import zlib
from collections import Counter
from contextlib import suppress
from typing import Any

from ...system import inside
from ..calling.runner import TargetRunner
from ..clocks import time_calls
from ..metrics.memory import measure_peak_bytes, trace_allocations
from ..profiling.sampling import sample_lines
from ..protocol.channel import SharedMemoryChannel
from ..protocol.errors import ProbeTimeout
from ..protocol.messages import Handler, Request, Response, Setup
from ..timing.calls import time_whole_call

_SIZE_FACTOR = 4
_MAX_SIZE = 1 << 22
_MAX_COVERAGE_SIZE = 64


def create_handler(setup: Setup, channel: SharedMemoryChannel) -> Handler:
    if is_timed := setup["config"]["metric"] != "memory":
        inside.keep_freed_memory()
    runner = TargetRunner(setup, channel)
    runner.warm_up_interpreter()

    def measure_call(
        size: int, timeout_nanos: float, samples: Counter[str]
    ) -> tuple[int, int, int]:
        peaks = []

        def measure_peak(argument: Any) -> None:
            peaks.append(measure_peak_bytes(lambda: runner.run_to_completion(argument)))

        with runner.prepare_input(size) as argument, runner.enter_call_phase(size, timeout_nanos):
            samples.clear()
            if is_timed:
                nanos = time_whole_call(runner, argument).net
                return size, nanos, nanos
            nanos = time_calls(measure_peak, [argument]).net
            return size, peaks[0], nanos

    def screen_pattern(request: Request) -> Response:
        setup["args"], size = {"pattern": request["pattern"]}, request["size"]
        response: Response = {"screened": [], "reached": [], "is_interpreter_reusable": True}
        points, timeout_nanos = response["screened"], request["timeout_nanos"]
        samples: Counter[str] = Counter()
        try:
            with suppress(RecursionError), sample_lines(
                samples
            ) if is_timed else trace_allocations():
                coverage_size = min(size, _MAX_COVERAGE_SIZE)
                response["reached"] = _list_called_functions(runner, coverage_size, timeout_nanos)
                while size <= _MAX_SIZE:
                    points.append(measure_call(size, timeout_nanos, samples))
                    nanos = max(points[-1][2] - 2 * points[0][2], runner.prep_nanos // _SIZE_FACTOR)
                    if len(points) > 1 and nanos > request["long_call_nanos"]:
                        break
                    size *= _SIZE_FACTOR
        except ProbeTimeout:
            response["status"] = "killed_at_cap"
        finally:
            runner.close()
        return {**response, "hot_line": max(samples, key=samples.__getitem__, default="")}

    return screen_pattern


def _list_called_functions(runner: TargetRunner, size: int, timeout_nanos: float) -> list[int]:
    """This call is also the warm-up."""
    codes = set()

    def on_call(frame: Any, *_: Any) -> None:
        codes.add(frame.f_code)

    with runner.prepare_input(size) as argument, runner.enter_call_phase(size, timeout_nanos):
        previous_tracer = sys.gettrace()
        sys.settrace(on_call)
        try:
            runner.run_to_completion(argument)
        finally:
            sys.settrace(previous_tracer)
    return [zlib.crc32(code.co_name.encode(), code.co_firstlineno) for code in codes]
