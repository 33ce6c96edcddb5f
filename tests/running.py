"""Watch the command while it runs, and find the processes that it leaves."""

import json
import os
import re
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from support import COMMAND, write, write_suite

TIMEOUT_SECONDS = 60  # seconds; only a failing test waits this long
NEVER = 3600  # a cap that no test reaches

# For targets: a way to say how far they have come, and to wait there while a file exists.
_PRELUDE = """\
import os, signal, subprocess, sys, time

def mark(name, text=""):
    with open(name, "a") as file:
        file.write(f"{text}\\n")

def hold(name="hold"):
    if os.path.exists(name):
        mark(name + ".reached")
    while os.path.exists(name):
        time.sleep(0.01)

def fine(n):
    return n

def held(n):
    if n == 32:
        hold()

"""


def write_targets(source="", path="targets.py"):
    write(path, source)
    Path(path).write_text(_PRELUDE + Path(path).read_text("utf-8"), "utf-8")


def bench(target, **keys):
    """A benchmark of three rows. Warm-ups call it at smaller sizes too, but never at these."""
    target = target if ":" in target else f"targets.py:{target}"
    # No noise can make it slower than this, which would add traces to its rows.
    return {"target": target, "complexity": "n^9", "ladder": [16, 32, 64], **keys}


def suite_of(*benchmarks, path="suite.yaml", **where):
    where = {"maxSecondsPerCall": NEVER, "signalFloorMultiplier": 1, **where}
    return write_suite(*benchmarks, path=path, where=where)


def rows_of(name=None, path="results.jsonl"):
    """The whole rows so far, even while a run appends, less the traces that noise may set off."""
    rows = []
    for line in Path(path).read_bytes().splitlines() if os.path.exists(path) else ():
        with suppress(ValueError):
            rows.append(json.loads(line))
    return [row for row in rows if name in (None, row["function"]) and row["role"] != "lines"]


def statuses(name=None):
    return [row["status"] for row in rows_of(name)]


def layout(report):
    """A text report's headings, table rows and summary, without what depends on timings."""
    kept = r"^(?:\w\S*(?=    )|summary|  verdict| +n +per call| +\d+(?=  )|  \w+(?=  ))"
    found = [" ".join(one.split()) for one in re.findall(kept, report, re.MULTILINE)]
    summary = found.index("summary")  # which is in order of verdict
    return found[:summary] + sorted(found[summary:])


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
    return outcome


def find_leftover_processes():
    """Live processes that work in the test's scratch folder, other than the test's own."""
    found, here = [], os.path.realpath(os.getcwd())
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.pid != os.getpid() and os.path.realpath(process.cwd()) == here:
                found.append(process.pid)
    return found


@contextmanager
def started(*args, **popen):
    """The command in the background, leading a process group as it does under a shell."""
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    argv = [*COMMAND, *map(str, args)]
    with subprocess.Popen(argv, start_new_session=True, **streams | popen) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def held_run(*args, **popen):
    """A run that has reached a target's `hold()`, and stays there until the block ends."""
    hold, reached = write("hold", ""), Path("hold.reached")
    with started(*args, **popen) as process:
        wait_until(lambda: reached.exists() or process.poll() is not None)
        assert reached.exists(), process.communicate()
        yield process
    hold.unlink(missing_ok=True)
    reached.unlink()
