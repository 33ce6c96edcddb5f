"""Give a document the spelling and types of its schema, then validate it against that schema."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import fastjsonschema
lazy from jsonschema import Draft202012Validator, ValidationError

from leanbench.errors import did_you_mean
from leanbench.suite.document import Items, Node, Table, Text, text
from leanbench.suite.scalars import read_typed, read_untyped, types_of
from leanbench.suite.schema import BENCHMARK, LADDER, WHERE, Schema

Path = tuple[str | int, ...]

MOST_PROBLEMS = 100
_ALIASES = {"warmupfraction": "verdictWarmupFraction", "paramschedule": "ladder"}
_EXPECTED = {
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "string": "text",
    "array": "a list",
    "object": "a mapping of keys to values",
}
_BOUNDS = {
    "minimum": "at least",
    "maximum": "at most",
    "exclusiveMinimum": "more than",
    "exclusiveMaximum": "less than",
}


class Validated:
    """`data` holds only valid values. What was wrong with the rest is in `problems`."""

    def __init__(self, document: Node, schema: Schema, label: Callable[[str], str] = str) -> None:
        self._label = label  # how a key is spelled to the user
        self.problems: list[tuple[int, str]] = []
        self.faulty: set[Path] = set()
        self._lines: dict[Path, int] = {(): document.line}
        self.data = self._convert(document, schema, ())
        for error in _errors(self.data, _only(schema, {path[-1] for path in self._lines if path})):
            self.complain(tuple(error.absolute_path), _explain(error))
        self.data = self._without_faults(self.data, ()) if self.faulty else self.data

    def line(self, path: Path) -> int:
        return self._lines.get(path) or self.line(path[:-1])

    def complain(self, path: Path, message: str) -> None:
        self.faulty.add(path)
        key = next((part for part in reversed(path) if isinstance(part, str)), "")
        problem = self.line(path), f"{self._label(key[:100])}: {message}" if key else message
        if len(self.problems) < MOST_PROBLEMS and problem not in self.problems:
            self.problems.append(problem)

    def _convert(self, node: Node, schema: Schema, path: Path) -> Any:
        if isinstance(node, Table):
            return dict(self._entries(node, schema, path))
        if isinstance(node, Text) and not _is_list_in_disguise(node, schema):
            if node.is_null and "string" not in types_of(schema):
                return None
            if "type" in schema:
                return read_typed(node, schema)
            return str(node) if node.quoted else read_untyped(node)
        items = node if isinstance(node, Items) else _split(node, schema)
        if schema is LADDER and any(map(_is_digit_group, items)):
            self.complain(path, "a comma separates sizes; write 1000 or 1_000, not 1,000")
        for index, item in enumerate(items):
            self._lines[(*path, index)] = item.line
        inner = schema.get("items", {})
        return [self._convert(item, inner, (*path, i)) for i, item in enumerate(items)]

    def _entries(self, table: Table, schema: Schema, path: Path) -> Iterator[tuple[str, Any]]:
        known, others = schema.get("properties", {}), schema.get("additionalProperties", {})
        seen = set()
        for typed, value in table.items():
            key = str(typed) if typed in known or not known else _spelled(typed, known)
            self._lines[(*path, key)] = typed.line
            if any(re.search(pattern, key) for pattern in schema.get("patternProperties", ())):
                continue
            if known and key not in known:
                if len(self.problems) < MOST_PROBLEMS:
                    self.complain((*path, key), "unknown key" + _advice(key, known))
            elif key.isdigit() and value == "" and not typed.quoted:
                self.complain((*path, key), "has no value" + _advice(key, known))
            elif key in seen:
                self.complain((*path, key), f"duplicate key, here spelled '{typed}'")
            elif not known or not isinstance(value, Text) or not value.is_null:
                yield key, self._convert(value, known.get(key, others), (*path, key))
            elif known[key].get("type") != "object" and key != "tags":
                self.complain((*path, key), "has no value")
            if typed not in table.inherited:
                seen.add(key)

    def _without_faults(self, value: Any, path: Path) -> Any:
        if isinstance(value, dict) and (path not in self.faulty or not path):
            kept = {key: self._without_faults(v, (*path, key)) for key, v in value.items()}
            return {key: v for key, v in kept.items() if v is not None or value[key] is None}
        if isinstance(value, list) and path not in self.faulty:
            items = [self._without_faults(v, (*path, i)) for i, v in enumerate(value)]
            broken = any((*path, i) in self.faulty for i in range(len(items)))
            return None if broken and path != ("benchmarks",) else items
        return None if path in self.faulty else value


def _only(schema: Schema, keys: set[str | int]) -> Schema:
    """Without the rules for keys that aren't used, which would be most of the time to compile."""
    inner = {key: _only(schema[key], keys) for key in ("items",) if key in schema}
    if known := schema.get("properties"):
        keys = keys.union(schema.get("required", ()))
        inner["properties"] = {key: _only(known[key], keys) for key in known if key in keys}
    return schema | inner


