"""A supervisor that another process has forked for us, with as much of Popen as a tree uses."""

import math
import os
import signal
import subprocess
import sys
import time
from typing import Any

from leanbench.system import posix
from leanbench.system.launch import ForkSource

assert sys.platform != "win32"

_POLL_SECONDS = 0.0005


class RemoteSupervisor:
    def __init__(self, source: ForkSource, options: dict[str, Any], fds: dict[str, int]) -> None:
        (child_stdin, stdin), (stderr, child_stderr) = os.pipe(), os.pipe()
        self.stdin, self.stderr = open(stdin, "wb"), open(stderr, "rb")  # noqa: SIM115
        self._source = source
        self._exit_code: int | None = None
        self.pid = source.fork_supervisor(
            options, fds | {"stdin": child_stdin, "stderr": child_stderr}
        )
        os.close(child_stdin)
        os.close(child_stderr)

    def poll(self) -> int | None:
        if self._exit_code is None:
            self._exit_code = self._source.poll_supervisor(self.pid)
        return self._exit_code

    def wait(self, timeout: float | None = None) -> int:
        deadline = time.monotonic() + (timeout or math.inf)
        while (exit_code := self.poll()) is None:
            if time.monotonic() > deadline:
                raise subprocess.TimeoutExpired("supervisor", timeout or 0)
            time.sleep(_POLL_SECONDS)
        return exit_code

    def kill(self) -> None:
        posix.send([self.pid] if self.poll() is None else [], signal.SIGKILL)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self.stderr.close()
        self.wait()
