"""Measure a Python target in any metric, and gather the evidence that qualifies its rows."""

from __future__ import annotations

from ...system import FORKS, inside
from ..calling.runner import TargetRunner
from ..clocks import measure_signal_floor
from ..profiling.depth import measure_max_depth
from ..protocol.channel import SharedMemoryChannel
from ..protocol.messages import Handler, Request, Response, Setup
from ..timing.calibration import calibrate_target
from ..timing.rows import measure_time
from ..timing.samples import iterate_samples, take_sample

_MAX_CONTROL_CALLS = 5
_CONTROL_BUDGET_NANOS = 5_000_000


def create_handler(setup: Setup, channel: SharedMemoryChannel) -> Handler:
    if is_timed := setup["config"]["metric"] in ("time", "cpu"):
        inside.keep_freed_memory()
    else:
        from ..metrics.rows import CostCounter
    runner = TargetRunner(setup, channel)
    runner.warm_up_interpreter()
    if FORKS and is_timed:
        inside.renew_freed_memory()
    counter, floor = None if is_timed else CostCounter(runner), measure_signal_floor()

    def measure_row(request: Request) -> Response:
        response = counter.measure(request) if counter else measure_time(runner, request, floor)
        # A process can measure an input again only if repeats are known to agree.
        is_reusable = not counter and request["calibration"]["method"] != "single"
        return {**response, "is_interpreter_reusable": is_reusable}

    def handle_calibration(request: Request) -> Response:
        calibration = calibrate_target(runner, request["size"], request["max_size"])
        is_reusable = calibration["method"] != "single"
        return {"calibration": calibration, "is_interpreter_reusable": is_reusable}

    def handle_request(request: Request) -> Response:
        runner.evaluator.endless.update(request["endless"])
        handlers: dict[str, Handler] = {
            "measure": measure_row,
            "calibrate": handle_calibration,
            "control": lambda request: _measure_control(runner, request),
            "depth": lambda request: _measure_depth(runner, request["size"]),
        }
        try:
            return {
                **handlers[request["action"]](request),
                "endless": list(runner.evaluator.endless),
            }
        finally:
            runner.close()

    # CPython 3.11+ maps and unmaps a 16 kB chunk whenever recursion crosses the end of one, which
    # can triple a call's time from one size to the next. One huge frame gets a chunk with room.
    handle_request.__code__ = handle_request.__code__.replace(co_stacksize=1 << 17)
    return handle_request


def _measure_control(runner: TargetRunner, request: Request) -> Response:
    """The cost at the smallest size that works, which only state outside the call can change."""
    counted = next(iterate_samples(runner, request["size"], request["max_size"]))
    timed = [take_sample(runner, counted.size)]
    while (
        len(timed) < _MAX_CONTROL_CALLS
        and sum(sample.total_nanos for sample in timed) < _CONTROL_BUDGET_NANOS
    ):
        timed.append(take_sample(runner, counted.size))
    return {
        "size": counted.size,
        "bytecode_count": counted.bytecodes,
        "timings": [(sample.call_nanos, 0, 0) for sample in timed],
        "is_interpreter_reusable": True,
    }


def _measure_depth(runner: TargetRunner, size: int) -> Response:
    with runner.prepare_input(size) as argument, runner.enter_call_phase(size):
        return {"depth": measure_max_depth(lambda: runner.run_to_completion(argument))}
