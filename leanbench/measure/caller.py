"""The process that called the API, as its controller sees it: a source of forks, and a server."""

import marshal
import mmap
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue
from typing import IO, Any

from leanbench.child.protocol.channel import INTERRUPT_REQUESTED, SharedMemoryChannel
from leanbench.measure.interpreter import Cancelled
from leanbench.system import alarms
from leanbench.system.launch import CHANNEL_BYTES

_INTERRUPT_INTERVAL_SECONDS = 1  # a target may catch an interrupt and go on


class CallerConnection:
    """Calls procedures of api/client.py, one at a time."""

    def __init__(self, replies: IO[bytes], calls: IO[bytes]) -> None:
        self._calls, self._closed = calls, threading.Event()
        self._replies: SimpleQueue[Any] = SimpleQueue()
        # Windows can't poll a pipe.
        threading.Thread(target=self._read_replies, args=[replies], daemon=True).start()

    def is_closed(self) -> bool:
        return self._closed.is_set()

    def send_call(self, *call: Any) -> None:
        with suppress(OSError):  # the reply will be an end of file
            marshal.dump(call, self._calls)
            self._calls.flush()

    def wait_for_reply(self, timeout: float | None = None) -> Any:
        """Raises queue.Empty after `timeout` seconds."""
        if (reply := self._replies.get(timeout=timeout)) is Cancelled:
            self._replies.put(Cancelled)
            raise Cancelled
        return reply

    def call(self, *call: Any) -> Any:
        self.send_call(*call)
        return self.wait_for_reply()

    def _read_replies(self, replies: IO[bytes]) -> None:
        with suppress(EOFError, OSError):
            while True:
                self._replies.put(marshal.load(replies))
        self._closed.set()
        self._replies.put(Cancelled)


class Caller:
    def __init__(self, connection: CallerConnection, state: dict[str, Any]) -> None:
        self.connection = connection
        self.pid: int = state["pid"]
        self.path: list[str] = state["path"]
        self.environment: dict[str, str] = state["environment"]
        self.has_concurrency: bool = state["has_concurrency"]  # threads or a loop that forks lack
        self.can_fork: bool = state["can_fork"]  # until the calls are seen to need its own process
        self.uses_own_resources = False  # whether they have been
        self.mappings = ExitStack()  # Windows can't delete a file that is mapped

    def fork_supervisor(self, options: dict[str, Any], fds: dict[str, int]) -> int:
        return int(self.connection.call("fork_supervisor", options, fds))

    def poll_supervisor(self, pid: int) -> int | None:
        """Only its parent can read its exit code."""
        with suppress(Cancelled):
            exit_code: int | None = self.connection.call("poll_supervisor", pid)
            return exit_code
        return 0  # it ends its tree by itself, as its standard input is closed


class InProcessTree:
    """Stands in for a child's process tree, where the calls run in the caller's process."""

    stderr_tail, alive, idle_seconds = b"", True, 0.0

    def __init__(self, caller: Caller, max_teardown_seconds: float) -> None:
        self._caller, self._connection = caller, caller.connection
        self._max_teardown_seconds, self._is_started, self._is_busy = (
            max_teardown_seconds,
            False,
            False,
        )
        fd, self._path = tempfile.mkstemp()
        with open(fd, "r+b") as file:
            file.truncate(CHANNEL_BYTES)
            self.shared = caller.mappings.enter_context(mmap.mmap(file.fileno(), 0))

    def send(self, line: bytes) -> None:
        """The first line is the setup."""
        if self._is_started:
            self._connection.send_call("serve_request", self._path, line)
        else:
            self._connection.call("start_server", self._path, line)
        self._is_started, self._is_busy = True, self._is_started

    def wait_for_exit_code(self, seconds: float) -> int | None:
        with suppress(Empty):
            self.alive = self._connection.wait_for_reply(seconds)
            self._is_busy = False
            return 0
        return None

    def sample_usage(self, elapsed: float) -> float:
        return elapsed

    def exceeds_memory(self, kb: float) -> bool:
        return False  # the memory is the test's

    def end(self, idle: bool) -> None:
        with suppress(Cancelled):
            while self._is_busy:
                self._interrupt_call()
            if self._is_started:
                self._connection.call("stop_server", self._path)
        self.alive = self._is_started = False

    def _interrupt_call(self) -> None:
        """Once the call has ended, its teardown gets time of its own."""
        channel = SharedMemoryChannel(self.shared)
        step, deadline = channel.read_state()[0], time.monotonic() + self._max_teardown_seconds
        channel.set_flag(INTERRUPT_REQUESTED, True)
        alarms.send_interrupt(self._caller.pid)
        while self.wait_for_exit_code(_INTERRUPT_INTERVAL_SECONDS) is None:
            if channel.read_state()[0] == step or time.monotonic() > deadline:
                return
