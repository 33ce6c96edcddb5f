"""Stop user code before it changes a file, starts a process or opens a connection."""

from __future__ import annotations

import os
import sys
from typing import Any, Callable

from ..module_origins import HARNESS_DIRECTORY
from ..protocol.errors import FatalError

_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_WATCHED_EVENTS = frozenset(
    """
    os.chmod os.chown os.exec os.fork os.kill os.link os.mkdir os.posix_spawn os.remove os.rename
    os.rmdir os.symlink os.system os.truncate os.utime socket.connect socket.sendto subprocess.Popen
    open sqlite3.connect
    """.split()  # noqa: SIM905
)
_TRUSTED_CALLERS = (os.path.join(os.path.dirname(HARNESS_DIRECTORY), "system"), "<frozen importlib")


def intercept_side_effects(on_attempt: Callable[[str], None]) -> None:
    """For the rest of this process. Compiled code that raises no audit event is not seen."""

    def on_audit_event(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _WATCHED_EVENTS or not _is_side_effect(event, arguments):
            return
        if not sys._getframe(1).f_code.co_filename.startswith(_TRUSTED_CALLERS):
            on_attempt(event)

    sys.addaudithook(on_audit_event)


def raise_side_effect_error(event: str) -> None:
    message = f"it was stopped at {event}, which the test's patches may have prevented"
    raise FatalError({"failure": "load", "error": message})


def _is_side_effect(event: str, arguments: tuple[Any, ...]) -> bool:
    if event == "open":
        is_path = not isinstance(arguments[0], int) and arguments[0] != os.devnull
        return is_path and bool(arguments[2] & _WRITE_FLAGS)
    return event != "sqlite3.connect" or arguments[0] != ":memory:"
