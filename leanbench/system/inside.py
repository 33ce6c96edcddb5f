"""What a child can learn about itself, and ask of the system, while it measures."""

from __future__ import annotations

import _thread
import gc
import os
import stat
import sys
import time
from contextlib import contextmanager, suppress
from itertools import cycle, repeat
from typing import Any, Iterator, NamedTuple

from . import CPU_TICK_NANOS, LINUX


class Memory(NamedTuple):
    """In kB. Where the system tells less, the peak stands in."""

    peak: int
    resident: int
    anonymous: int
    files: int = 0


class Usage(NamedTuple):
    faults: int
    kernel_nanos: int
    sleeps: int = 0


def _descriptors(numbers: Any) -> set[object]:
    """Each with its inode, but for devices, which have no position to share."""
    found: set[object] = set()
    for number in map(int, numbers):
        with suppress(OSError):
            if not stat.S_ISCHR((status := os.fstat(number)).st_mode):
                found.add((number, status.st_ino))
    return found


_ignored_pids: set[int] = set()  # children that do none of the target's work


if sys.platform == "win32":
    from . import win32

    def _count_job_processes() -> tuple[int, int]:
        """Ever started, and running. Outside a child, we may not be the only one."""
        return win32.own_job.totals()[0], len(win32.own_job.pids())

    _job_baseline = _count_job_processes()

    def memory() -> Memory:
        own = win32.usage(win32.THIS_PROCESS)
        return Memory(own.peak_kb, own.resident_kb, own.resident_kb)

    def usage() -> Usage:
        own = win32.usage(win32.THIS_PROCESS)
        return Usage(own.faults, own.kernel_nanos)

    def helpers_cpu() -> int:
        """Each counts for a tick at the least, or a short one would be missed."""
        count, nanos = win32.own_job.totals()
        if (started := count - _job_baseline[0]) <= 0:
            return 0
        return max(nanos - time.process_time_ns(), started * CPU_TICK_NANOS)

    def has_had_helpers() -> bool:
        return helpers_cpu() > 0 or has_unseen_helpers()

    def has_unseen_helpers() -> bool:
        """Wine lists a job's processes, but keeps no totals."""
        return not helpers_cpu() and len(win32.own_job.pids()) > _job_baseline[1]

    def open_files() -> set[object]:
        """Sockets and databases have no descriptor here, so their objects are looked for."""
        kinds = [("_sqlite3", "Connection"), ("_socket", "socket")]
        loaded = tuple(getattr(sys.modules[m], name) for m, name in kinds if m in sys.modules)
        held = {
            id(one) for one in (gc.get_objects() if loaded else ()) if issubclass(type(one), loaded)
        }
        return _descriptors(range(64)) | held

else:
    from resource import RUSAGE_CHILDREN, RUSAGE_SELF, getrusage

    from . import libc, posix

    def memory() -> Memory:
        if LINUX:
            return Memory(*posix.memory_kb(os.getpid(), b"VmHWM", b"VmRSS", b"RssAnon", b"RssFile"))
        peak = posix.peak_kb(getrusage(RUSAGE_SELF))
        return Memory(peak, peak, peak)

    def usage() -> Usage:
        own = getrusage(RUSAGE_SELF)
        return Usage(own.ru_minflt, round(own.ru_stime * 1e9), own.ru_nvcsw)

    def helpers_cpu() -> int:
        """CPU time of the processes that the target has started, ended or still running."""
        ended = getrusage(RUSAGE_CHILDREN)
        nanos = round((ended.ru_utime + ended.ru_stime) * 1e9)
        for pid in _helpers():
            with suppress(OSError):
                nanos += time.clock_gettime_ns(~pid << 3 | 2)  # Linux's id for a process's clock
                nanos += posix.get_reaped_cpu_nanos(pid)  # as of a forkserver's workers
        return nanos

    def _helpers() -> list[int]:
        children = posix.children(os.getpid()) if libc.has_children() else []
        return posix.with_descendants(set(children) - _ignored_pids)

    def has_had_helpers() -> bool:
        return libc.has_children() or getrusage(RUSAGE_CHILDREN).ru_minflt > _INHERITED_FAULTS

    def has_unseen_helpers() -> bool:
        """Whether any are running whose CPU time `helpers_cpu` can't read."""
        if LINUX or not _ignored_pids:
            return not LINUX and libc.has_children()
        # A test's process has other children, such as the resource tracker of an earlier pool.
        multiprocessing = sys.modules.get("multiprocessing")
        return bool(multiprocessing and multiprocessing.active_children())

    _INHERITED_FAULTS = getrusage(RUSAGE_CHILDREN).ru_minflt

    def open_files() -> set[object]:
        return _descriptors(os.listdir("/proc/self/fd" if LINUX else "/dev/fd"))


