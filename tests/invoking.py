"""Run a command in this process, for tests that need no process of their own."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout, suppress
from typing import NamedTuple

from support import write_rows

from leanbench.cli import main


class Done(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def results(self):
        assert self.out, self.err
        return json.loads(self.out)["results"]


def invoke(*args):
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    status = 0
    with redirect_stdout(out), redirect_stderr(err), suppress(SystemExit):  # as --help ends
        status = main(list(map(str, args)))
    return Done(status, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())


def replay(rows, *flags):
    return invoke("verdict", write_rows(rows), *flags)


def judged(rows, *flags):
    """The one result in the JSON report on these rows."""
    (result,) = replay(rows, "--format", "json", *flags).results
    return result
