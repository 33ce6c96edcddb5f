"""The JSON schema of a suite. schemas/suite.schema.json is this, written out for editors."""

from typing import Any

from leanbench.settings import LADDERS, LARGEST_SIZE, SETTINGS

Schema = dict[str, Any]

_WORD = {"type": "string", "minLength": 1}
_SCALAR = ["string", "number", "boolean"]


def _text(description: str) -> Schema:
    return {"description": description, **_WORD}


def _words(description: str, item: Schema = _WORD) -> Schema:
    return {"description": description, "type": ["array", "string"], "items": item}


def _table(properties: Schema, **more: Any) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False, **more}


WHERE = _table(
    {setting.key: setting.schema for setting in SETTINGS.values()},
    description="Settings. A benchmark's override the suite's, and flags override both.",
)
LADDER = {
    "description": "auto, doubling, linear, or a list of sizes.",
    "type": ["array", "string"],
    "if": {"type": "string"},
    "then": {"enum": list(LADDERS)},
    "items": {"type": "integer", "minimum": 0, "maximum": LARGEST_SIZE},
    "minItems": 1,
    "maxItems": 10_000,
}
_ARGUMENT = {"type": ["string", "number"]}
_SHARED = {
    "python": _text("The children's interpreter; by default the one running leanbench."),
    "env": {
        "description": "Extra environment variables for the children.",
        "type": "object",
        "additionalProperties": {"type": _SCALAR},
    },
    "where": WHERE,
}
BENCHMARK = _table(
    {
        "name": _text("Unique within the suite; by default the function's or program's name."),
        "target": _text("file.py:function, package.module:function, or a lambda's text."),
        "prep": _text("Builds the target's input from n, untimed. Same forms as target."),
        "teardown": _text("Undoes a prep and its call, untimed, also after a failure. Same forms."),
        "complexity": {
            "description": "A formula such as n log n, or O(...) for an upper bound.",
            "type": ["string", "number"],
        },
        "ladder": LADDER,
        "tags": _words("Labels for --tag."),
        "args": {
            "description": "Keyword arguments for prep (or target); {key} in commands.",
            "type": "object",
        },
        "matrix": {
            "description": "One benchmark per combination of these args.",
            "type": "object",
            "additionalProperties": {"type": "array", "minItems": 1},
        },
        "vary": _words("Names in args that are sizes: a ladder for each, and one for all."),
        "command": _words("A program to time, in place of target. {n} is the size.", _ARGUMENT),
        "setup": _words("An untimed command run before command.", _ARGUMENT),
        "selfTimed": {"description": "The command prints its own timing.", "type": "boolean"},
        "leanBench": _text("A lean-bench executable; target is a name registered in it."),
        "calls": _text("The cost is the number of calls to this function. Same forms as target."),
        "counter": _text("The cost is what a call adds to the total that this function returns."),
        "knownFailure": {
            "description": "Why it is expected to fail, or false. It is shown, and trips no gate.",
            "type": ["string", "boolean"],
            "minLength": 1,
        },
        "fixed": {"description": "One problem, no ladder, no verdict.", "type": "boolean"},
        **_SHARED,
    }
)
SUITE = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "title": "leanbench suite",
    **_table(
        {
            "name": _text("The suite's name; by default the file's stem."),
            **_SHARED,
            "benchmarks": {"type": "array", "minItems": 1, "items": BENCHMARK},
        },
        required=["benchmarks"],
        patternProperties={r"^(x-|\.|\$schema$)": {"description": "Ignored: a place for anchors."}},
    ),
}
