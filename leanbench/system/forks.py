"""Give a row a forked process of its own."""

from __future__ import annotations

import os
import signal
import sys
from typing import Any, Callable

if sys.platform == "linux":
    from . import libc, posix


def are_safe() -> bool:
    """Threads don't survive a fork, though their locks do; and the fork must be ours to reap."""
    if sys.platform == "linux":
        alone = len(posix.threads(os.getpid())) == 1
        return alone and signal.getsignal(signal.SIGCHLD) == signal.SIG_DFL
    return False


def abandon_caller_fork() -> None:
    """End as on touching a decoy of inherited.py, so that the calls move to the test's process."""
    if sys.platform == "linux":
        signal.raise_signal(signal.SIGIO)


def helpers() -> list[int]:
    if sys.platform == "linux":
        return posix.children(os.getpid())
    return []


def run(work: Callable[[Any], None], job: Any, spared: list[int]) -> int:
    """Its exit code. What it leaves behind is killed."""
    if sys.platform == "linux":
        if (pid := os.fork()) == 0:
            work(job)
            os._exit(0)
        _, status = os.waitpid(pid, 0)
        if spared or libc.has_children():
            posix.kill_children(spared)
        return posix.exit_code(status)
    raise OSError("rows are forked only on Linux")
