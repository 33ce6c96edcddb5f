"""Keep a fork of a test's process from using the descriptors and shared memory that it inherits.

A buffer would be flushed twice, and a connection or a lock used from two processes. So each is
replaced by a decoy, whose first use kills the fork with SIGIO or SIGBUS. Linux only.
"""

import _socket
import fcntl
import mmap
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ctypes import c_size_t, c_void_p

from . import forks, libc

assert sys.platform == "linux"

_MAP_FIXED = 0x10
_PACKET_OVERHEAD = 64  # one packet then fills the buffer, so one read frees it
_DECOY_FILE_BYTES = 1 << 40  # sparse; SQLite deletes the journal of a file that seems empty


class Decoys:
    def __init__(self, directory: str, kept_fds: set[int]) -> None:
        """`directory` is empty, and ours."""
        inherited = [fd for fd in map(int, os.listdir("/proc/self/fd")) if fd not in kept_fds]
        modes = {fd: mode for fd in inherited if (mode := _get_mode(fd))}
        self._directory = os.open(directory, os.O_RDONLY)
        file = os.open(os.path.join(directory, "decoy"), os.O_RDWR | os.O_CREAT)
        os.ftruncate(file, _DECOY_FILE_BYTES)
        self._socket, self._peer = _socket.socketpair(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
        for fd, mode in modes.items():
            if not (stat.S_ISCHR(mode) or stat.S_ISDIR(mode)):  # which have no state to share
                os.dup2(file if stat.S_ISREG(mode) else self._socket.fileno(), fd, False)
        _replace_shared_memory(os.open(os.path.join(directory, "empty"), os.O_RDWR | os.O_CREAT))

    def arm(self) -> None:
        """From now on a use kills this process's group."""
        for fd in (self._directory, self._peer.fileno()):
            fcntl.fcntl(fd, fcntl.F_SETOWN, -os.getpgrp())
        fcntl.fcntl(self._directory, fcntl.F_NOTIFY, fcntl.DN_ACCESS | fcntl.DN_MODIFY)
        fcntl.fcntl(self._peer.fileno(), fcntl.F_SETFL, os.O_ASYNC | os.O_NONBLOCK)
        # A write makes the peer readable. A read makes it writable, once a send has found it full.
        buffer_size = _socket.SOL_SOCKET, _socket.SO_SNDBUF
        self._peer.setsockopt(*buffer_size, 1)
        with suppress(BlockingIOError):
            while self._peer.send(bytes(self._peer.getsockopt(*buffer_size) - _PACKET_OVERHEAD)):
                pass


@contextmanager
def fail_safely() -> Iterator[None]:
    """Where the system can't provide a decoy, end as if one had been used."""
    try:
        yield
    except OSError:
        forks.abandon_caller_fork()


def _get_mode(fd: int) -> int | None:
    """An epoll or event descriptor has no file type, but does have permissions."""
    with suppress(OSError):  # the descriptor of the listing itself
        return os.fstat(fd).st_mode
    return None


def _replace_shared_memory(empty_file: int) -> None:
    """As SQLite's index of its log is. Touching a page beyond the end of a file raises SIGBUS."""
    with open("/proc/self/maps", "rb") as maps:
        ranges = [line.split()[0] for line in maps if line.split()[1] == b"rw-s"]
    protection, flags = mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_SHARED | _MAP_FIXED
    for start, end in ((int(text, 16) for text in one.split(b"-")) for one in ranges):
        libc.library.mmap(
            c_void_p(start), c_size_t(end - start), protection, flags, empty_file, c_size_t(0)
        )
