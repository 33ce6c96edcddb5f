"""From parsed flags to the objects that the commands work with."""

from argparse import Namespace
from typing import Any

from leanbench.cli import terminal
from leanbench.results.runs import Replay, replay
from leanbench.selection import Selection
from leanbench.settings import SETTINGS
lazy from leanbench.suite.load import read_overrides


def selection(options: Namespace) -> Selection:
    tags = [tag.strip() for listed in options.tag for tag in listed.split(",")]
    return Selection(tuple(filter(None, tags)), options.filter, options.only)


def replayed(options: Namespace) -> Replay:
    return replay(options.files, terminal.warn, options.run, options.all_runs, selection(options))


def typed_settings(options: Namespace) -> dict[str, str]:
    given = vars(options)
    return {name: given[name] for name in (*SETTINGS, "ladder") if given.get(name) is not None}


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def overrides(options: Namespace) -> dict[str, Any]:
    if not (typed := typed_settings(options)):
        return {}
    return read_overrides(typed, flag_of)
