"""Run tasks on Dask workers. Dask does the networking, and reruns a dead worker's task."""

import logging
import math
import os
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from functools import partial
from pathlib import Path
from typing import Any

from leanbench.child.module_origins import is_installed
from leanbench.errors import LeanbenchError, missing_extra
from leanbench.measure.preflight import run_preflight
from leanbench.measure.sources import find_source_files
from leanbench.results.row import Row
from leanbench.schedule.scheduler import Ended, Keep, WorkersLost
from leanbench.schedule.task import Task, run_task
from leanbench.suite.benchmark import Benchmark, Code, Function

try:
    import distributed
except ImportError:
    raise missing_extra("--cluster", "cluster") from None

_CONNECT_TIMEOUT = os.getenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT", "10s")

Files = dict[str, tuple[bytes, int]]  # content and mode, by path


class ClusterPool:
    remote = True

    def __init__(self, address: str, note: Callable[[str], None]) -> None:
        logging.disable()  # Dask logs a traceback for each failure that is reported here in a line
        self._address, self._note = address, note
        self._slots, self._counted = 1, -math.inf
        self._lost = LeanbenchError(
            f"lost the Dask scheduler at {address}; finished benchmarks are kept, "
            "and --resume continues the run"
        )
        try:
            self._client: Any = distributed.Client(address, timeout=_CONNECT_TIMEOUT)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise LeanbenchError(f"no Dask scheduler at {address}: {error}") from None

    def slots(self) -> int:
        """Counted anew now and then, since workers come and go."""
        if self._client.status != "running":
            raise self._lost
        if time.monotonic() > self._counted + 1:
            try:
                slots = sum(self._client.nthreads().values())
            except OSError, RuntimeError, CancelledError:
                raise self._lost from None
            if self._slots and not slots:
                self._note(f"waiting for a worker to join {self._address}")
            self._slots, self._counted = slots, time.monotonic()
        return max(1, self._slots)

    def submit(self, task: Task, seconds: float, keep: Keep, ended: Ended) -> None:
        files = _own_files(task.benchmark)
        remote = self._client.submit(_run_on_worker, task, seconds, files, pure=False)
        # Fetched later: in Dask's callback, a closing client would hang the fetch.
        fetch = partial(self._fetch, remote, task.benchmark.name)
        remote.add_done_callback(lambda _: ended.put((task, fetch)))

    def close(self) -> None:
        self._client.close()

    def _fetch(self, remote: Any, name: str) -> list[Row]:
        try:
            return list(remote.result())
        except CancelledError:
            raise self._lost from None
        except distributed.KilledWorker as killed:
            raise WorkersLost(
                f"{killed.allowed_failures + 1} Dask workers died running it"
            ) from None
        except Exception as error:
            raise LeanbenchError(f"{name} could not run on the cluster: {error!r}") from None


def _own_files(benchmark: Benchmark) -> Files:
    """The suite's files travel. Installed packages and programs are the workers' business."""
    program = benchmark.program
    paths = {path for path in find_source_files(benchmark) if not is_installed(path)}
    if not isinstance(program, Function):
        paths = {path for path in paths if path.startswith(benchmark.folder + os.sep)}
    return {path: (Path(path).read_bytes(), os.stat(path).st_mode) for path in paths}


def _run_on_worker(task: Task, seconds: float, files: Files) -> list[Row]:
    # Dask sets these for its own sake. They have done their work in this process, and in a child
    # they would change the allocator, and give every trial the same hash seed.
    for name, dasks in (("MALLOC_TRIM_THRESHOLD_", "65536"), ("PYTHONHASHSEED", "6640")):
        if os.getenv(name) == dasks:
            os.environ.pop(name, None)
    with tempfile.TemporaryDirectory(prefix="leanbench-") as root:
        os.makedirs(_under(root, task.benchmark.folder), exist_ok=True)
        for path, (content, mode) in files.items():
            os.makedirs(os.path.dirname(_under(root, path)), exist_ok=True)
            Path(_under(root, path)).write_bytes(content)
            os.chmod(_under(root, path), mode)
        benchmark = _moved(task.benchmark, root, files)
        if benchmark.settings.metric == "instructions":
            run_preflight([benchmark])
        moved = task._replace(benchmark=benchmark)
        rows = run_task(moved, seconds, pinned=True, stopped=_cancellation())
    for row in rows:
        row["error"], row["lines"] = row["error"].replace(root, ""), row["lines"].replace(root, "")
    return rows


def _under(root: str, path: str) -> str:
    return root + os.path.splitdrive(path)[1]


def _cancellation() -> Callable[[], bool]:
    """Dask can't interrupt a task, so the task looks whether anyone still wants it."""
    worker = distributed.get_worker()
    state = worker.state.tasks[worker.get_current_task()]
    return lambda: state.state == "cancelled" or worker.status.name.startswith("clos")


def _moved(benchmark: Benchmark, root: str, files: Files) -> Benchmark:
    def code(one: Code) -> Code:
        return one._replace(file=_under(root, one.file)) if one.file in files else one

    program, env = benchmark.program, benchmark.env
    if isinstance(program, Function):
        path = tuple(_under(root, folder) for folder in program.path)
        codes: dict[str, Any] = {key: code(one) for key, one in program.codes.items()}
        program = program._replace(path=path, **codes)
    elif program.lean_name and program.argv[0] in files:
        program = program._replace(argv=(_under(root, program.argv[0]),))
    if "PYTHONPATH" in env:
        folders = env["PYTHONPATH"].split(os.pathsep)
        env = env | {"PYTHONPATH": os.pathsep.join([_under(root, f) for f in folders] + folders)}
    return benchmark._replace(program=program, folder=_under(root, benchmark.folder), env=env)
