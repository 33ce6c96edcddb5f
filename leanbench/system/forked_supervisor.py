"""Start supervisors as forks of this process, so that their rows see what a call here would.

The scheduler is another process, whose pipes are opened through /proc.
"""

import gc
import os
import signal
import sys
import warnings
from typing import Any

from leanbench.system import FORKS, supervisor

if sys.platform == "linux":
    from leanbench.system import inherited, posix

_OPEN_FLAGS = {
    "stdin": os.O_RDONLY,
    "stderr": os.O_WRONLY,
    "requests": os.O_RDONLY,
    "notices": os.O_WRONLY,
    "channel": os.O_RDWR,
}


class SupervisorForker:
    def __init__(self, serve: supervisor.Serve, scheduler_pid: int) -> None:
        self._serve, self._fd_directory = serve, f"/proc/{scheduler_pid}/fd"
        self._running_pids: set[int] = set()

    @property
    def is_available(self) -> bool:
        return FORKS and os.access(self._fd_directory, os.R_OK)

    def fork_supervisor(self, options: dict[str, Any], scheduler_fds: dict[str, int]) -> int:
        """Its process id. `scheduler_fds` has the keys of `_OPEN_FLAGS`."""
        if sys.platform == "linux":
            fds = {
                name: os.open(f"{self._fd_directory}/{fd}", _OPEN_FLAGS[name])
                for name, fd in scheduler_fds.items()
            }
            with warnings.catch_warnings(action="ignore"):  # about threads, as of xdist
                pid = os.fork()
            if pid == 0:
                try:
                    _supervise(self._serve, options, fds)
                finally:
                    os._exit(1)
            for fd in fds.values():
                os.close(fd)
            self._running_pids.add(pid)
            return pid
        raise OSError("a test's process is forked only on Linux")

    def poll_supervisor(self, pid: int, wait: bool = False) -> int | None:
        """Its exit code, if it has ended."""
        if sys.platform == "linux":
            try:
                ended_pid, status = os.waitpid(pid, 0 if wait else os.WNOHANG)
            except ChildProcessError:  # the caller ignores SIGCHLD
                ended_pid, status = pid, 0
            self._running_pids.discard(ended_pid)
            return posix.exit_code(status) if ended_pid else None
        return None

    def close(self) -> None:
        """Once the scheduler has ended, so does each supervisor."""
        for pid in list(self._running_pids):
            self.poll_supervisor(pid, wait=True)


if sys.platform == "linux":

    def _supervise(serve: supervisor.Serve, options: dict[str, Any], fds: dict[str, int]) -> None:
        os.setsid()
        gc.freeze()  # a finaliser here could delete the files of the real process
        signal.set_wakeup_fd(-1)
        for number in (signal.SIGTERM, signal.SIGALRM, signal.SIGIO, signal.SIGBUS):
            signal.signal(number, signal.SIG_DFL)
        standard_fds = fds.pop("stdin"), os.open(os.devnull, os.O_WRONLY), fds.pop("stderr")
        for standard_fd, fd in enumerate(standard_fds):
            os.dup2(fd, standard_fd)
        with inherited.fail_safely():
            decoys = inherited.Decoys(options["scratch"], {0, 1, 2, *fds.values()})

        def arm_and_serve(*channels: Any) -> None:
            with inherited.fail_safely():
                decoys.arm()
            serve(*channels)

        supervisor.supervise(options | fds, arm_and_serve)
