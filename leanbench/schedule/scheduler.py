"""Hand tasks to a pool, and share the run's time among them."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from queue import Empty, SimpleQueue
from typing import NoReturn, Protocol

from leanbench.errors import LeanbenchError
from leanbench.results.row import End, Row, Status, failed
from leanbench.schedule.task import Task, run_task
from leanbench.system.machine import physical_cores

Keep = Callable[[Row], None]
Fetch = Callable[[], list[Row]]  # gives a task's rows, or raises what ended it
Ended = SimpleQueue[tuple[Task, Fetch]]

_POLL_SECONDS = 0.05
_DELIVERY_SECONDS = 1  # for a worker's rows to arrive once its time is up


class WorkersLost(Exception):
    """A task has killed every worker that took it."""


class Pool(Protocol):
    remote: bool  # if so, rows are kept when their task returns them

    def slots(self) -> int: ...

    def submit(self, task: Task, seconds: float, keep: Keep, ended: Ended) -> None: ...

    def close(self) -> None: ...


def check_cores(jobs: int) -> None:
    if jobs > 1 and jobs > (cores := len(physical_cores())):
        raise LeanbenchError(f"--jobs {jobs} needs {jobs} physical cores, and there are {cores}")


class LocalPool:
    """Threads are enough: each only waits for its own child.

    They are plain ones, because importing concurrent.futures takes 3% of a short run.
    """

    remote = False

    def __init__(self, jobs: int = 1) -> None:
        check_cores(jobs)
        self._jobs, self._closing = jobs, threading.Event()
        self._threads: list[threading.Thread] = []

    def slots(self) -> int:
        return self._jobs

    def submit(self, task: Task, seconds: float, keep: Keep, ended: Ended) -> None:
        def work() -> None:
            try:
                rows = run_task(task, seconds, self._jobs > 1, keep, self._closing.is_set)
                ended.put((task, lambda: rows))
            except BaseException as error:
                ended.put((task, partial(_raise, error)))

        thread = threading.Thread(target=work)
        thread.start()
        self._threads.append(thread)

    def close(self) -> None:
        self._closing.set()
        for thread in self._threads:
            thread.join()


def _raise(error: BaseException) -> NoReturn:
    raise error


def run_tasks(
    tasks: list[Task],
    pool: Pool,
    keep: Keep,
    total_seconds: float = math.inf,
    stopped: Callable[[], bool] = bool,
    finished: Callable[[Task], None] = lambda task: None,
) -> None:
    """Each task gets an equal share of the time left; one that needs more queues up again."""
    deadline = time.monotonic() + total_seconds
    # A cluster may have no worker to run a task, and so none to end it.
    cutoff = deadline + max(task.overtime(total_seconds) for task in tasks) + _DELIVERY_SECONDS
    waiting: deque[Task] = deque()
    running: list[Task] = []
    ended: Ended = SimpleQueue()

    def queue(task: Task) -> None:
        if not task.rows or task.ladder(task.blank_row(pool.remote)).step:
            waiting.append(task)
        else:
            finished(task)

    def store(task: Task, row: Row) -> None:
        keep(row)
        task.rows.append(row)

    def end(task: Task, status: Status, why: str, ladder_end: End) -> None:
        blank = task.blank_row(pool.remote)
        if step := task.ladder(blank).step:
            row = failed(
                task.row_at(step, blank), status, why, "crash" if status == "error" else ""
            )
            store(task, {**row, "ladder_end": ladder_end})

    def goes_on() -> bool:
        if running:
            return time.monotonic() < cutoff
        return bool(waiting) and time.monotonic() < deadline

    try:
        for task in tasks:
            queue(task)
        this_round = 0  # how many tasks are yet to get their share
        while goes_on() and not stopped():
            slots, left = pool.slots(), deadline - time.monotonic()
            while waiting and len(running) < slots and left > 0:
                this_round = this_round or len(waiting)
                share = left * min(1, slots / this_round)
                task = waiting.popleft()
                pool.submit(task, share, partial(store, task), ended)
                running.append(task)
                this_round -= 1
            try:
                task, fetch = ended.get(timeout=_POLL_SECONDS)
            except Empty:
                continue
            running.remove(task)
            try:
                rows = fetch()
            except WorkersLost as lost:
                end(task, "error", str(lost), "error")
                finished(task)
                continue
            for row in rows if pool.remote else ():
                store(task, row)
            (finished if rows and rows[-1]["ladder_end"] else queue)(task)
    finally:
        pool.close()  # which waits for the rows in flight
    if not stopped():
        for task in (*running, *waiting):
            end(task, "skipped", "--total-seconds ran out", "budget")
