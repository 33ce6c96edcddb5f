"""The ways in which a text suggests that it could grow."""

import re
from collections.abc import Iterator
from typing import Any

from leanbench.families.family import Family

TOKEN = re.compile(r"[^\W_]+|[^\S\n]+|.", re.DOTALL)
_WORD = re.compile(r"[^\W_]+")
_ELEMENT = re.compile(r"(?=(<(\w+)[^<>]*>.{0,200}?</\2>))", re.DOTALL)
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_SHORT = 400  # more text than this around a run is a fixed cost that hides its growth
_LONGEST_CONTEXT = 20_000

Span = tuple[int, int]


def families(text: str) -> Iterator[Family]:
    """Sites that differ only in their words are one."""
    seen = set()
    for tier, (start, end), middle in _sites(text):
        site = _shape(repr((text[max(0, start - 1) : start], middle, text[end : end + 1])))
        site = site if len(text) > _SHORT else repr((start, middle))
        if site not in seen:
            seen.add(site)
            for later, before, after in _contexts(text, start, end):
                parts = [part for part in (before, *middle, after) if part]
                smallest = len(before) + len(after) + 4 * (end - start + 4)
                yield Family({"text": parts}, smallest, tier + later, site)


def byte_families(data: bytes) -> Iterator[Family]:
    """The same, with escapes, since a suite can't hold every byte."""
    for family in families(data.decode("latin-1")):
        yield family._replace(pattern={"bytes": escaped(family.pattern["text"])})


def escaped(part: Any) -> Any:
    if isinstance(part, str):
        return part.encode("unicode_escape").decode()
    return (
        list(map(escaped, part))
        if isinstance(part, list)
        else {k: escaped(v) for k, v in part.items()}
    )


def _shape(text: str) -> str:
    return _WORD.sub(
        lambda word: (
            word[0] if word[0] in ("repeat", "number") else "0" if word[0].isdigit() else "a"
        ),
        text,
    )


def _sites(text: str) -> Iterator[tuple[int, Span, list[Any]]]:
    """A tier, a span of the text, and the parts that take its place."""
    tokens = [found.span() for found in TOKEN.finditer(text)]
    chunks = [found.span() for found in re.finditer(r"\S+\s*", text)]
    lines = [found.span() for found in re.finditer(r".*\S.*\n*", text)]
    # In a long text most spans are like an earlier one, which a mask of its words shows quickly.
    mask, seen = _WORD.sub(lambda word: _shape(word[0])[0].ljust(len(word[0]), "\0"), text), set()
    for tier, (start, end) in (
        *((length // 2, span) for length in (1, 2, 3) for span in _runs(lines, length)),
        *((length // 2, span) for length in (1, 2, 3) for span in _runs(chunks, length)),
        *((length // 2, span) for length in (1, 2, 3, 4) for span in _runs(tokens, length)),
        (1, (0, len(text))),
    ):
        unit = text[start:end]
        like = mask[start - 1 : start], mask[start:end].replace("\0", ""), mask[end : end + 1]
        if 0 < len(unit) <= _SHORT and (len(text) <= _SHORT or like not in seen):
            seen.add(like)
            is_line = unit.endswith("\n")
            yield tier, (start, end), [{"repeat": unit}]
            for pieces in _numberings(unit):
                yield tier + (not is_line), (start, end), [{"number": pieces}]
    for start, end in _bracketed(text, tokens):
        inside = [word.span() for word in _WORD.finditer(text, start + 1, end - 1)]
        for index, (low, high) in enumerate([(start + 1, end - 1), *inside[:4], *inside[4:][-2:]]):
            nest = [{"repeat": text[start:low]}, text[low:high], {"repeat": text[high:end]}]
            yield min(index, 1), (start, end), nest


def _runs(spans: list[Span], length: int) -> Iterator[Span]:
    return ((first[0], last[1]) for first, last in zip(spans, spans[length - 1 :], strict=False))


def _numberings(unit: str) -> Iterator[list[str]]:
    """The unit cut where a count would go to make a name distinct: after one, or after each."""
    ends = [word.end() for word in _WORD.finditer(unit)]
    for chosen in (*([end] for end in ends[:6]), *[ends] * (len(ends) > 1)):
        yield [unit[a:b] for a, b in zip([0, *chosen], [*chosen, len(unit)], strict=True)]


def _bracketed(text: str, tokens: list[Span]) -> Iterator[Span]:
    """Between brackets, with any name before them; between like marks on a line; and elements."""
    opened: list[int] = []
    marks: dict[str, int] = {}
    for index, (start, end) in enumerate(tokens):
        token = text[start:end]
        if token in _CLOSERS:
            opened.append(index)
        elif opened and token == _CLOSERS[text[tokens[opened[-1]][0]]]:
            first = opened.pop()
            for begin in {tokens[first][0], tokens[max(0, first - 1)][0]}:
                if end - begin <= _SHORT:
                    yield begin, end
        elif token == "\n":
            marks.clear()
        elif not (token.isalnum() or token.isspace()):
            if 1 < start - marks.get(token, start) < _SHORT:
                yield marks[token], end
            marks[token] = start
    yield from (found.span(1) for found in _ELEMENT.finditer(text))


def _contexts(text: str, start: int, end: int) -> Iterator[tuple[int, str, str]]:
    """How much later to try it, and what goes before and after: the rest kept, cut or spoilt."""
    before, after = text[:start], text[end:]
    if len(text) > _SHORT:
        if len(text) < _LONGEST_CONTEXT:
            yield 2, before, after
        before = before[before.rfind("\n") + 1 :][-_SHORT:]
        after = "" if text[end - 1] == "\n" else "".join(after.partition("\n")[:2])[:_SHORT]
    likely, other = ("!", "x") if text[end - 1].isalnum() else ("x", "!")
    yield from ((0, before, after), (0, before, likely), (1, before, ""), (2, before, other))
    yield from ((1, "", ""), (2, "", likely))
