"""Load the target once, then serve each request: in a fork of its own, or else in this process."""

from __future__ import annotations

import _thread
import faulthandler
import gc
import json
import mmap
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from itertools import chain
from typing import Any, Callable, NoReturn

from ...system import FORKS, forks, inside
from ...system.supervisor import notify
from ..protocol.channel import NOTIFIED, PREP, SharedMemoryChannel
from ..protocol.messages import Request, Setup
from . import exit_handlers
from .dispatch import Dispatcher


def serve(
    requests_fd: int,
    notices_fd: int,
    memory: mmap.mmap,
    after_handling: Callable[[], object] = bool,
) -> NoReturn:
    # The C stack would displace the target's own lines from what a row keeps of a crash.
    options: dict[str, Any] = {"c_stack": False} if sys.version_info >= (3, 14) else {}
    faulthandler.enable(**options)
    server_pid, pipe_inodes = os.getpid(), _get_inodes(requests_fd, notices_fd)
    channel = SharedMemoryChannel(memory)
    from ..tasks import function  # noqa: F401  the usual task, while the scheduler is starting

    lines = os.fdopen(requests_fd, "rb")
    setup_line, first_line = lines.readline(), lines.readline()  # before the target can close it
    if not first_line:
        os._exit(0)
    setup: Setup = json.loads(setup_line)
    if "teardown" in setup["codes"]:
        signal.signal(signal.SIGTERM, _raise_exit)
    monitor, open_files = exit_handlers.RegistrationMonitor(), inside.open_files()
    dispatcher = Dispatcher(setup, channel)

    def can_serve_several() -> bool:
        """Rows must not share a file's offset, a connection, or an exit handler."""
        would_share = monitor.has_user_handler or inside.open_files() != open_files
        is_allowed = setup["allows_several_rows"] and not dispatcher.load_error
        return is_allowed and not would_share and (not FORKS or forks.are_safe())

    def serve_in_fork(request: Request) -> None:
        exit_handlers.discard_inherited()
        dispatcher.serve_request(request, after_handling)
        exit_handlers.run_all()
        # The scheduler can plan the next row while this process is exiting.
        if os.getppid() == server_pid and _get_inodes(requests_fd, notices_fd) == pipe_inodes:
            channel.set_flag(NOTIFIED, True)
            notify(notices_fd, 0, last=False)

    helpers = None
    for request in map(json.loads, chain([first_line], lines)):
        channel.begin_step(PREP, request["size"])
        if helpers is None or request.get("preload"):  # user code has run here, or is about to
            for name in request.get("preload", ()):
                with suppress(Exception):
                    import_module(name)
            if not can_serve_several():
                dispatcher.serve_request(request, after_handling)
                break  # so the next row gets a new interpreter
            helpers = forks.helpers()  # started at import, and needed by every row
            gc.freeze()
        if FORKS:
            channel.set_flag(NOTIFIED, False)
            exit_code = forks.run(serve_in_fork, request, spared=helpers)
            if not channel.get_flag(NOTIFIED):
                notify(notices_fd, exit_code, last=False)
            continue
        # Importing for every row would be slow, so rows take turns where that changes no result.
        is_reusable = dispatcher.serve_request(request, after_handling).get(
            "is_interpreter_reusable"
        )
        if (
            not (is_reusable and can_serve_several())
            or _thread._count()
            or inside.has_had_helpers()
        ):
            break
        notify(notices_fd, 0, last=False)
    exit_handlers.run_all()
    os._exit(0)


def _raise_exit(*_: Any) -> None:
    """Unwinds through the teardown of a row that is being stopped."""
    raise SystemExit


def _get_inodes(*fds: int) -> list[int]:
    """These change if the target closes a descriptor, even if it then opens a file of its own."""
    with suppress(OSError):
        return [os.fstat(fd).st_ino for fd in fds]
    return []
