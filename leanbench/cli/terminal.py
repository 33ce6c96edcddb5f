"""Standard output and error, whatever is on the other end."""

import codecs
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial

lazy from tqdm import tqdm

from leanbench.cli.streams import discard
from leanbench.errors import LeanbenchError
from leanbench.report.units import printable
from leanbench.system import console

_IN_ASCII = {"β": "beta", "—": "-", "…": "..", "×": "x", "µ": "u"}


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    letter = error.object[error.start]
    return _IN_ASCII.get(letter) or letter.encode("unicode_escape").decode(), error.start + 1


codecs.register_error("leanbench.spell_out", _spell_out)


def wants_colour() -> bool:
    wanted = sys.stdout.isatty() and not os.getenv("NO_COLOR") and os.getenv("TERM") != "dumb"
    return wanted and console.enable_colour()


def show(chunks: Iterable[str], document: bool = False) -> None:
    """A document is UTF-8 in any locale."""
    encoding = "utf-8" if document else sys.stdout.encoding
    try:
        sys.stdout.buffer.writelines(
            chunk.encode(encoding, "leanbench.spell_out") for chunk in chunks
        )
        sys.stdout.buffer.flush()
    except OSError as error:
        discard(sys.stdout)
        if not console.is_closed_pipe(error):
            raise LeanbenchError(f"can't write the report: {error.strerror}") from None


def show_lines(lines: Iterable[str]) -> None:
    show(printable(line) + "\n" for line in lines)


def _tell(prefix: str, message: str) -> None:
    try:
        for line in message.split("\n"):
            print(f"leanbench: {prefix}{printable(line)}", file=sys.stderr)
    except OSError:
        discard(sys.stderr)


note, warn, complain = (partial(_tell, prefix) for prefix in ("", "warning: ", "error: "))


@contextmanager
def progress(total: float, counter: str = "") -> Iterator[Callable[[float, str], None]]:
    """Gives what to call with how much is done, and a few words on it."""
    if not sys.stderr.isatty() or os.getenv("TERM") == "dumb":
        yield lambda done, words: None
        return
    tqdm.monitor_interval = 0
    tqdm.set_lock(threading.RLock())  # its own would import multiprocessing
    layout = counter + "|{bar:20}| {elapsed}{postfix}"
    with tqdm(total=total, bar_format=layout, leave=False, miniters=0) as bar:

        def show(done: float, words: str) -> None:
            bar.set_postfix_str(printable(words), refresh=False)
            bar.update(min(done, total) - bar.n)

        yield show
