"""Reading at an offset, appending, and locks that die with their holder."""

import os
import stat
import sys
from contextlib import suppress

if sys.platform == "win32":
    import msvcrt

    from leanbench.system import win32

    _LOCK_VIOLATION = 33

    def read_at(fd: int, length: int, offset: int) -> bytes:
        os.lseek(fd, offset, os.SEEK_SET)
        return os.read(fd, length)

    def open_to_append(path: str) -> int:
        return os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_BINARY, 0o666)

    def lock(fd: int, offset: int, wait: bool = True) -> bool:
        try:
            win32.lock_byte(msvcrt.get_osfhandle(fd), offset, wait)
        except OSError as error:
            return error.winerror != _LOCK_VIOLATION
        return True

    def unlock(fd: int, offset: int) -> None:
        with suppress(OSError):
            win32.unlock_byte(msvcrt.get_osfhandle(fd), offset)

    def lock_whole(fd: int) -> bool:
        return lock(fd, 0, wait=False)

else:
    import fcntl

    read_at = os.pread

    def open_to_append(path: str) -> int:
        if not (os.path.exists(path) and stat.S_ISFIFO(os.stat(path).st_mode)):
            return os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o666)
        # As a reader of its own pipe, the run would wait for ever once the real reader had left.
        fd = os.open(path, os.O_WRONLY | os.O_NONBLOCK)
        os.set_blocking(fd, True)
        return fd

    def lock(fd: int, offset: int, wait: bool = True) -> bool:
        """Of one byte. False only if another process holds it: some file systems have no locks."""
        try:
            fcntl.lockf(fd, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB), 1, offset)
        except OSError as error:
            return not isinstance(error, BlockingIOError | PermissionError)
        return True

    def unlock(fd: int, offset: int) -> None:
        with suppress(OSError):
            fcntl.lockf(fd, fcntl.LOCK_UN, 1, offset)

    def lock_whole(fd: int) -> bool:
        """Until the descriptor is closed. Unlike `lock`, it keeps out our own other threads."""
        with suppress(BlockingIOError):
            fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        return False