def _errors(data: Any, schema: Schema) -> list[ValidationError]:
    """jsonschema takes a quarter of a short run to import, so it is asked only what is wrong."""
    try:
        fastjsonschema.compile(schema, detailed_exceptions=False)(data)
    except fastjsonschema.JsonSchemaValueException:
        return list(Draft202012Validator(schema).iter_errors(data))
    return []


def _is_digit_group(node: Node) -> bool:
    """What YAML leaves of 1,000 or 1,024 in a list."""
    return isinstance(node, Text) and bool(re.fullmatch("0[0-9][0-9]", node))


def _is_list_in_disguise(node: Text, schema: Schema) -> bool:
    """One tag without brackets, or sizes with only commas between them."""
    if schema is LADDER:
        return node[:1].isdigit()
    keys = BENCHMARK["properties"]
    return schema in (keys["tags"], keys["vary"], keys["matrix"]["additionalProperties"])


def _split(node: Text, schema: Schema) -> list[Text]:
    if "items" not in schema:
        return [] if node.is_null else [node]
    return [text(part.strip(), node.line) for part in node.split(",") if part.strip()]


def _spelled(key: str, known: Schema) -> str:
    """snake_case, kebab-case and any capitals all mean the same key."""
    bare = re.sub(r"[-_\s]", "", key).lower()
    match = next(
        (name for name in known if name.lower().replace("_", "") == bare), _ALIASES.get(bare)
    )
    return match or str(key)


def _advice(key: str, known: Schema) -> str:
    if key.isdigit():
        return "; a comma ends a value here, so write 0.15 or 1000, not 0,15 or 1,000"
    if "outer_trials" in known:  # flags or keyword arguments, which have no other place to go
        return did_you_mean(key, known) or "; only settings and 'ladder' can be given here"
    if _spelled(key, WHERE["properties"]) in WHERE["properties"]:
        return "; it is a setting, so it goes under 'where'"
    if _spelled(key, BENCHMARK["properties"]) in BENCHMARK["properties"]:
        return "; it goes directly in a benchmark"
    return did_you_mean(key, known)


def _explain(error: ValidationError) -> str:
    value, rule, limit = error.instance, error.validator, error.validator_value
    shown = {dict: "a mapping", list: "a list", type(None): "nothing"}.get(type(value))
    shown = shown or repr(value)[:80]
    if rule == "type":
        types = [limit] if isinstance(limit, str) else limit
        assert isinstance(types, list)
        hint = ""
        if isinstance(value, str) and re.fullmatch(r"[\d.]+(,[\d.]+)+", value):
            hint = "; a comma is ambiguous, so write 0.15 or 1000"
        elif isinstance(value, str) and value.endswith(".000"):
            hint = "; the point is ambiguous, so write 1 or 1000"
        elif isinstance(value, dict) and list(value.values()) == [None] and "string" in types:
            braced = "{" + min(value) + "}"
            hint = f'; an unquoted {braced} is a mapping in YAML, so write "{braced}"'
        return f"expected {' or '.join(_EXPECTED[t] for t in types)}, got {shown}{hint}"
    if rule == "enum" and isinstance(limit, list):
        return f"{shown} is not one of {', '.join(limit)}{did_you_mean(str(value), limit)}"
    if rule in _BOUNDS:
        return f"must be {_BOUNDS[str(rule)]} {limit}, got {shown}"
    return {
        "minItems": "must not be empty",
        "minLength": "must not be empty",
        "maxItems": f"can have at most {limit} entries",
        "pattern": f"expected a hash such as 0x1f3a, got {shown}",
        "required": "a suite needs a list of 'benchmarks'",
    }[str(rule)]
