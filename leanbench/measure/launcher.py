"""Start a child interpreter for the current trial, set up for a benchmark."""

import math
import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing
from typing import cast

from leanbench.child.protocol.messages import Config, Request, Response, Setup, TaskName
from leanbench.errors import LeanbenchError
from leanbench.measure.host import resolve_settings
from leanbench.measure.interpreter import Interpreter, Limits
from leanbench.suite.benchmark import Benchmark, Command, Function
from leanbench.system import callgrind, tree
from leanbench.system.launch import CLEAN_UP_SECONDS, Launch
lazy from leanbench.measure.caller import Caller, InProcessTree

# valgrind counts `rep movsb` and `rep stosb` once a byte, so copies would show a false step.
_REPEATABLE_COUNTS = {
    "PYTHONHASHSEED": "0",
    "GLIBC_TUNABLES": "glibc.cpu.x86_rep_movsb_threshold=0x7fffffffffff"
    ":glibc.cpu.x86_rep_stosb_threshold=0x7fffffffffff",
}
_MAX_IDLE_SECONDS = 0.5
# Interrupting a call in the test's process can abort its transaction, so that is the last resort.
_IN_PROCESS_OVERRUN_SECONDS = 2


class Launcher:
    """Trials never share an interpreter. They run one after another, so one at a time is enough."""

    def __init__(
        self,
        benchmark: Benchmark,
        task: TaskName,
        core: int | None = None,
        is_cancelled: Callable[[], bool] = bool,
        wrapper: tuple[str, ...] = (),
        caller: Caller | None = None,
    ) -> None:
        self._benchmark, self._task, self._core = benchmark, task, core
        self._is_cancelled, self._wrapper, self._caller = is_cancelled, wrapper, caller
        self._function = benchmark.program if isinstance(benchmark.program, Function) else None
        self._live_caller = caller if self._function and self._function.is_live else None
        self._interpreter: Interpreter | None = None
        self._trial, self._is_caller_fork = -1, False
        self._imported: list[str] = []  # lazily by rows, for the fork server to load once
        self._preloaded_count = 0  # of those, in the current interpreter
        self._endless: list[str] = []
        self._own_errors: set[str] = set()  # raised in the caller's process as in a fork of it
        self.temporary_directory = ""

    @property
    def runs_in_caller(self) -> bool:
        return bool(self._live_caller and not self._live_caller.can_fork)

    def get_interpreter(self, trial: int) -> Interpreter:
        if not (self._interpreter and self._interpreter.is_alive and trial == self._trial):
            self.close()
            try:
                self._interpreter, self._trial = self._start_interpreter(), trial
            except OSError as error:
                raise LeanbenchError(f"can't start a child process: {error}") from None
            self._preloaded_count = 0
        return self._interpreter

    def send_request(self, trial: int, request: Request, timeout_multiplier: float = 1) -> Response:
        """A request that fails in a fork of the caller is tried in the caller's own process.

        If it fails otherwise there, or not at all, every later request goes there too.
        """
        response = self._send_to_interpreter(trial, request, timeout_multiplier)
        has_raised = response.get("failure") in ("exception", "load", "state")
        is_doubtful = has_raised and _get_error_type(response) not in self._own_errors
        if not (
            self._caller and self._is_caller_fork and (is_doubtful or response.get("needs_caller"))
        ):
            return response
        self.close()
        self._caller.can_fork = False
        retried = self._send_to_interpreter(trial, request, timeout_multiplier)
        if has_raised and _get_error_type(retried) == _get_error_type(response):
            self.close()
            self._own_errors.add(_get_error_type(response))
            self._caller.can_fork = True
        self._caller.uses_own_resources = not self._caller.can_fork
        return retried

    def close(self) -> None:
        if self._interpreter:
            self._interpreter.close()

    def _send_to_interpreter(
        self, trial: int, request: Request, timeout_multiplier: float
    ) -> Response:
        interpreter = self.get_interpreter(trial)
        request = {**request, "endless": self._endless}
        if self._benchmark.settings.cache_mode == "warm":
            request["preload"] = self._imported[self._preloaded_count :]
        self._preloaded_count = len(self._imported)
        response = interpreter.send_request(request, self._is_cancelled, timeout_multiplier)
        self._imported += response.pop("imported", [])
        self._endless = response.get("endless", self._endless)
        # An abandoned fork has no effect to undo, and after an exception the teardown has run.
        is_own_error = response.get("failure") in ("exception", "state", "load")
        if (
            response.get("needs_teardown")
            and not (is_own_error or response.get("needs_caller"))
            and self._task != "teardown"
        ):
            self._run_lost_teardown(response["size"])
        return response

    def _run_lost_teardown(self, size: int) -> None:
        launcher = Launcher(
            self._benchmark, "teardown", self._core, self._is_cancelled, caller=self._caller
        )
        with closing(launcher):
            launcher.send_request(0, {"size": size})

    def _start_interpreter(self) -> Interpreter:
        benchmark, function, caller = self._benchmark, self._function, self._live_caller
        settings = resolve_settings(benchmark.settings)
        uses_valgrind = settings.metric == "instructions" and self._task in ("function", "command")
        self._is_caller_fork = bool(caller and caller.can_fork)
        needs_directory = uses_valgrind or self._is_caller_fork or not function
        self.temporary_directory = tempfile.mkdtemp(prefix="leanbench-") if needs_directory else ""
        # A lean-bench program can't show when its prep ends, so its process gets both caps.
        is_lean = isinstance(benchmark.program, Command) and bool(benchmark.program.lean_name)
        call_cap = settings.call_cap + settings.max_seconds_per_prep * is_lean
        limits = Limits(call_cap, settings.max_seconds_per_prep, settings.max_memory_mb)
        if caller and not caller.can_fork:
            limits = limits._replace(
                memory_mb=math.inf, overrun_seconds=_IN_PROCESS_OVERRUN_SECONDS
            )
            return Interpreter(
                InProcessTree(caller, limits.prep_seconds), self._build_setup(), limits
            )
        if caller and caller.has_concurrency:
            limits = limits._replace(idle_seconds=_MAX_IDLE_SECONDS)
        launch = self._build_launch(uses_valgrind)._replace(forked_by=caller)
        return Interpreter(tree.start(launch), self._build_setup(), limits)

    def _build_launch(self, uses_valgrind: bool) -> Launch:
        function, grace_ms = self._function, self._benchmark.settings.kill_grace_ms
        python = [(function and function.python) or sys.executable]
        if uses_valgrind and function:
            python[:0] = callgrind.wrapper(self.temporary_directory, whole_process=False)
        env = {name: os.getenv(name, v) for name, v in _REPEATABLE_COUNTS.items() if uses_valgrind}
        env |= (self._caller.environment if self._caller else {}) | self._benchmark.env
        if function and function.teardown:
            grace_ms = max(grace_ms, 1000 * CLEAN_UP_SECONDS)
        return Launch(
            env, tuple(python), self._wrapper, self._core, grace_ms, self.temporary_directory
        )

    def _build_setup(self) -> Setup:
        benchmark, function, settings = self._benchmark, self._function, self._benchmark.settings
        return {
            "task": self._task,
            "allows_several_rows": settings.isolation == "auto" and settings.cache_mode == "warm",
            "config": cast(Config, settings._asdict()),
            "temporary_directory": self.temporary_directory,
            "working_directory": benchmark.folder,
            "path": list(function.path if function and not function.is_live else ()),
            "codes": function.codes if function else {},
            "forbids_side_effects": bool(function and function.forbids_side_effects),
            "args": benchmark.args,
            "vary": list(benchmark.vary),
            "fixed": benchmark.fixed,
            "smallest_size": benchmark.size_range[0],
            "endless": self._endless,
        }


def _get_error_type(response: Response) -> str:
    return response.get("error", "").partition(":")[0]
