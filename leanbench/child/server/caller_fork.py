"""Serve as a fork of a test or a notebook, for as long as the calls could be discarded unnoticed.

The fork is killed wherever it turns out to need its parent, so it must have nothing half done by
then. It is therefore also killed just before its first effect outside the process.
"""

from __future__ import annotations

import mmap
import sys
from typing import Any, NoReturn

from ...system.forks import abandon_caller_fork
from ..calling.side_effects import intercept_side_effects
from . import exit_handlers, fork_server
from .wakeups import read_backlogs


def serve_in_caller_fork(
    wait_objects: list[Any], requests_fd: int, notices_fd: int, memory: mmap.mmap
) -> NoReturn:
    exit_handlers.discard_inherited()
    shared_sys: Any = sys.modules["sys"]
    inherited = shared_sys.stdout, shared_sys.stderr  # noqa: F841  held, or they would be flushed
    shared_sys.stdout, shared_sys.stderr = (open(fd, "w", closefd=False) for fd in (1, 2))  # noqa: SIM115
    sys.settrace(None)  # coverage.py's
    intercept_side_effects(lambda event: abandon_caller_fork())
    backlogs = read_backlogs(wait_objects)

    def check_wakeups() -> None:
        if read_backlogs(wait_objects) != backlogs:
            abandon_caller_fork()

    fork_server.serve(requests_fd, notices_fd, memory, check_wakeups)
