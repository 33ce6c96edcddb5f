"""Measure a command: as a whole process, or by the timing that it prints."""

import json
import os
import re
from typing import Any

from leanbench.child.protocol.messages import Request, Response
from leanbench.measure.launcher import Launcher
from leanbench.measure.self_timed import apply_reported_timing
from leanbench.results.row import Step
from leanbench.settings import CLOCKS
from leanbench.suite.benchmark import Benchmark, Command
from leanbench.suite.expand import as_text
from leanbench.system import CPU_TICK_NANOS
from leanbench.system.running import NOTHING

_MAX_RUNS = 3  # of a whole process, while they and their set-up fit in the time budget
_TIME_BUDGET_NANOS = 100_000_000
_START_UP_RUNS, _START_UP_BUDGET_NANOS = 9, 1_000_000_000
_MIN_RELATIVE_SPREAD = 0.05
_TINY_SIZES = (1, 2, 16, 128)  # to try for start-up, in case the command rejects the smallest

_LEAN_PARAMETRIC = "--param {n} --target-nanos {target_nanos} --cache-mode {cache_mode}"
_LEAN_FIXED = "--fixed --repeat-index {trial} --min-total-nanos {target_nanos}"
# Without a valid --env-json, each child runs git to describe its host. We never read that
# description, so these are only the keys that its parser requires.
_LEAN_ENV_JSON = json.dumps(
    dict.fromkeys(("lean_version", "lean_toolchain", "lean_bench_version", "platform_target"), "")
    | {"os": "", "exe_name": "", "timestamp_iso": "", "timestamp_unix_ms": 0},
    separators=(",", ":"),
)


def build_command_lines(
    benchmark: Benchmark, step: Step, directory: str
) -> tuple[list[str], list[str]]:
    """The command and its setup. Braces around anything but a placeholder stay as they are."""
    program, settings = benchmark.program, benchmark.settings
    assert isinstance(program, Command)
    values: dict[str, Any] = {"dir": directory, **benchmark.args}
    if not benchmark.fixed:
        values |= dict.fromkeys(benchmark.size_names, step.size)
    if program.reports:
        values |= {"target_nanos": settings.target_inner_nanos, "cache_mode": settings.cache_mode}
    argv = program.argv
    if program.lean_name:
        values["trial"] = step.trial
        flags = _LEAN_FIXED if benchmark.fixed else _LEAN_PARAMETRIC
        argv = (*argv, "_child", "--bench", program.lean_name, *flags.split())
        argv += ("--env-json", _LEAN_ENV_JSON)

    def fill_placeholders(word: str) -> str:
        return re.sub(r"\{([\w-]+)\}", lambda m: as_text(values.get(m[1], m[0])), word)

    return list(map(fill_placeholders, argv)), list(map(fill_placeholders, program.setup))


def _estimate_spread(readings: list[int]) -> int:
    """Over the fastest third of the start-ups. A few that agree don't show that it is 0."""
    third_fastest = sorted(readings)[(len(readings) + 1) // 3]
    return round(max(third_fastest - min(readings), _MIN_RELATIVE_SPREAD * min(readings)))


class CommandMeasurer:
    def __init__(self, benchmark: Benchmark, launcher: Launcher) -> None:
        assert isinstance(benchmark.program, Command)
        self._benchmark, self._launcher = benchmark, launcher
        self._is_self_timed = benchmark.program.reports
        self._start_up: Response = {}
        settings = benchmark.settings
        self._needs_warm_up = benchmark.fixed and settings.warmup and settings.cache_mode == "warm"

    def measure(self, step: Step) -> Response:
        if self._is_self_timed:
            return apply_reported_timing(self._run_command(step, 0, 1), self._benchmark)
        self._start_up = self._start_up or self._measure_start_up(step)
        if "error" in self._start_up:
            error_response, self._start_up = self._start_up, {}
            return error_response
        is_warm = self._benchmark.settings.cache_mode == "warm"
        is_repeated = step.role == "sweep" and not self._benchmark.fixed
        response = self._run_command(
            step, _TIME_BUDGET_NANOS * is_repeated, _MAX_RUNS if is_warm else 1
        )
        if "count" in response:
            response["count"] -= self._start_up["count"]
        timings = self._start_up["timings"]
        walls, cpus = [wall - waited for wall, _, waited in timings], [cpu for _, cpu, _ in timings]
        start_up = (0, 0) if self._benchmark.fixed else (min(walls), min(cpus))
        return {
            **response,
            "floor": (_estimate_spread(walls), max(_estimate_spread(cpus), CPU_TICK_NANOS)),
            "start_up": start_up,
        }

    def _measure_start_up(self, step: Step) -> Response:
        """What the command costs with nothing to do, or failing that, what any process does."""
        for size in () if self._benchmark.fixed else _TINY_SIZES:
            response = self._run_command(
                step._replace(size=size), _START_UP_BUDGET_NANOS, _START_UP_RUNS
            )
            if "error" not in response:
                return response
            if response.get("failure") != "exception":  # it hung, and is likely to again
                break
        return self._run_command(
            step, _START_UP_BUDGET_NANOS, _START_UP_RUNS, substitute_argv=NOTHING
        )

    def _run_command(
        self,
        step: Step,
        time_budget_nanos: int,
        runs: int,
        substitute_argv: list[str] | None = None,
    ) -> Response:
        settings = self._benchmark.settings
        self._launcher.get_interpreter(step.trial)
        directory = os.path.join(self._launcher.temporary_directory, "dir")
        argv, setup = (
            (substitute_argv, [])
            if substitute_argv
            else build_command_lines(self._benchmark, step, directory)
        )
        request: Request = {
            "size": step.size,
            "argv": argv,
            "setup": setup,
            "directory": directory,
            "self_timed": self._is_self_timed,
            "max_runs": runs if settings.metric in CLOCKS else 1,
            "time_budget_nanos": time_budget_nanos,
            "warm_up": self._needs_warm_up and not substitute_argv,
        }
        self._needs_warm_up &= bool(substitute_argv)
        return self._launcher.send_request(step.trial, request)
