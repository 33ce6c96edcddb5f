"""Find the rows in a file's bytes, whatever happened to the lines around them."""

import codecs
import re
import shlex
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any

import orjson

from leanbench.errors import LeanbenchError
from leanbench.results.checks import Unchecked
from leanbench.results.row import LONGEST_ROW, SCHEMA_VERSION

ROW_START = b'{"schema_version":'
_NAMES = {str, int, float}  # pandas takes the name 1 for a number
_BEFORE_ROW = re.compile(rb'(?=\{\s*"schema_version":)')
_PACKERS = {b"\x1f\x8b": "gunzip", b"BZh": "bunzip2", b"\xfd7zXZ": "unxz", b"(\xb5/\xfd": "unzstd"}

Warn = Callable[[str], None]


def scan(file: IO[bytes], name: str, warn: Warn) -> Iterator[tuple[Unchecked, int, int, int]]:
    """Each object with a row's identity, and its line, offset and length."""
    lines = iter(partial(file.readline, LONGEST_ROW + 1), b"")
    number = end = 0
    for line in lines:
        number, start, end = number + 1, end, end + len(line)
        if len(line) > LONGEST_ROW:
            limit = f"a row can be at most {LONGEST_ROW >> 20} MB"
            raise refusal(file, name, f"{name}:{number}: {limit}")
        if _is_row(row := _parsed(line)):
            yield row, number, start, len(line)
            continue
        first = number
        if _bare(line) == b"{":
            rest = _rest_of_object(lines)
            number, end, line = number + rest.count(b"\n"), end + len(rest), line + rest
        for row, offset, length in _salvage(line, f"{name}:{first}", warn):
            yield row, first, start + offset, length


def _is_row(value: Any) -> bool:
    try:
        names = {type(value["run_id"]), type(value["suite"]), type(value["function"])}
        return names <= _NAMES and value["schema_version"] == SCHEMA_VERSION
    except KeyError, TypeError:
        return False


def _bare(text: bytes) -> bytes:
    """Files saved with a BOM and then concatenated have one beside any row."""
    return text.strip(codecs.BOM_UTF8 + b" \t\r\n")


def _rest_of_object(lines: Iterator[bytes]) -> bytes:
    """Of one that is spread over lines, as jq prints it without -c."""
    rest = bytearray()
    for line in lines:
        rest += line
        if line[:1] in b"{}" or len(rest) > LONGEST_ROW:
            break
    return bytes(rest)


def _salvage(text: bytes, place: str, warn: Warn) -> Iterator[tuple[Unchecked, int, int]]:
    """Rows, with offset and length, in text that isn't just one. A lost newline joins several."""
    pieces = [text] if _parsed(_bare(text)) is not None else _BEFORE_ROW.split(text)
    offset, skipped = 0, ""
    for piece in pieces:
        bare = _bare(piece)
        if _is_row(value := _parsed(bare)):
            yield value, offset + piece.index(b"{"), len(bare)
        elif bare:
            _refuse_newer(value, place)
            skipped = (
                "torn or damaged line" if value is None else "line that is not a leanbench row"
            )
        offset += len(piece)
    if skipped:
        warn(f"{place}: skipped a {skipped}")


def _parsed(text: bytes) -> Any:
    try:
        return orjson.loads(text)
    except ValueError:
        return None


def _refuse_newer(row: Any, place: str) -> None:
    version = row.get("schema_version") if isinstance(row, dict) else None
    if isinstance(version, int) and version > SCHEMA_VERSION:
        known = f"this leanbench reads up to {SCHEMA_VERSION}; upgrade it"
        raise LeanbenchError(f"{place}: schema_version {version} is too new: {known}")


def refusal(file: IO[bytes], name: str, otherwise: str) -> LeanbenchError:
    """Say what the file is instead, if that can be seen from its ends."""
    size = file.seek(0, 2)
    file.seek(max(0, size - 65536))
    tail = file.read()
    file.seek(0)
    head = file.read(65536)
    if b'"export_schema_version"' in head + tail:
        cause = f"is a lean-bench export; import it first: leanbench import {name} -o results.jsonl"
    elif re.search(rb"^benchmarks:", head, re.MULTILINE):
        cause = f"is a suite; measure it first: leanbench suite {name}"
    elif packer := next((_PACKERS[start] for start in _PACKERS if head.startswith(start)), ""):
        cause = f"is compressed; pipe it in: {packer} < {shlex.quote(name)} | leanbench verdict -"
    elif head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b'{\0"\0' in head[:5]:
        cause = "is UTF-16; save it as UTF-8"
    elif head.lstrip().startswith(b"[") and b'"run_id"' in head:
        cause = "is one JSON array; jq -c '.[]' turns it back into rows"
    else:
        return LeanbenchError(otherwise)
    return LeanbenchError(f"{name} {cause}")
