"""Start a child. This is imported before a suite is read, so it imports little."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from leanbench.system.launch import Launch, Tree

if sys.platform == "win32":
    from leanbench.system.windows_tree import WindowsTree as _Tree
else:
    from leanbench.system.posix_tree import PosixTree as _Tree

_early: list[Tree] = []


def own_all_children() -> None:
    """For a process that is ours alone: on Windows, a child is in no job of its own at first."""
    if sys.platform == "win32":
        from leanbench.system import win32

        win32.Job.of(win32.THIS_PROCESS)


@contextmanager
def starting_early() -> Iterator[None]:
    """Let the usual child boot while we do. It runs no user code until it is sent its set-up."""
    with suppress(OSError):  # the start that is needed will report it
        _early.append(_Tree(Launch({})))
    try:
        yield
    finally:
        _dismiss()


def start(launch: Launch) -> Tree:
    with suppress(IndexError):
        if launch == Launch({}):
            return _early.pop()
    _dismiss()
    return _Tree(launch)


def _dismiss() -> None:
    with suppress(IndexError):
        _early.pop().end(idle=False)
