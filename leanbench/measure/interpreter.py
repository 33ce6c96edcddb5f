"""One child interpreter, seen from outside: send it requests, enforce its caps, and end it."""

import json
import math
import re
import signal
import time
from collections.abc import Callable
from typing import NamedTuple

from leanbench.child.protocol.channel import CALL, TEARDOWN_PENDING, SharedMemoryChannel
from leanbench.child.protocol.messages import Request, Response, Setup
from leanbench.errors import did_you_mean
from leanbench.system.launch import GUARD_EXIT_CODES, PACKAGE_DIRECTORY, Tree
from leanbench.system.running import describe_exit

_POLL_SECONDS = 0.01
_SIGNAL_DELAY_SECONDS = 0.5


class Cancelled(Exception):
    """The run no longer needs the row that was being measured."""


class Limits(NamedTuple):
    call_seconds: float
    prep_seconds: float
    memory_mb: float
    idle_seconds: float = math.inf  # for a fork that may be waiting for a thread that it lacks
    overrun_seconds: float = 0  # for which a call past its cap is left to end by itself


class Interpreter:
    def __init__(self, tree: Tree, setup: Setup, limits: Limits) -> None:
        self._tree, self._limits, self._is_idle = tree, limits, False
        self._channel = SharedMemoryChannel(tree.shared)
        tree.send(json.dumps(setup).encode() + b"\n")

    @property
    def is_alive(self) -> bool:
        return self._tree.alive

    def send_request(
        self, request: Request, is_cancelled: Callable[[], bool], timeout_multiplier: float = 1
    ) -> Response:
        """`timeout_multiplier` scales the call cap, for a request that slows the target down."""
        self._call_cap, self._size = self._limits.call_seconds * timeout_multiplier, request["size"]
        self._tree.send(json.dumps(request).encode() + b"\n")
        response = self._wait_for_response(is_cancelled)
        if not self.is_alive:
            self.close()
        if "error" in response:
            response["size"] = self._channel.read_state()[2]
            response["needs_teardown"] = self._channel.get_flag(TEARDOWN_PENDING)
        return response

    def close(self) -> None:
        self._tree.end(idle=self._is_idle)

    def _wait_for_response(self, is_cancelled: Callable[[], bool]) -> Response:
        self._is_idle, self._step, self._polled_at = False, -1, time.monotonic()
        self._phase_seconds, self._tree.idle_seconds = [0.0, 0.0], 0
        while (exit_code := self._tree.wait_for_exit_code(_POLL_SECONDS)) is None:
            if is_cancelled():
                self.close()
                raise Cancelled
            if error := self._check_limits():
                self.close()
                return error
        response = self._channel.take_response() or self._describe_crash(exit_code)
        self._is_idle = True
        for part in (response, *response.get("lookups", ())):
            if "typo" in part:
                part["error"] += did_you_mean(*part["typo"])
        if exit_code == -signal.SIGTERM:  # perhaps sent to every process, with the run's to come
            time.sleep(_SIGNAL_DELAY_SECONDS)
            if is_cancelled():
                raise Cancelled
        if response.get("peak_rss_kb", 0) > 1024 * self._limits.memory_mb:
            return self._describe_memory_limit()
        walls = [wall for wall, _, _ in response.get("timings", ())]
        if self._limits.overrun_seconds and min(walls, default=0) > self._call_cap * 1e9:
            return self._describe_timeout(CALL)
        return response

    def _check_limits(self) -> Response | None:
        now, limits = time.monotonic(), self._limits
        if now - self._polled_at < _POLL_SECONDS:
            return None
        step, phase, _ = self._channel.read_state()
        seconds = self._tree.sample_usage(now - self._polled_at)
        if step == self._step:
            self._phase_seconds[phase] += seconds
        else:
            self._step, self._phase_seconds, self._tree.idle_seconds = step, [0.0, 0.0], 0
        self._polled_at = now
        cap = self._call_cap + limits.overrun_seconds if phase == CALL else limits.prep_seconds
        is_blocked = self._tree.idle_seconds > min(limits.idle_seconds, cap / 2)
        if is_blocked and limits.idle_seconds < math.inf:
            return {"needs_caller": True, "error": "the call is blocked"}
        if self._phase_seconds[phase] > cap:
            return self._describe_timeout(phase)
        if self._tree.exceeds_memory(1024 * limits.memory_mb):
            return self._describe_memory_limit()
        return None

    def _describe_timeout(self, phase: int) -> Response:
        if phase == CALL:
            error = f"a call passed {self._call_cap:g} s (maxSecondsPerCall)"
            return {"status": "killed_at_cap", "error": error + self._describe_warm_up()}
        activity = "prep or setup" if self._step else "import"
        error = f"{activity} passed {self._limits.prep_seconds:g} s (maxSecondsPerPrep)"
        return {"status": "timed_out", "error": error + self._describe_warm_up()}

    def _describe_memory_limit(self) -> Response:
        limit = self._limits.memory_mb
        return {"failure": "memory", "error": f"memory passed {limit} MB (maxMemoryMb)"}

    def _describe_warm_up(self) -> str:
        size = self._channel.read_state()[2]
        return f" in a warm-up at n={size}" if size not in (0, self._size) else ""

    def _describe_crash(self, exit_code: int) -> Response:
        stderr = self._tree.stderr_tail.decode(errors="replace").replace("\r\n", "\n")
        stderr = re.sub(f'.*File "({re.escape(PACKAGE_DIRECTORY)}|<string>).*\n?', "", stderr)
        error = f"{describe_exit(exit_code)}{self._describe_warm_up()}\n{stderr}".strip()
        return {"failure": "crash", "error": error, "needs_caller": exit_code in GUARD_EXIT_CODES}
