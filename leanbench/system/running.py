"""Run a command to its end, and learn what the whole process cost."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import sys
from time import perf_counter_ns
from typing import IO, Any, Callable, NamedTuple

from . import LINUX

File = IO[bytes]
Watch = Callable[[], None]

_GLANCE_SECONDS = 0.02


class Outcome(NamedTuple):
    code: int  # as `subprocess` gives it
    wall: int
    cpu: int
    queued: int
    kernel: int
    peak_kb: int


def describe_exit(code: int) -> str:
    if code >= 0xC0000000:
        names = {0xC0000005: "an access violation", 0xC00000FD: "a stack overflow"}
        return f"killed by {names.get(code, 'a fault')} (status {code:#X})".replace("0X", "0x")
    if code >= 0:
        return f"exited with status {code}"
    names = {known.value: known.name for known in signal.Signals}
    return f"killed by {names.get(-code, 'a signal')} (signal {-code})"


if sys.platform == "win32":
    from . import win32

    NOTHING = ["cmd", "/c", "rem"]

    def run(argv: list[str], output: File, errors: File, own_peak: bool, watch: Watch) -> Outcome:
        found = [shutil.which(argv[0]) or argv[0], *argv[1:]]  # as a shell finds npm.cmd
        start = perf_counter_ns()
        process = subprocess.Popen(
            found, stdout=output, stderr=errors, creationflags=win32.SUSPENDED
        )
        handle = int(process._handle)  # type: ignore[attr-defined]
        job = win32.Job.around(handle)  # left open: a set-up may start a server for the command
        while process.returncode is None:
            try:
                process.wait(_GLANCE_SECONDS)
            except subprocess.TimeoutExpired:
                watch()
        wall, own = perf_counter_ns() - start, win32.usage(handle)
        cpu = max(own.user_nanos + own.kernel_nanos, job.totals()[1])
        peak = max(own.peak_kb, job.peak_kb())
        return Outcome(process.returncode, wall, cpu, 0, own.kernel_nanos, peak)

else:
    from . import posix

    NOTHING = ["true"]

    # A process starts with its parent's resident peak. So have a small shell fork the command, and
    # hold it back until that shell is gone and we have adopted it. The shell never parses "$@".
    _FORK_FROM_SHELL = 'exec 3<&0; (read _ <&3; exec "$@" 3<&-) &'

    def run(argv: list[str], output: File, errors: File, own_peak: bool, watch: Watch) -> Outcome:
        """`watch` is called now and then. With `own_peak`, the peak owes nothing to ours."""
        from . import libc  # not above, since the scheduler imports this file too

        queued: dict[str, int] = {}  # noted as it runs, since the kernel forgets it with the thread
        served: set[int] = set()  # these have a socket, so may be behind a server at their work

        def glance(*_: Any) -> None:
            watch()
            for pid in posix.with_descendants([os.getpid()])[1:]:
                if posix.has_socket(pid):
                    served.add(pid)
                for thread in posix.threads(pid):
                    queued[thread] = max(queued.get(thread, 0), posix.scheduled_nanos(thread)[1])

        libc.adopt_orphans()
        signal.signal(signal.SIGALRM, glance)
        signal.setitimer(signal.ITIMER_REAL, _GLANCE_SECONDS, _GLANCE_SECONDS)
        try:
            before, start = posix.scheduled_nanos("self")[1], perf_counter_ns()
            pid = _start(argv, output, errors, own_peak)
            if sys.platform == "linux" and LINUX:
                os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)  # so that its figures can be read
                queued[str(pid)] = posix.scheduled_nanos(pid)[1]
            _, status, usage = os.wait4(pid, 0)
            wall = perf_counter_ns() - start
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
        ours = posix.scheduled_nanos("self")[1] - before  # to be woken, once it had ended
        cpu, kernel = round((usage.ru_utime + usage.ru_stime) * 1e9), round(usage.ru_stime * 1e9)
        waited = 0 if served else sum(queued.values()) + ours
        return Outcome(posix.exit_code(status), wall, cpu, waited, kernel, posix.peak_kb(usage))

    def _start(argv: list[str], output: File, errors: File, own_peak: bool) -> int:
        if own_peak and LINUX:
            known = posix.children(os.getpid())
            shell = ["/bin/sh", "-c", _FORK_FROM_SHELL, "sh", *argv]
            with subprocess.Popen(shell, stdin=subprocess.PIPE, stdout=output, stderr=errors) as sh:
                sh.wait()
                return max(set(posix.children(os.getpid())).difference(known))
        streams = [
            (os.POSIX_SPAWN_DUP2, file.fileno(), fd) for fd, file in ((1, output), (2, errors))
        ]
        return os.posix_spawnp(
            argv[0], argv, os.environ, file_actions=streams, setsigdef=[signal.SIGPIPE]
        )
