"""Calls that only the C library offers. Only children need them, and ctypes is slow to import."""

import ctypes
import mmap
import os
import signal
import sys

from . import LINUX

assert sys.platform != "win32"

library = ctypes.CDLL(None)
_SIGINFO = ctypes.create_string_buffer(256)
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER, _MADV_HUGEPAGE = 1, 36, 14


def adopt_orphans() -> None:
    """Keep every descendant in this process's tree, even one that daemonises."""
    if LINUX:
        library.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def die_with_parent() -> None:
    if LINUX:
        library.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


def heap_end() -> int:
    library.sbrk.restype = ctypes.c_size_t
    return int(library.sbrk(ctypes.c_ssize_t(0)))


def reserve_huge_pages(size: int) -> None:
    """Grow the heap by a block that is left free."""
    library.malloc.restype = ctypes.c_size_t
    block = library.malloc(ctypes.c_size_t(size))
    first_page = block - block % mmap.PAGESIZE
    library.madvise(ctypes.c_void_p(first_page), ctypes.c_size_t(size), _MADV_HUGEPAGE)
    library.free(ctypes.c_void_p(block))


def has_children() -> bool:
    """Far cheaper than listing them."""
    # os.waitid came to macOS only in Python 3.13.
    flags = os.WEXITED | os.WNOHANG | os.WNOWAIT
    return bool(library.waitid(os.P_ALL, 0, _SIGINFO, flags) == 0)
