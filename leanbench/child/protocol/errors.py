"""An exception as the fields of an error row."""

from __future__ import annotations

from ..module_origins import HARNESS_DIRECTORY, prefer_standard_library
from .messages import Response

MAX_MESSAGE_LENGTH = 2000
_MAX_FRAMES_SHOWN = 6


class HarnessError(Exception):
    """An error that the harness describes itself, without a traceback."""


class NameNotFoundError(HarnessError):
    """Its arguments are a message, the name, and the candidates."""


class FatalError(BaseException):
    """Ends the benchmark whatever the size, so no warm-up ignores it. Its argument is the row's."""

    def __init__(self, response: Response) -> None:
        self.response = response


class ProbeTimeout(BaseException):
    """A call has exceeded its request's `timeout_nanos`."""


def describe_error(error: BaseException) -> Response:
    if isinstance(error, FatalError):
        return error.response
    if isinstance(error, ProbeTimeout):
        return {"status": "killed_at_cap", "error": "the probe exceeded its timeout"}
    if isinstance(error, NameNotFoundError):
        return {"failure": "load", "error": error.args[0], "typo": error.args[1:]}
    if isinstance(error, HarnessError):
        return {"failure": "exception", "error": str(error)[: 2 * MAX_MESSAGE_LENGTH]}
    response: Response = {"failure": "exception", "error": format_error(error)}
    if isinstance(error, RecursionError):
        response.update({"failure": "stack", "depth": _count_frames(error)})
    elif isinstance(error, MemoryError):
        response["failure"] = "memory"
    elif not isinstance(error, Exception):
        response["failure"] = "crash"
    return response


def format_error(error: BaseException) -> str:
    """The exception on the first line, then the innermost frames that are the user's."""
    with prefer_standard_library():
        import traceback

        hidden = (HARNESS_DIRECTORY, "<frozen importlib")
        frames = traceback.extract_tb(error.__traceback__, limit=-50)
        user_frames = [frame for frame in frames if not frame.filename.startswith(hidden)]
        *syntax, headline = traceback.format_exception_only(type(error), error)
        if not isinstance(error, SyntaxError):
            syntax, headline = [], "".join([*syntax, headline])
        lines = [headline.strip()[:MAX_MESSAGE_LENGTH], "\n"]
        lines += traceback.format_list(user_frames[-_MAX_FRAMES_SHOWN:]) + syntax
    return "".join(lines).rstrip()[: 2 * MAX_MESSAGE_LENGTH]


def _count_frames(error: BaseException) -> int:
    count, entry = 0, error.__traceback__
    while entry:
        count, entry = count + 1, entry.tb_next
    return count
