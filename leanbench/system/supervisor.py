"""The first process of a child. It runs no user code, so it can always clean up.

Its standard input is a pipe from the scheduler. When that closes, because a cap was hit, the
benchmark is over or the scheduler was killed, the supervisor ends everything beneath it.
On Windows a job object does that, and the first process serves.
"""

from __future__ import annotations

import atexit
import json
import mmap
import os
import select
import signal
import sys
import time
from contextlib import suppress
from typing import Any, Callable, Iterator

Serve = Callable[[int, int, mmap.mmap], None]  # is given the pipes of requests and notices

_STDIN = 0


def notify(notices: int, code: int, last: bool) -> None:
    """Tell the scheduler that a row has ended, with what exit code, and if another can follow."""
    with suppress(OSError):
        os.write(notices, json.dumps([code, last]).encode() + b"\n")


if sys.platform == "win32":
    import msvcrt

    from . import win32

    def main(serve: Serve) -> None:
        # A venv's launcher nests a job that our subprocesses break away from, so nest another.
        # A handle to the scheduler's job would keep that alive after the scheduler is killed.
        win32.own_job = win32.Job.of(win32.THIS_PROCESS)
        options = json.loads(sys.argv.pop())
        requests, notices = (
            msvcrt.open_osfhandle(options[pipe], os.O_NOINHERIT) for pipe in ("requests", "notices")
        )
        for fd in (requests, notices):
            os.set_inheritable(fd, False)
        serve(requests, notices, mmap.mmap(-1, *options["channel"]))

else:
    from . import LINUX, libc, posix

    def main(serve: Serve) -> None:
        supervise(json.loads(sys.argv.pop()), serve)

    def supervise(options: dict[str, Any], serve: Serve) -> None:
        if sys.platform == "linux" and options["core"] is not None:
            os.sched_setaffinity(0, {options["core"]})
        libc.adopt_orphans()
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if ignored, no exit status could be read
        mark = os.urandom(8).hex()
        pid = os.fork()
        if pid == 0:
            if not LINUX:
                os.environ["LEANBENCH_TREE"] = mark
                atexit.register(_kill_descendants, mark)
            libc.die_with_parent()
            os.setpgid(0, 0)
            os.dup2(os.open(os.devnull, os.O_RDONLY), _STDIN)
            libc.adopt_orphans()
            serve(options["requests"], options["notices"], mmap.mmap(options["channel"], 0))
        # A service manager signals every process at once; this one must last, to clean up.
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN)
        status = next((status for ended, status in _endings([_STDIN]) if ended == pid), None)
        known: list[int] = []
        if status is None:  # the scheduler hung up first
            if not LINUX:  # while its descendants still have their parents
                known = posix.find_tree(mark)
            _signal_all(pid, signal.SIGTERM)
            list(_endings([], options["grace"]))
        _signal_all(pid, signal.SIGKILL)
        posix.kill_children()
        if not LINUX:  # where nothing can be adopted that has left the process group
            posix.send([*known, *posix.find_tree(mark)], signal.SIGKILL)
        if options["scratch"]:
            import shutil

            shutil.rmtree(options["scratch"], ignore_errors=True)
        if status is not None:
            notify(options["notices"], posix.exit_code(status), last=True)
        os._exit(0)

    def _kill_descendants(mark: str) -> None:
        """Once this process exits, nothing links a child with a hidden environment to the tree."""
        if libc.has_children():
            posix.send(posix.find_tree(mark), signal.SIGKILL)

    def _signal_all(group: int, number: int) -> None:
        below = posix.with_descendants(posix.children(os.getpid()))
        posix.send(below or [-group], number)

    def _endings(watched: list[int], seconds: float | None = None) -> Iterator[tuple[int, int]]:
        """Reap children as they end, until none is left, a watched pipe closes or time is up."""
        woken, wake = os.pipe()
        os.set_blocking(wake, False)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        start = time.monotonic()
        with suppress(ChildProcessError):
            while True:
                pid, status = os.waitpid(-1, os.WNOHANG)
                if pid:
                    yield pid, status
                    continue
                left = None if seconds is None else max(0, start + seconds - time.monotonic())
                ready, _, _ = select.select([woken, *watched], [], [], left)
                if ready != [woken] or left == 0:
                    return
                os.read(woken, 4096)
