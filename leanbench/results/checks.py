"""What a stored row must be: as a JSON schema for other tools, and as the reader's checks."""

from operator import itemgetter
from typing import Any, cast

from leanbench.results.row import BLANK, COLUMNS, CONFIG, ENV, SCHEMA_VERSION, Column, Env, Row
from leanbench.settings import METRICS, SETTINGS, VERDICT_SETTINGS

Unchecked = dict[str, Any]

# A reader can't do without these; for other keys that a tool has dropped, it uses the blank.
_ESSENTIAL = ("param", "status", "value", "part_of_verdict", "complexity", "log_complexity")
_JSON_TYPES = {
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
}


def result_schema() -> dict[str, Any]:
    def table(properties: dict[str, Any]) -> dict[str, Any]:
        return {"type": "object", "properties": properties, "required": list(properties)}

    def describe(column: Column) -> dict[str, Any]:
        kind = _JSON_TYPES[type(column.blank)]
        rules = {"description": column.meaning, "type": [kind, "null"] if column.nullable else kind}
        if kind == "object":
            inner = {key: {"type": _JSON_TYPES[type(v)]} for key, v in column.blank.items()}
            return rules | table(inner)
        if kind == "array":
            return rules | {"items": {"type": "integer"}}
        return rules | ({"enum": list(column.choices)} if column.choices else {})

    properties = {key: describe(column) for key, column in COLUMNS.items()}
    properties["schema_version"]["const"] = SCHEMA_VERSION
    draft = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": draft, "title": "leanbench result row", **table(properties)}


_all_values = itemgetter(*COLUMNS)
_OK_TYPES = tuple(map(type, BLANK.values()))


def checked(row: Unchecked) -> Row:
    """The row with every key in its own type. Raises ValueError if that can't be had."""
    try:
        usual = tuple(map(type, _all_values(row))) == _OK_TYPES
    except KeyError:
        usual = False
    if not usual:
        row = _retyped(row)
    if row["status"] == "ok":
        value, nanos = row["value"], row["per_call_nanos"]
        if value is None or nanos is None or not (0 <= value < 1e100 and 0 <= nanos < 1e100):
            raise ValueError("it is 'ok' without a value")
    elif row["status"] in COLUMNS["status"].choices:
        row["value"] = row["per_call_nanos"] = None  # a tool may have filled the gaps with 0
    else:
        raise ValueError("its 'status' is unknown")
    if row["param"] < 0 or row["metric"] not in METRICS:
        raise ValueError("its 'param' or 'metric' is impossible")
    return cast(Row, row)


def _retyped(row: Unchecked) -> Unchecked:
    if missing := [key for key in _ESSENTIAL if key not in row]:
        raise ValueError(f"it has no '{missing[0]}'")
    row = {**BLANK, **row}
    # Only the keys that differ, since every failed row, and every row after jq, comes this way.
    for key, found, usual in zip(COLUMNS, map(type, _all_values(row)), _OK_TYPES, strict=True):
        if found is not usual and not (row[key] is None and COLUMNS[key].nullable):
            row[key] = _typed(key, row[key], COLUMNS[key].blank)
    return row


def checked_context(row: Row) -> Row:
    """The same for `config` and `env`, which a benchmark's rows share."""
    config, env = (
        {key: _typed(key, part.get(key, blank), blank) for key, blank in blanks.items()}
        for part, blanks in ((row["config"], CONFIG), (dict(row["env"]), dict(ENV)))
    )
    for name in VERDICT_SETTINGS:
        limits = SETTINGS[name].schema
        if not limits["minimum"] <= config[name] <= limits.get("maximum", 1):
            raise ValueError(f"its '{name}' is out of range")
    return {**row, "config": config, "env": cast(Env, env)}


def _typed(key: str, value: Any, blank: Any) -> Any:
    """jq and others write 1.0 as 1 and a large integer as a float, and pandas "1" as 1."""
    if type(value) is type(blank):
        return value
    if type(blank) is str and type(value) in (int, float):
        return str(value).removesuffix(".0")
    if {type(value), type(blank)} == {int, float} and value % 1 == 0 and abs(value) < 2**64:
        return type(blank)(value)
    raise ValueError(f"its '{key}' is not of type {_JSON_TYPES[type(blank)]}")
