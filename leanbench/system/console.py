"""The user's shell and terminal: words, quotes, colour, and the ways to be told to stop."""

import errno
import re
import shlex
import signal
import sys
from collections.abc import Iterable

if sys.platform == "win32":
    from leanbench.system.win32 import enable_colour as enable_colour

    def stop_signals() -> list[int]:
        return [signal.SIGINT, signal.SIGTERM, signal.SIGBREAK]

    def split(command: str) -> list[str]:
        """A backslash is part of a path here, and escapes nothing."""
        words = shlex.shlex(command, posix=True)
        words.whitespace_split, words.escape, words.commenters = True, "", ""
        return list(words)

    def join(words: Iterable[str]) -> str:
        """For PowerShell, which also takes curly quotes for quotes. Only single ones are inert."""
        return " ".join(
            word
            if re.fullmatch(r"[\w./\\:=-]+", word)
            else "'" + re.sub("(['\u2018-\u201b])", r"\1\1", word) + "'"
            for word in words
        )

    def is_closed_pipe(error: OSError) -> bool:
        return error.errno in (errno.EPIPE, errno.EINVAL)

else:
    split, join = shlex.split, shlex.join

    def enable_colour() -> bool:
        return True

    def stop_signals() -> list[int]:
        """Shells ignore SIGINT for background jobs, and nohup SIGHUP; only that is meant."""
        under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
        return [signal.SIGINT, signal.SIGTERM, *[signal.SIGHUP] * (not under_nohup)]

    def is_closed_pipe(error: OSError) -> bool:
        return error.errno == errno.EPIPE
