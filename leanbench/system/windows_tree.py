"""A child in a job object, seen from outside. Pipes can't be polled here, so each has a thread."""

import json
import mmap
import msvcrt
import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from queue import Empty, SimpleQueue

import psutil

from leanbench.system import win32
from leanbench.system.footprint import exceeds
from leanbench.system.launch import CHANNEL_BYTES, CLEAN_UP_SECONDS, STDERR_TAIL_BYTES, Launch

assert sys.platform == "win32"


class WindowsTree:
    def __init__(self, launch: Launch) -> None:
        self._launch, self._ended = launch, False
        self.stderr_tail, self.alive, self.idle_seconds = b"", True, 0.0
        self._unsent: SimpleQueue[bytes] = SimpleQueue()
        self._notices: SimpleQueue[bytes] = SimpleQueue()
        channel = CHANNEL_BYTES, f"leanbench-{os.urandom(8).hex()}"
        self.shared = mmap.mmap(-1, *channel)
        (their_requests, requests), (notices, their_notices) = os.pipe(), os.pipe()
        handles = [msvcrt.get_osfhandle(fd) for fd in (their_requests, their_notices)]
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        self._process = subprocess.Popen(
            launch.argv(requests=handles[0], notices=handles[1], channel=channel),
            stdin=subprocess.DEVNULL,
            stdout=None if launch.wrapper else subprocess.DEVNULL,
            stderr=None if launch.wrapper else subprocess.PIPE,
            env=launch.environment(),
            startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
            creationflags=win32.SUSPENDED | win32.OWN_CTRL_C,
        )
        os.close(their_requests)
        os.close(their_notices)
        if launch.core is not None:
            psutil.Process(self._process.pid).cpu_affinity([launch.core])
        self._job = win32.Job.around(int(self._process._handle))  # type: ignore[attr-defined]
        self._hearing = threading.Thread(target=self._hear, daemon=True)
        self._hearing.start()
        threading.Thread(target=self._write, args=[requests], daemon=True).start()
        threading.Thread(target=self._read, args=[notices], daemon=True).start()

    def send(self, line: bytes) -> None:
        self.stderr_tail = b""
        self._unsent.put(line)

    def wait_for_exit_code(self, seconds: float) -> int | None:
        with suppress(Empty):
            if notice := self._notices.get(timeout=seconds):
                return int(json.loads(notice)[0])
            with suppress(subprocess.TimeoutExpired):  # the pipe has closed, so it is leaving
                self._process.wait(seconds)
        if (code := self._process.poll()) is not None:
            self.alive = False
            self._hearing.join(seconds)
        return code

    def sample_usage(self, elapsed: float) -> float:
        return elapsed

    def exceeds_memory(self, kb: float) -> bool:
        return exceeds(self._job.pids(), kb)

    def end(self, idle: bool) -> None:
        self.alive, ended, self._ended = False, self._ended, True
        if ended:
            return
        self._unsent.put(b"")
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(None if self._launch.wrapper and idle else CLEAN_UP_SECONDS * idle)
        self._job.kill()
        deadline = time.monotonic() + CLEAN_UP_SECONDS
        while self._job.pids() and time.monotonic() < deadline:  # they hold the scratch folder
            time.sleep(0.001)
        self._job.close()
        self._process.wait()
        shutil.rmtree(self._launch.scratch, ignore_errors=True)

    def _write(self, requests: int) -> None:
        with suppress(OSError), open(requests, "wb") as pipe:
            while line := self._unsent.get():
                pipe.write(line)
                pipe.flush()

    def _read(self, notices: int) -> None:
        with open(notices, "rb") as pipe:
            for line in pipe:
                self._notices.put(line)
        self._notices.put(b"")

    def _hear(self) -> None:
        if stderr := self._process.stderr:
            with stderr:
                while block := os.read(stderr.fileno(), 1 << 16):
                    self.stderr_tail = (self.stderr_tail + block)[-STDERR_TAIL_BYTES:]
