"""Profile a benchmark: by Python's profiler at two sizes, or under a tool of the user's."""

import math
import os
import subprocess
import tempfile
from contextlib import closing
from typing import NamedTuple

from leanbench.errors import LeanbenchError
from leanbench.fitting import exp
from leanbench.measure.commands import build_command_lines
from leanbench.measure.launcher import Launcher
from leanbench.results.row import Step
from leanbench.suite.benchmark import Benchmark, Command

_PROFILER_SLOWDOWN = 30
_MIN_EXCESS_FACTOR = 1.2


class Growth(NamedTuple):
    share: float
    name: str
    file: str
    line: int
    seconds: tuple[float, float]
    exponent: float | None
    calls: int


Profile = dict[tuple[str, int, str], tuple[int, float]]  # calls and own seconds, by function


def profile_growth(benchmark: Benchmark, small: int, large: int) -> list[Growth]:
    before, after = _profile_call(benchmark, small), _profile_call(benchmark, large)
    allowed = exp((benchmark.log_complexity(large) or 0) - (benchmark.log_complexity(small) or 0))
    return rank_growth(before, after, large / small, allowed)


def rank_growth(before: Profile, after: Profile, size_ratio: float, allowed: float) -> list[Growth]:
    """Growth is the time gained beyond the factor that the declaration allows.

    Where the whole stays within that, it is all the time gained.
    """
    totals = [sum(own for _, own in profile.values()) for profile in (before, after)]
    if totals[1] < _MIN_EXCESS_FACTOR * allowed * totals[0]:
        allowed = 1
    times = {key: (before.get(key, (0, 0.0))[1], own) for key, (_, own) in after.items()}
    gains = {key: new - allowed * old for key, (old, new) in times.items() if new > allowed * old}
    total, found = sum(gains.values()), []
    for key, gain in gains.items():
        (file, line, name), (old, new) = key, times[key]
        exponent = math.log(new / old, size_ratio) if old else None
        found.append(Growth(gain / total, name, file, line, (old, new), exponent, after[key][0]))
    return sorted(found, key=lambda growth: -growth.share)


def run_under_profiler(wrapper: tuple[str, ...], benchmark: Benchmark, size: int) -> None:
    if not isinstance(benchmark.program, Command):
        _profile_call(benchmark, size, wrapper)
        return
    with tempfile.TemporaryDirectory(prefix="leanbench-") as directory:
        argv, setup = build_command_lines(benchmark, Step(size), directory)
        for command in filter(None, (setup, [*wrapper, *argv])):
            env = os.environ | benchmark.env
            if status := subprocess.call(command, cwd=benchmark.folder, env=env):
                raise LeanbenchError(f"{command[0]} exited with status {status}")


def _profile_call(benchmark: Benchmark, size: int, wrapper: tuple[str, ...] = ()) -> Profile:
    cap = benchmark.settings.max_seconds_per_call * _PROFILER_SLOWDOWN
    settings = benchmark.settings._replace(max_seconds_per_call=cap)
    launcher = Launcher(benchmark._replace(settings=settings), "profile", wrapper=wrapper)
    with closing(launcher):
        response = launcher.send_request(0, {"size": size, "external_profiler": bool(wrapper)})
    if "error" in response:
        raise LeanbenchError(f"{benchmark.name} failed at n={size}: {response['error']}")
    found = response["functions"]
    return {(file, line, name): (calls, own) for file, line, name, calls, own in found}
