"""How much memory some processes hold between them."""

import sys
from contextlib import suppress

import psutil


def exceeds(pids: list[int], kb: float) -> bool:
    """Forks share most of their pages, which must count once. Finding out which is slow."""
    resident = _read(pids, exact=False)
    if sys.platform == "win32" or sum(resident) <= 1024 * kb or max(resident) > 1024 * kb:
        return sum(resident) > 1024 * kb
    return sum(_read(pids, exact=True)) > 1024 * kb


def _read(pids: list[int], exact: bool) -> list[int]:
    found = []
    for pid in pids:
        with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
            process = psutil.Process(pid)
            found.append(process.memory_info().rss)
            if exact:  # a share of each page where the system gives that, or else the private ones
                full = process.memory_full_info()
                found[-1] = getattr(full, "pss", full.uss)
    return found
