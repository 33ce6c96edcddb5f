"""The few Windows calls that the standard library lacks."""

from __future__ import annotations

import ctypes
import sys
from ctypes import byref, c_size_t, c_ssize_t, c_uint32, c_uint64, c_void_p, sizeof
from typing import Any, NamedTuple

assert sys.platform == "win32"

SUSPENDED, OWN_CTRL_C = 0x4, 0x200  # creation flags
THIS_PROCESS = -1
_ACCOUNTING, _PROCESS_IDS, _EXTENDED_LIMITS = 1, 3, 9
_KILL_ON_CLOSE, _NO_CRASH_DIALOG = 0x2000, 0x400
_MOST_LISTED = 1024

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.GetStdHandle.restype = c_void_p


def _call(name: str, handle: int | None, *arguments: Any) -> None:
    if not getattr(_kernel, name)(c_void_p(handle), *arguments):
        raise ctypes.WinError(ctypes.get_last_error())


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION. Its parts of no interest here have no names."""

    _fields_ = [
        ("_times", c_uint64 * 2),
        ("flags", c_uint32),
        ("_working_set", c_size_t * 2),
        ("_count", c_uint32),
        ("_affinity", c_size_t),
        ("_classes", c_uint32 * 2),
        ("_io", c_uint64 * 6),
        ("_memory_limits", c_size_t * 2),
        ("process_peak", c_size_t),
        ("job_peak", c_size_t),
    ]


class _Accounting(ctypes.Structure):
    _fields_ = [("times", c_uint64 * 4), ("counts", c_uint32 * 4)]


class _ProcessIds(ctypes.Structure):
    _fields_ = [("counts", c_uint32 * 2), ("ids", c_size_t * _MOST_LISTED)]


class _MemoryCounters(ctypes.Structure):
    _fields_ = [("size", c_uint32), ("faults", c_uint32), ("bytes", c_size_t * 8)]


class Usage(NamedTuple):
    user_nanos: int
    kernel_nanos: int
    faults: int
    peak_kb: int
    resident_kb: int


def usage(process: int) -> Usage:
    counters, times = _MemoryCounters(), [c_uint64() for _ in range(4)]
    _call("K32GetProcessMemoryInfo", process, byref(counters), sizeof(counters))
    _call("GetProcessTimes", process, *map(byref, times))
    peak, resident = counters.bytes[:2]
    return Usage(
        100 * times[3].value, 100 * times[2].value, counters.faults, peak >> 10, resident >> 10
    )


class Job:
    """A process and all that it starts. Without a handle, it is this process's innermost job."""

    def __init__(self, handle: int | None = None) -> None:
        self._handle = handle

    @classmethod
    def around(cls, suspended: int) -> Job:
        """Let a new process go."""
        job = cls.of(suspended)
        ctypes.WinDLL("ntdll").NtResumeProcess(c_void_p(suspended))
        return job

    @classmethod
    def of(cls, process: int) -> Job:
        """Its tree ends when the job is closed, as it is if we are killed."""
        job, limits = _kernel.CreateJobObjectW(None, None), _Limits()
        limits.flags = _KILL_ON_CLOSE | _NO_CRASH_DIALOG
        _call("SetInformationJobObject", job, _EXTENDED_LIMITS, byref(limits), sizeof(limits))
        _call("AssignProcessToJobObject", job, c_void_p(process))
        return cls(job)

    def _query(self, kind: int, into: Any) -> Any:
        _kernel.QueryInformationJobObject(
            c_void_p(self._handle), kind, byref(into), sizeof(into), None
        )
        return into

    def pids(self) -> list[int]:
        found = self._query(_PROCESS_IDS, _ProcessIds())
        return list(found.ids[: found.counts[1]])

    def totals(self) -> tuple[int, int]:
        """How many processes it has ever had, and their CPU time in nanoseconds."""
        found = self._query(_ACCOUNTING, _Accounting())
        return found.counts[1], 100 * sum(found.times[:2])

    def peak_kb(self) -> int:
        """The most that one of its processes has committed."""
        return int(self._query(_EXTENDED_LIMITS, _Limits()).process_peak >> 10)

    def kill(self) -> None:
        _call("TerminateJobObject", self._handle, 1)

    def close(self) -> None:
        _call("CloseHandle", self._handle)


own_job = Job()  # `supervisor.main` replaces it, before `inside` is imported


class _Overlapped(ctypes.Structure):
    _fields_ = [("_status", c_ssize_t * 2), ("offset", c_uint64), ("_event", c_void_p)]


def lock_byte(file: int, offset: int, wait: bool) -> None:
    exclusive, at_once = 2, 1
    flags = exclusive | (0 if wait else at_once)
    _call("LockFileEx", file, flags, 0, 1, 0, byref(_Overlapped(offset=offset)))


def unlock_byte(file: int, offset: int) -> None:
    _call("UnlockFileEx", file, 0, 1, 0, byref(_Overlapped(offset=offset)))


def enable_colour() -> bool:
    """Whether standard output is a console that now takes ANSI escapes."""
    output, mode = c_void_p(_kernel.GetStdHandle(-11)), c_uint32()
    return bool(
        _kernel.GetConsoleMode(output, byref(mode))
        and _kernel.SetConsoleMode(output, mode.value | 4)
    )
