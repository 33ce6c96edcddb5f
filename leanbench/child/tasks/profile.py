"""Profile one call of a Python target."""

from __future__ import annotations

import cProfile
from typing import Any

from ..calling.runner import TargetRunner
from ..module_origins import HARNESS_DIRECTORY
from ..protocol.channel import SharedMemoryChannel
from ..protocol.messages import Handler, Request, Response, Setup

_MAX_FUNCTIONS = 2000


def create_handler(setup: Setup, channel: SharedMemoryChannel) -> Handler:
    runner = TargetRunner(setup, channel)
    runner.warm_up_interpreter()

    def profile_call(request: Request) -> Response:
        size, profiler = request["size"], cProfile.Profile()
        runner.warm_up_below(size)
        with runner.prepare_input(size) as argument, runner.enter_call_phase(size):
            if not request["external_profiler"]:
                # Without builtins, time in C code goes to the Python function that called it.
                profiler.enable(builtins=False)
            runner.run_to_completion(argument)
            profiler.disable()
        return {"functions": _list_functions(profiler.getstats())}

    return profile_call


def _list_functions(entries: list[Any]) -> list[list[Any]]:
    """[file, line, name, calls, seconds] for each of the user's functions."""
    functions = [
        [code.co_filename, code.co_firstlineno, code.co_name, entry.callcount, entry.inlinetime]
        for entry in entries
        if hasattr(code := entry.code, "co_filename")
        and not code.co_filename.startswith(HARNESS_DIRECTORY)
    ]
    return sorted(functions, key=lambda function: -function[-1])[:_MAX_FUNCTIONS]
