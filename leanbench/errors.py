"""The one exception that users are meant to see, and help with its messages."""

from collections.abc import Iterable
lazy import difflib


class LeanbenchError(Exception):
    """It could not be done. The message gives the cause, one problem a line."""


def missing_extra(feature: str, extra: str) -> LeanbenchError:
    return LeanbenchError(
        f"{feature} needs the '{extra}' extra: in leanbench's folder, run pip install '.[{extra}]'"
    )


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    by_lower = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(word[:200].lower(), by_lower, n=1)
    return f"; did you mean '{by_lower[close[0]]}'?" if close else ""
