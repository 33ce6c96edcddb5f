"""Instruction counts from valgrind's callgrind, on Linux."""

from __future__ import annotations

import os
import re
import sys
import threading
from contextlib import contextmanager
from typing import Any, Callable, Iterator

NO_VGDB = "valgrind's vgdb is not on PATH (some distributions package it separately)"

_PREFIX = "callgrind."
_SUMMARY = re.compile(rb"^summary: (\d+)", re.MULTILINE)
_END = b"end of dumps\n"
# A fork inherits the counters and an exec loses them, so they are written out and reset first.
_NEW_PROCESS = ("fork", "_Fork", "vfork", "clone", "clone3", "execve", "execveat")


class NotCounted(Exception):
    pass


def wrapper(folder: str, whole_process: bool) -> list[str]:
    """What to put before a command line. Unless the whole is wanted, `count` marks the part."""
    output = os.path.join(folder.replace("%", "%%"), "dumps" if whole_process else _PREFIX + "%p")
    common = ["-q", "--trace-children=yes", f"--callgrind-out-file={output}"]
    part = ["--dump-before=getppid", "--instr-atstart=no", "--trace-children-skip=*/vgdb"]
    whole = ["--vgdb=no", "--combine-dumps=yes", *(f"--dump-before={f}" for f in _NEW_PROCESS)]
    scope = whole if whole_process else [*part, _pipes(folder)]
    # With DEBUGINFOD_URLS, valgrind queries that server for each library's symbols.
    valgrind = ["/usr/bin/env", "-u", "DEBUGINFOD_URLS", "valgrind"]
    return [*valgrind, "--command-line-only=yes", "--tool=callgrind", *common, *scope]


def _pipes(folder: str) -> str:
    return f"--vgdb-prefix={os.path.join(folder, 'vgdb')}"


def start(folder: str) -> None:
    """Counting begins here, since imports and prep run many times faster without it."""
    order = [_pipes(folder), "--max-invoke-ms=0", f"--pid={os.getpid()}", "instrumentation", "on"]
    if sys.platform == "linux":
        quiet = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2)]
        # valgrind implements posix_spawn with fork, so a failed exec shows only as status 127.
        pid = os.posix_spawnp("vgdb", ["vgdb", *order], os.environ, file_actions=quiet)
        while not (ended := os.waitpid(pid, os.WNOHANG))[0]:  # valgrind listens only as code runs
            pass
        if not ended[1]:
            return
        if os.WEXITSTATUS(ended[1]) == 127:
            raise NotCounted(NO_VGDB)
    raise NotCounted("valgrind's vgdb could not switch counting on")


@contextmanager
def collecting(folder: str) -> Iterator[list[int]]:
    """The counts in all of a command's dumps. They share a pipe, which no exec can overwrite."""
    path, counts = os.path.join(folder, "dumps"), []
    if sys.platform == "linux":
        os.mkfifo(path)
    held = os.open(path, os.O_RDWR)  # so that the reader doesn't see the end too soon

    def read() -> None:
        with open(path, "rb") as dumps:
            for line in dumps:
                if line == _END:
                    return
                if line.startswith(b"summary: "):
                    counts.append(int(line.split()[1]))

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    try:
        yield counts
    finally:
        os.write(held, b"\n" + _END)
        reader.join()
        os.close(held)
        os.remove(path)
    if not counts:
        raise NotCounted("valgrind counted nothing")


def count(action: Callable[[], Any], folder: str) -> int:
    """Each getppid makes callgrind dump its counters, in numbered files, and reset them."""
    os.getppid()
    action()
    os.getppid()
    ours = f"{_PREFIX}{os.getpid()}."
    dumps = _take_dumps(folder)
    numbered = sorted(
        (int(name[len(ours) :]), dumps[name]) for name in dumps if name.startswith(ours)
    )
    if len(numbered) < 2:
        raise NotCounted("valgrind counted nothing")
    return sum(total for _, total in numbered[1:])  # the first holds all that came before


def _take_dumps(folder: str) -> dict[str, int]:
    totals = {}
    for entry in os.scandir(folder):
        if entry.name.startswith(_PREFIX):
            with open(entry.path, "rb") as dump:
                found = _SUMMARY.search(dump.read(1 << 16))
            totals[entry.name] = int(found[1]) if found else 0
            os.remove(entry.path)
    return totals
