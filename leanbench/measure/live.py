"""Measure a function that was passed to the API, with the patches and fixtures around it."""

import json
from contextlib import closing
from functools import cached_property
from typing import Any

from leanbench.errors import LeanbenchError, missing_extra
from leanbench.measure.caller import Caller
from leanbench.measure.measurer import Measurer
from leanbench.results.row import Row, Step, failed
from leanbench.suite.benchmark import Benchmark, Code, Function
from leanbench.system.machine import why_no_valgrind

_MAX_LINE_COUNT_RATIO = 1.25  # the order of a set changes a few


class LiveMeasurer:
    """valgrind and cold calls need a new interpreter, which gets a pickle and so loses patches.

    Such a row counts only if the pickle runs as many lines as the live function. Where no setting
    asked for that interpreter, the pickle may have no side effect either.
    """

    def __init__(self, benchmark: Benchmark, caller: Caller) -> None:
        self._benchmark, self._caller = benchmark, caller
        settings = benchmark.settings
        self._always_pickles = (
            settings.metric == "instructions"
            or settings.cache_mode == "cold"
            or settings.isolation == "spawn"
        )
        self._live = self._create_measurer(benchmark)
        self._pickled: Measurer | None = None
        self._max_checked_size = 0

    def measure(self, step: Step, blank: Row) -> Row:
        needs_valgrind = "instructions" in (step.role, self._benchmark.settings.metric)
        if not (needs_valgrind or self._always_pickles):
            return self._live.measure(step, blank)
        try:
            if reason := needs_valgrind and why_no_valgrind():
                raise LeanbenchError(reason)
            self._check_pickle(step.size, blank)
        except LeanbenchError as error:
            return failed(blank, "error", str(error), "load")
        self._pickled = self._pickled or self._create_measurer(self._pickled_benchmark)
        return self._pickled.measure(step, blank)

    def close(self) -> None:
        self._live.close()
        if self._pickled:
            self._pickled.close()

    def _create_measurer(self, benchmark: Benchmark) -> Measurer:
        return Measurer(benchmark, None, self._caller.connection.is_closed, self._caller)

    @cached_property
    def _pickled_benchmark(self) -> Benchmark:
        program = self._benchmark.program
        assert isinstance(program, Function)
        codes: dict[str, Any] = {
            role: self._pickle_code(code) for role, code in program.codes.items() if code.live
        }
        return self._benchmark._replace(
            program=program._replace(
                is_live=False, forbids_side_effects=not self._always_pickles, **codes
            )
        )

    def _pickle_code(self, code: Code) -> Code:
        pickled, error = self._caller.connection.call("pickle_function", code.live)
        if "No module named 'cloudpickle'" in error:
            raise missing_extra("measuring in a new interpreter", "testing")
        if error:
            raise LeanbenchError(f"{code.text} can't be sent to a new interpreter ({error})")
        return Code(code.text, pickled=pickled)

    def _check_pickle(self, size: int, blank: Row) -> None:
        if size <= self._max_checked_size:
            return
        live_count = self._count_lines(self._benchmark, size, blank)
        # It would open a connection of its own, outside the test's transaction and database.
        if self._caller.uses_own_resources or not (self._caller.can_fork or self._always_pickles):
            raise LeanbenchError(
                "it may use the test's connections, files or threads, which a new interpreter lacks"
            )
        pickled_count = self._count_lines(self._pickled_benchmark, size, blank)
        if max(live_count, pickled_count) > _MAX_LINE_COUNT_RATIO * min(live_count, pickled_count):
            raise LeanbenchError(
                f"line counts differ after pickling ({pickled_count:,} against {live_count:,}); "
                "a patch or a fixture would be lost"
            )
        self._max_checked_size = size

    def _count_lines(self, benchmark: Benchmark, size: int, blank: Row) -> int:
        settings = benchmark.settings._replace(metric="time", cache_mode="warm", inputs="fresh")
        with closing(self._create_measurer(benchmark._replace(settings=settings))) as measurer:
            row = measurer.measure(Step(size, role="lines"), blank)
        if row["failure"] == "load":
            raise LeanbenchError(row["error"])
        return 1 + round(sum(line[3] for line in json.loads(row["lines"] or "[]")))
