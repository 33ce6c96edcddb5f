"""POSIX processes. What only Linux tells about them is empty elsewhere."""

from __future__ import annotations

import os
import re
import signal
import sys
from contextlib import suppress
from typing import Any, Iterable

from . import LINUX

assert sys.platform != "win32"

CLOCK_TICK_NANOS = 10**9 // os.sysconf("SC_CLK_TCK")
_LISTS_CHILDREN = os.path.exists(f"/proc/self/task/{os.getpid()}/children")  # a kernel option


def _read(path: str) -> bytes:
    """Without `io`: in a fresh fork, each object that it touches costs a page fault."""
    if not LINUX:
        return b""
    try:
        fd = os.open(path, os.O_RDONLY)
        try:
            return os.read(fd, 1 << 14)
        finally:
            os.close(fd)
    except OSError:
        return b""


def threads(pid: int) -> list[str]:
    with suppress(OSError):
        return os.listdir(f"/proc/{pid}/task") if LINUX else []
    return []


def children(pid: int) -> list[int]:
    if not _LISTS_CHILDREN:
        return [other for other in _everyone() if _stat(other)[1:2] == [b"%d" % pid]]
    lists = (_read(f"/proc/{pid}/task/{thread}/children") for thread in threads(pid))
    return [int(child) for text in lists for child in text.split()]


def _everyone() -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdigit()] if LINUX else []


def _stat(pid: int) -> list[bytes]:
    """State, parent, group, session and so on."""
    return _read(f"/proc/{pid}/stat").rpartition(b")")[2].split()


def with_descendants(pids: Iterable[int]) -> list[int]:
    found = list(pids)
    for pid in found:
        found.extend(children(pid))
    return found


def in_session(session: int) -> list[int]:
    """Slow, but it finds processes whose ancestors are gone."""
    return [pid for pid in _everyone() if _stat(pid)[3:4] == [b"%d" % session]]


def find_tree(mark: str) -> list[int]:
    """Without /proc: processes that have `mark` in their environment, and all below them or us.

    macOS hides the environment of its system programs, so the session that we lead counts too.
    """
    own_pid, processes = os.getpid(), _list_processes()
    found = [own_pid]
    for pid, (_, command) in processes.items():
        with suppress(OSError):
            if pid != own_pid and (mark.encode() in command or os.getsid(pid) == own_pid):
                found.append(pid)
    for ancestor in found:
        found += [
            p for p, (parent, _) in processes.items() if parent == ancestor and p not in found
        ]
    return found[1:]


def _list_processes() -> dict[int, tuple[int, bytes]]:
    """This user's, with parent, command line and environment. macOS's ps has `e` and `ww` too."""
    import subprocess

    argv = ["ps", "xeww", "-o", "pid=", "-o", "ppid=", "-o", "command="]
    streams: Any = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with suppress(OSError), subprocess.Popen(argv, **streams) as ps:
        lines = re.findall(rb"^ *(\d+) +(\d+) (.*)", ps.communicate()[0], re.MULTILINE)
        return {int(pid): (int(parent), rest) for pid, parent, rest in lines if int(pid) != ps.pid}
    return {}


def memory_kb(pid: int, *fields: bytes) -> list[int]:
    """Fields of /proc/PID/status, such as VmRSS."""
    status = _read(f"/proc/{pid}/status")
    rests = (status.partition(field + b":")[2] for field in fields)
    return [int(rest.split(None, 1)[0]) if rest else 0 for rest in rests]


def get_reaped_cpu_nanos(pid: int) -> int:
    """Of the children that a process has waited for, to the nearest clock tick."""
    return sum(map(int, _stat(pid)[13:15])) * CLOCK_TICK_NANOS


def count_writes() -> int:
    return int((_read("/proc/self/io").partition(b"syscw:")[2].split() or [b"0"])[0])


def peak_kb(usage: Any) -> int:
    return int(usage.ru_maxrss // (1024 if sys.platform == "darwin" else 1))


def scheduled_nanos(task: int | str) -> tuple[int, int]:
    """How long a thread has run, and how long it has been ready but kept off the CPU."""
    ran, waited, *_ = _read(f"/proc/{task}/schedstat").split() or (0, 0)
    return int(ran), int(waited)


def has_socket(pid: int) -> bool:
    if LINUX:
        with suppress(OSError), os.scandir(f"/proc/{pid}/fd") as descriptors:
            return any(os.readlink(entry.path).startswith("socket:") for entry in descriptors)
    return False


def send(pids: Iterable[int], number: int) -> None:
    for pid in pids:
        with suppress(OSError):
            os.kill(pid, number)


def kill_children(spared: Iterable[int] = ()) -> None:
    """Kill and reap until none is left: each round's orphans are the next round's children."""
    while doomed := set(children(os.getpid())).difference(spared):
        send(with_descendants(doomed), signal.SIGKILL)
        for pid in doomed:
            with suppress(ChildProcessError):
                os.waitpid(pid, 0)


def exit_code(status: int) -> int:
    """A wait status as `subprocess` gives it: negative for a signal."""
    return -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
