"""One line a row, with `config` and `env` spread over columns."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain
from operator import itemgetter
from typing import Any

import orjson

from leanbench.report.units import printable
from leanbench.results.lines import Warn
from leanbench.results.row import COLUMNS, CONFIG, ENV, Row
from leanbench.results.runs import Stored, last_attempt
from leanbench.rule import is_eligible, ratios_of, summarise, trimmed
from leanbench.settings import Settings

_NESTED: dict[str, Iterable[str]] = {"config": CONFIG, "env": ENV}
_FLAT = [key for key in COLUMNS if key not in _NESTED]
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def render(benchmarks: list[Stored], warn: Warn) -> Iterator[str]:
    nested_names = (f"{part}_{key}" for part, keys in _NESTED.items() for key in keys)
    yield ",".join([*_FLAT, *nested_names, "trimmed"]) + "\n"
    flat, nested = itemgetter(*_FLAT), itemgetter(*_NESTED)
    context, tail = None, ""
    for row, is_trimmed in chain.from_iterable(map(_marked, benchmarks)):
        if nested(row) != context:  # nearly half of the cells, and a benchmark's rows share them
            context = nested(row)
            tail = _cells(
                part.get(key)
                for part, keys in zip(context, _NESTED.values(), strict=True)
                for key in keys
            )
        yield f"{_cells(flat(row))},{tail},{_WRITERS[bool](is_trimmed)}\n"


def _marked(stored: Stored) -> Iterator[tuple[Row, bool]]:
    """Each row, and whether it is one of the verdict's at a size that the fit leaves out."""
    rows = stored.rows()
    judged = [row for row in last_attempt(rows) if is_eligible(row) and row["complexity"]]
    sizes = [ratio.size for ratio in ratios_of(summarise(judged))]
    fraction = stored.parts[0].warmup_fraction
    left_out = sizes[: trimmed(len(sizes), Settings(verdict_warmup_fraction=fraction))]
    marked = {id(row) for row in judged if row["param"] in left_out}
    return ((row, id(row) in marked) for row in rows)


def _cells(values: Iterable[Any]) -> str:
    return ",".join([_WRITERS[type(value)](value) for value in values])


@lru_cache(maxsize=256)
def _text(text: str) -> str:
    """Quoted, on one line, and never something that a spreadsheet would run."""
    text = printable(text)
    guard = "'" if text.lstrip().startswith(_FORMULA_STARTS) else ""
    return '"' + guard + text.replace('"', '""') + '"'


def _json(value: Any) -> str:
    return '"' + orjson.dumps(value).decode().replace('"', '""') + '"'


_WRITERS: dict[type, Callable[[Any], str]] = {
    str: _text,
    int: repr,
    float: repr,
    bool: {True: "true", False: "false"}.__getitem__,
    type(None): lambda _: "",
    list: _json,
    dict: _json,
}
