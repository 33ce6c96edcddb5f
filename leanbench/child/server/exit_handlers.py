"""Run the target's `atexit` handlers once, in the process that registered them."""

from __future__ import annotations

import atexit
import sys
from typing import Any

from ..module_origins import is_installed


class RegistrationMonitor:
    def __init__(self) -> None:
        self.has_user_handler = False  # one from code that isn't an installed library
        register = atexit.register

        def register_and_record(handler: Any, /, *args: Any, **keywords: Any) -> Any:
            self.has_user_handler |= not is_installed(sys._getframe(1).f_code.co_filename)
            return register(handler, *args, **keywords)

        atexit.register = register_and_record


def discard_inherited() -> None:
    """In a fork: the parent runs the handlers that it registered."""
    atexit._clear()
    if weakref := sys.modules.get("weakref"):  # it has its own registry, as for temporary files
        weakref.finalize._registered_with_atexit = False
        for finalizer in weakref.finalize._registry:
            finalizer.atexit = False


def run_all() -> None:
    atexit._run_exitfuncs()
