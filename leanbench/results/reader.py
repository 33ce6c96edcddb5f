"""Index a results file by run and benchmark, and load one benchmark's rows at a time.

Only offsets stay in memory, so a file can hold years of runs.
"""

import os
import stat
import sys
import tempfile
import weakref
from array import array
from collections.abc import Iterable, Iterator
from typing import IO

import orjson

from leanbench.errors import LeanbenchError
from leanbench.results.checks import checked, checked_context
from leanbench.results.lines import Warn, refusal, scan
from leanbench.results.row import LONGEST_ROW, Row, tags_of
from leanbench.selection import Shard
from leanbench.system.files import read_at

_MOST_WARNINGS = 20


class Source:
    """An open file, which is closed as soon as none of its series is in use."""

    def __init__(self, file: IO[bytes], name: str, warn: Warn) -> None:
        self.fd, self.name, self._warn, self._warned = file.fileno(), name, warn, 0
        weakref.finalize(self, file.close)

    def warn(self, message: str) -> None:
        self._warned += 1
        if self._warned <= _MOST_WARNINGS:
            self._warn(message)
        elif self._warned == _MOST_WARNINGS + 1:
            self._warn(f"{self.name}: more lines were skipped")


class Series:
    """Where one benchmark's rows of one run are."""

    __slots__ = ("index", "name", "places", "resumed", "source", "tags", "warmup_fraction")

    def __init__(self, source: Source, row: Row) -> None:
        self.source, self.tags = source, tuple(tags_of(row))
        self.name = row["function"]
        self.index = row["benchmark_index"]
        self.warmup_fraction: float = row["config"]["verdict_warmup_fraction"]
        self.resumed = 0  # the latest `resumed_unix_ms` of its rows
        self.places = array("q")  # line, offset and length of each row

    def rows(self) -> Iterator[Row]:
        places = iter(self.places)
        for line, offset, length in zip(places, places, places, strict=True):
            try:
                yield checked(orjson.loads(read_at(self.source.fd, length, offset)))
            except ValueError as error:
                self.source.warn(f"{self.source.name}:{line}: skipped a row: {error}")


class Run:
    def __init__(self, row: Row) -> None:
        self.id = row["run_id"]
        self.suite, self.source = row["suite"], row["source"]
        self.suite_hash, self.roster = row["suite_hash"], row["roster"]
        self.selection = row["selection"]
        self.shard = Shard.parse(row["shard"])
        self.count = row["benchmark_count"]
        if not 0 <= self.count < 2**63:
            raise ValueError("its 'benchmark_count' is impossible")
        self.started = row["env"]["timestamp_unix_ms"]
        self.commit = row["env"]["git_commit"]
        self.series: dict[str, Series] = {}

    @property
    def key(self) -> tuple[str, str, str]:
        return self.suite, self.source, self.id

    def measured_at(self, name: str) -> int:
        return max(self.started, self.series[name].resumed)


class ResultsFile:
    """`runs` is oldest first. A path of `-` is standard input."""

    def __init__(self, path: str, warn: Warn, may_be_empty: bool = False) -> None:
        self.name = "standard input" if path == "-" else path
        self._warnings: list[str] = []
        try:
            file = _seekable(path)
            self._source = Source(file, self.name, warn)
            self.runs = sorted(self._index(file), key=lambda run: run.started)
            self._length = file.tell()
        except OSError as error:
            raise LeanbenchError(f"{self.name}: {error.strerror}") from None
        if not self.runs and not may_be_empty:
            why = "".join(f"\n{warning}" for warning in self._warnings[:1])
            raise refusal(file, self.name, f"{self.name} holds no valid leanbench row{why}")
        for warning in self._warnings:
            self._source.warn(warning)

    def has_gained(self, run_ids: Iterable[str]) -> bool:
        """Whether rows of these runs were appended since it was indexed."""
        fd = self._source.fd
        added = read_at(fd, max(0, os.fstat(fd).st_size - self._length), self._length)
        return any(run_id.encode() in added for run_id in run_ids)

    def _defer(self, message: str) -> None:
        """Held back, because a file that turns out to be something else needs just one message."""
        if len(self._warnings) <= _MOST_WARNINGS:
            self._warnings.append(message)

    def _index(self, file: IO[bytes]) -> list[Run]:
        runs: dict[tuple[object, ...], Run] = {}
        for found, line, offset, length in scan(file, self.name, self._defer):
            key, name = (found["suite"], found["run_id"]), found["function"]
            try:
                if not (run := runs.get(key)) or not (series := run.series.get(name)):
                    row = checked_context(checked(found))
                    run = run or runs.setdefault(key, Run(row))
                    series = run.series.setdefault(row["function"], Series(self._source, row))
                series.places.fromlist([line, offset, length])
                if found.get("resumed_unix_ms"):
                    series.resumed = max(series.resumed, checked(found)["resumed_unix_ms"])
            except (ValueError, LeanbenchError) as error:
                self._defer(f"{self.name}:{line}: skipped a row: {error}")
        return list(runs.values())


def _seekable(path: str) -> IO[bytes]:
    file = sys.stdin.buffer if path == "-" else open(path, "rb", buffering=1 << 18)  # noqa: SIM115
    if path != "-" and stat.S_ISREG(os.fstat(file.fileno()).st_mode):
        return file
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    while block := file.read(LONGEST_ROW + 1):
        copy.write(block)
        if b"\n" not in block:  # the end, or a line that will be refused and may never end
            break
    copy.seek(0)
    return copy
