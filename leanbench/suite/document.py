"""Read YAML into text, lists and mappings that know their lines.

Scalars stay text, because only the schema knows whether `010`, `off` or `1e-3` is a number.
Building from the parser's events lets limits bite before a hostile file is expanded.
"""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from leanbench.errors import LeanbenchError

LARGEST_FILE = 2 << 20
DEEPEST = 32
MOST_VALUES = 200_000  # with aliases expanded
MOST_ENTRIES = 10_000  # of one list or mapping
LONGEST_TEXT = 30_000

_Parser = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class Text(str):
    __slots__ = ("line", "quoted")
    line: int
    quoted: bool

    @property
    def is_null(self) -> bool:
        return not self.quoted and self in ("", "~", "null", "Null", "NULL")


class Items(list[Any]):
    line: int


class Table(dict[Text, Any]):
    line: int
    inherited: set[Text]  # keys merged in with `<<`, which come first


Node = Text | Items | Table


def text(value: str, line: int, quoted: bool = False) -> Text:
    node = Text(value)
    node.line, node.quoted = line, quoted
    return node


class _Refusal(Exception):
    pass


def read_document(path: str) -> tuple[Node, list[tuple[int, str]]]:
    """The document, and the problems that didn't stop the reading, each with its line."""
    try:
        with open(path, "rb") as file:
            source = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise LeanbenchError(f"{path}: {error.strerror}") from None
    if len(source) > LARGEST_FILE:
        raise LeanbenchError(f"{path}: a suite file can be at most {LARGEST_FILE >> 20} MB")
    try:
        builder = _Builder(yaml.parse(source, _Parser))
        return builder.document(), builder.problems
    except _Refusal as refusal:
        raise LeanbenchError("{}:{}: {}".format(path, *refusal.args)) from None
    except yaml.MarkedYAMLError as error:
        raise LeanbenchError(f"{path}:{_explain(error, source)}") from None
    except yaml.reader.ReaderError as error:
        line = source[: error.position].count(b"\n") + 1
        raise LeanbenchError(f"{path}:{line}: {error.reason}; save the file as UTF-8") from None


def _explain(error: yaml.MarkedYAMLError, source: bytes) -> str:
    lines = [*source.replace(b"\0", b"").decode(errors="replace").split("\n"), ""]
    number = min(error.problem_mark.line if error.problem_mark else 0, len(lines) - 1)
    hints = {
        r"^[ -]*\t": "a tab is used for indentation; YAML allows only spaces",
        r"^```": "remove the Markdown fence",
        r"\blambda\b.*:": "put a lambda in quotes, because it contains ': '",
        r"\{\w+\}": "put text with a placeholder such as {n} in quotes",
        r": .*: ": "put a value that contains ': ' in quotes",
    }
    hint = next((f" ({h})" for p, h in hints.items() if re.search(p, lines[number][:2000])), "")
    if any("\N{NO-BREAK SPACE}" in line for line in lines[max(0, number - 1) : number + 1]):
        hint = " (a non-breaking space here or on the line above is not a space to YAML)"
    opened = error.context_mark.line if error.context_mark else number
    context = f", {error.context} from line {opened + 1}" if opened != number else ""
    return f"{number + 1}: not valid YAML: {error.problem}{context}{hint}"


class _Builder:
    def __init__(self, events: Iterator[Any]) -> None:
        self._events = events
        self._anchors: dict[str, tuple[Node, int, int]] = {}
        self._values = self._deepest = 0
        self.problems: list[tuple[int, str]] = []

    def document(self) -> Node:
        found = [
            self._node(next(self._events), 1)
            for event in self._events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
        found = [node for node in found if node != ""]
        if len(found) > 1:
            raise _Refusal(
                found[1].line, "a second YAML document starts here; use one suite a file"
            )
        return found[0] if found else text("", 1)

    def _count(self, values: int, depth: int, line: int) -> None:
        self._values += values
        if depth > self._deepest:
            self._deepest = depth
        if depth > DEEPEST:
            raise _Refusal(line, f"a suite can nest at most {DEEPEST} deep")
        if self._values > MOST_VALUES:
            limit = f"a suite can hold at most {MOST_VALUES:,} values, aliases expanded"
            raise _Refusal(line, limit)

    def _node(self, event: Any, depth: int) -> Node:
        line, before, outer = event.start_mark.line + 1, self._values, self._deepest
        node: Node
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise _Refusal(line, f"no anchor &{event.anchor} ends before this alias")
            node, values, height = self._anchors[event.anchor]
            self._count(values, depth + height, line)
            return node
        if event.tag not in (None, "!") and not re.fullmatch(r"tag:yaml.org,2002:\w+", event.tag):
            raise _Refusal(line, f"the YAML tag {event.tag} means nothing in a suite")
        self._deepest = 0
        if isinstance(event, yaml.ScalarEvent):
            node = self._scalar(event, depth, line)
        else:
            node = self._collection(isinstance(event, yaml.SequenceStartEvent), depth, line)
        if event.anchor:
            self._anchors[event.anchor] = node, self._values - before, self._deepest - depth
        self._deepest = max(self._deepest, outer)
        return node

    def _scalar(self, event: Any, depth: int, line: int) -> Text:
        value = event.value
        if len(value) > LONGEST_TEXT:
            raise _Refusal(line, f"text can have at most {LONGEST_TEXT:,} characters")
        if "\0" in value:
            raise _Refusal(line, "text can't contain a NUL character")
        self._count(1 + len(value) // 32 + value.count(","), depth, line)  # commas can make a list
        return text(value, line, bool(event.style) or event.tag == "tag:yaml.org,2002:str")

    def _collection(self, is_list: bool, depth: int, line: int) -> Items | Table:
        self._count(1, depth, line)
        parts, most = [], MOST_ENTRIES if is_list else 2 * MOST_ENTRIES
        while not isinstance(part := next(self._events), yaml.CollectionEndEvent):
            parts.append(self._node(part, depth + 1))
            if len(parts) > most:
                raise _Refusal(line, f"a list or mapping can have at most {MOST_ENTRIES:,} entries")
        node = Items(parts) if is_list else self._table(parts)
        node.line = line
        return node

    def _table(self, parts: list[Node]) -> Table:
        own, merged = Table(), Table()
        for key, value in zip(parts[::2], parts[1::2], strict=True):
            if not isinstance(key, Text):
                raise _Refusal(key.line, "a key must be text; put anything with braces in quotes")
            if key == "<<" and not key.quoted:
                for source in reversed(value) if isinstance(value, Items) else [value]:
                    if not isinstance(source, Table):
                        raise _Refusal(key.line, "'<<' merges mappings only")
                    merged.update(source)  # the first in a list wins
            elif key in own:
                if len(self.problems) < 20:
                    first = next(earlier.line for earlier in own if earlier == key)
                    self.problems.append((key.line, f"{key}: duplicate key, first on line {first}"))
            else:
                own[key] = value
        inherited = {key: value for key, value in merged.items() if key not in own}
        table = Table(inherited | own)
        table.inherited = set(inherited)
        return table