def queued_nanos() -> int:
    """How long this process's threads and helpers have stood in the kernel's run queue."""
    if sys.platform == "linux" and LINUX:
        threads = posix.threads(os.getpid()) if _thread._count() else ["self"]
        return sum(posix.scheduled_nanos(task)[1] for task in (*threads, *map(str, _helpers())))
    return 0


@contextmanager
def ignore_helper(pid: int) -> Iterator[None]:
    """Within, that running child and its descendants are not taken for the target's."""
    global _job_baseline
    if sys.platform == "win32":
        _job_baseline = _count_job_processes()
    _ignored_pids.add(pid)
    try:
        yield
    finally:
        _ignored_pids.remove(pid)


def get_cpu_tick_nanos() -> int:
    """The resolution of CPU time, which is coarse for processes that a helper has waited for."""
    if sys.platform == "linux" and any(map(posix.get_reaped_cpu_nanos, _helpers())):
        return posix.CLOCK_TICK_NANOS
    return CPU_TICK_NANOS


def count_writes() -> int:
    """This process's write system calls so far; 0 where the system doesn't tell."""
    if sys.platform == "linux":
        return posix.count_writes()
    return 0


def has_socket() -> bool:
    return sys.platform == "linux" and posix.has_socket(os.getpid())


def on_each_core() -> Iterator[None]:
    """Move this thread from core to core without end, and leave it as free to move as it was."""
    if sys.platform == "linux" and LINUX and len(allowed := os.sched_getaffinity(0)) > 1:
        for core in cycle(allowed):
            os.sched_setaffinity(0, {core})
            os.sched_setaffinity(0, allowed)
            yield
    yield from repeat(None)


def keep_freed_memory() -> None:
    """Have glibc's allocator reuse blocks of any size, as it does small ones.

    Otherwise every call above some size pays for fresh pages, a step that looks like growth.
    """
    _tune_malloc(most_mappings=0, trim_above=-1)


def renew_freed_memory() -> None:
    """Swap the free top of the heap for untouched huge pages, where the system has those.

    A warm-up leaves that much behind, and every fork would otherwise copy it page by page.
    """
    if sys.platform == "linux" and hasattr(libc.library, "malloc_trim"):
        end = libc.heap_end()
        libc.library.malloc_trim(0)
        libc.reserve_huge_pages(end - libc.heap_end())


def return_freed_memory() -> None:
    """Leave the allocator as glibc tunes it in a long-running process, such as a test run."""
    _tune_malloc(most_mappings=1 << 16, trim_above=64 << 20)


def _tune_malloc(most_mappings: int, trim_above: int) -> None:
    chosen = any(name.startswith("MALLOC_") for name in os.environ)
    if sys.platform == "linux" and hasattr(libc.library, "mallopt") and not chosen:
        # M_TRIM_THRESHOLD, M_MMAP_THRESHOLD and M_MMAP_MAX
        for option, value in ((-1, trim_above), (-3, 32 << 20), (-4, most_mappings)):
            libc.library.mallopt(option, value)


def reset_peak() -> None:
    """As far as the system allows, so that the peak shows what is taken from now on."""
    if sys.platform == "linux" and LINUX:
        if hasattr(libc.library, "malloc_trim"):  # glibc would reuse what prep freed, and not grow
            libc.library.malloc_trim(0)
        with suppress(OSError), open("/proc/self/clear_refs", "w") as control:
            control.write("5")
