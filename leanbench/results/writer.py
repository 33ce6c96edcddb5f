"""Append rows so that no crash, full disk or second writer can damage those before."""

import codecs
import io
import os
import threading
import zlib
from contextlib import suppress

import orjson

from leanbench.errors import LeanbenchError
from leanbench.results.lines import ROW_START, scan
from leanbench.results.row import LONGEST_ROW, Row
from leanbench.system import files

_LOCKS = 1 << 62  # bytes far beyond any row: one for appending, and one for each run


class Writer:
    def __init__(self, path: str) -> None:
        self._path = path
        self._lock = threading.Lock()  # a file's locks tell processes apart, not threads
        if path == "-":
            raise LeanbenchError("-o needs a file: standard output is for the report")
        try:
            self._fd = files.open_to_append(path)
            head = (
                files.read_at(self._fd, 2 * LONGEST_ROW, 0) if os.fstat(self._fd).st_size else b""
            )
        except OSError as error:
            raise LeanbenchError(f"can't write {path}: {error.strerror}") from None
        if not _holds_rows(head, path):
            self.close()
            raise LeanbenchError(f"{path} is not a results file; name another with -o")

    def claim(self, run_id: str) -> None:
        """Until this is closed, no other process can add to the run."""
        if not files.lock(self._fd, _LOCKS + 1 + zlib.crc32(run_id.encode()), wait=False):
            raise LeanbenchError(f"run {run_id} is being measured by another process")

    def append(self, row: Row) -> None:
        line = orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE)
        if len(line) > LONGEST_ROW:
            limit = f"a row can be at most {LONGEST_ROW >> 20} MB"
            raise LeanbenchError(f"{row['function'][:100]}: {limit}; shorten its args")
        with self._lock:
            files.lock(self._fd, _LOCKS)
            try:
                self._write(line)
            finally:
                files.unlock(self._fd, _LOCKS)

    def close(self) -> None:
        os.close(self._fd)

    def _write(self, line: bytes) -> None:
        size = os.fstat(self._fd).st_size
        try:
            if size and files.read_at(self._fd, 1, size - 1) != b"\n":
                line = b"\n" + line
            while line:
                line = line[os.write(self._fd, line) :]
        except OSError as error:
            with suppress(OSError):
                os.ftruncate(self._fd, size)  # only this row's own fragment
            kept = "Earlier rows are whole; --resume continues the run."
            raise LeanbenchError(f"can't write {self._path}: {error.strerror}. {kept}") from None


def _holds_rows(head: bytes, path: str) -> bool:
    start = head.removeprefix(codecs.BOM_UTF8).strip()
    first = start.partition(b"\n")[0]
    torn = ROW_START.startswith(start) or (first.startswith(ROW_START) and not first.endswith(b"}"))
    return torn or any(True for _ in scan(io.BytesIO(head), path, lambda warning: None))
