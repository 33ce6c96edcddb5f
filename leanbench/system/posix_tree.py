"""A child under a supervisor, seen from outside.

psutil is imported only where /proc won't do: it would add a fifth to a short run.
"""

import json
import mmap
import os
import resource
import selectors
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from typing import IO
lazy import tempfile

lazy import psutil

from leanbench.system import LINUX, posix
from leanbench.system.launch import CHANNEL_BYTES, CLEAN_UP_SECONDS, STDERR_TAIL_BYTES, Launch
lazy from leanbench.system import remote_process
lazy from leanbench.system.footprint import exceeds

assert sys.platform != "win32"

_MAX_IDLE_CPU_SHARE = 0.02  # a loop that polls uses less


class PosixTree:
    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self.stderr_tail, self.alive, self._unsent = b"", True, b""
        self.idle_seconds = 0.0
        self._pids: list[int] = []
        self._scheduled: dict[str, tuple[int, int]] = {}
        requests, self._requests = os.pipe()
        self._notices, notices = os.pipe()
        with _shared_file() as file:
            self.shared = mmap.mmap(file.fileno(), 0)
            ends = {"requests": requests, "notices": notices, "channel": file.fileno()}
            self._supervisor: subprocess.Popen[bytes] | remote_process.RemoteSupervisor
            if launch.forked_by:
                self._supervisor = remote_process.RemoteSupervisor(
                    launch.forked_by, launch.options(), ends
                )
            else:
                self._supervisor = subprocess.Popen(
                    launch.argv(**ends),
                    stdin=subprocess.PIPE,
                    stdout=None if launch.wrapper else subprocess.DEVNULL,
                    stderr=None if launch.wrapper else subprocess.PIPE,
                    env=launch.environment(),
                    pass_fds=list(ends.values()),
                    start_new_session=True,
                )
        os.close(requests)
        os.close(notices)
        os.set_blocking(self._requests, False)
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._notices, selectors.EVENT_READ)
        if self._supervisor.stderr:
            self._selector.register(self._supervisor.stderr, selectors.EVENT_READ)

    def send(self, line: bytes) -> None:
        self._unsent, self.stderr_tail = self._unsent + line, b""

    def wait_for_exit_code(self, seconds: float) -> int | None:
        if self._unsent:
            with suppress(BlockingIOError, BrokenPipeError):
                self._unsent = self._unsent[os.write(self._requests, self._unsent) :]
        ready = {key.fd for key, _ in self._selector.select(seconds)}
        for stderr in ready - {self._notices}:
            self.stderr_tail = (self.stderr_tail + os.read(stderr, 1 << 16))[-STDERR_TAIL_BYTES:]
        if self._notices not in ready:
            # A supervisor that was killed sends no notice, and a stray may hold the pipe open.
            if killed := self._supervisor.poll():
                self.alive = False
            return killed or None
        notice = os.read(self._notices, 4096).splitlines()
        code, last = json.loads(notice[0]) if notice else (self._supervisor.wait(), True)
        self.alive = not last and len(notice) == 1
        return int(code)

    def sample_usage(self, elapsed: float) -> float:
        self._pids = self._descendants()
        threads = [thread for pid in self._pids for thread in posix.threads(pid)]
        before, now = self._scheduled, {one: posix.scheduled_nanos(one) for one in threads}
        ran, queued = (
            sum(max(0, now[one][clock] - before.get(one, now[one])[clock]) for one in now) / 1e9
            for clock in (0, 1)
        )
        self._scheduled = now
        is_idle = ran + queued < _MAX_IDLE_CPU_SHARE * elapsed
        self.idle_seconds = self.idle_seconds + elapsed if is_idle else 0
        return max(elapsed - queued, min(ran, elapsed))

    def exceeds_memory(self, kb: float) -> bool:
        if LINUX and sum(posix.memory_kb(pid, b"VmRSS")[0] for pid in self._pids) <= kb:
            return False
        return exceeds(self._pids, kb)

    def end(self, idle: bool) -> None:
        self.alive = False
        if not self._supervisor.stdin or self._supervisor.stdin.closed:
            return
        os.close(self._requests)
        try:
            if idle:  # the fork server leaves by itself once it has cleaned up
                self._await_last_notice()
        finally:
            self._supervisor.stdin.close()
        if not self._supervisor_ended_well():
            # It was killed or stopped, or `python` named something that never ran it.
            posix.send(
                posix.with_descendants(posix.in_session(self._supervisor.pid)), signal.SIGKILL
            )
            self._supervisor.kill()
            shutil.rmtree(self._launch.scratch, ignore_errors=True)
        with self._supervisor, self._selector:
            os.close(self._notices)

    def _await_last_notice(self) -> None:
        deadline, self._unsent = time.monotonic() + CLEAN_UP_SECONDS, b""
        while self._supervisor.poll() is None and time.monotonic() < deadline:
            if self.wait_for_exit_code(0.01) is not None and not self.alive:
                return

    def _supervisor_ended_well(self) -> bool:
        patience = None if self._launch.wrapper else self._launch.grace_ms / 1000 + 10
        with suppress(subprocess.TimeoutExpired):
            return self._supervisor.wait(patience) == 0
        return False

    def _descendants(self) -> list[int]:
        if LINUX:
            return posix.with_descendants([self._supervisor.pid])[1:]
        with suppress(psutil.Error):
            return [
                one.pid for one in psutil.Process(self._supervisor.pid).children(recursive=True)
            ]
        return []


def _shared_file() -> IO[bytes]:
    """In memory where possible, so that a full disk can't fail a child."""
    if sys.platform == "linux" and LINUX and hasattr(os, "memfd_create"):  # conda's Python lacks it
        file: IO[bytes] = open(os.memfd_create("channel"), "r+b")  # noqa: SIM115
    else:
        in_memory = LINUX and os.access("/dev/shm", os.W_OK)
        file = tempfile.TemporaryFile(dir="/dev/shm" if in_memory else None)  # noqa: SIM115
    largest, _ = resource.getrlimit(resource.RLIMIT_FSIZE)
    file.truncate(largest if 0 < largest < CHANNEL_BYTES else CHANNEL_BYTES)
    return file
