"""The one seam between ladders and processes: a step goes in, and a row comes out."""

from collections.abc import Callable

from leanbench.child.protocol.messages import Response
from leanbench.measure.commands import CommandMeasurer
from leanbench.measure.functions import FunctionMeasurer
from leanbench.measure.launcher import Launcher
from leanbench.measure.row_builder import build_row
from leanbench.results.row import Row, Step
from leanbench.settings import Metric
from leanbench.suite.benchmark import Benchmark, Command
from leanbench.system.machine import why_no_valgrind
lazy from leanbench.measure.caller import Caller


class Measurer:
    def __init__(
        self,
        benchmark: Benchmark,
        core: int | None = None,
        is_cancelled: Callable[[], bool] = bool,
        caller: Caller | None = None,
    ) -> None:
        self._benchmark, self._core = benchmark, core
        self._is_cancelled, self._caller = is_cancelled, caller
        self._launchers: list[Launcher] = []
        self._measurers: dict[Metric, CommandMeasurer | FunctionMeasurer] = {}
        self._amortised_call_counts: dict[int, int] = {}  # by size; evidence covers the same calls

    def measure(self, step: Step, blank: Row) -> Row:
        metric = self._benchmark.settings.metric
        if step.role == "instructions":
            metric = "instructions"
        elif step.role == "lines" and metric == "instructions":
            metric = "time"
        settings = self._benchmark.settings._replace(metric=metric)
        benchmark = self._benchmark._replace(settings=settings)
        if reason := metric == "instructions" and why_no_valgrind():
            response: Response = {"failure": "load", "error": reason}
        else:
            if metric not in self._measurers:
                self._measurers[metric] = self._create_measurer(benchmark)
            response = self._measurers[metric].measure(step)
        return build_row(blank, response, benchmark)

    def close(self) -> None:
        for launcher in self._launchers:
            launcher.close()

    def _create_measurer(self, benchmark: Benchmark) -> CommandMeasurer | FunctionMeasurer:
        is_command = isinstance(benchmark.program, Command)
        launcher = Launcher(
            benchmark,
            "command" if is_command else "function",
            self._core,
            self._is_cancelled,
            caller=self._caller,
        )
        self._launchers.append(launcher)
        if is_command:
            return CommandMeasurer(benchmark, launcher)
        return FunctionMeasurer(benchmark, launcher, self._amortised_call_counts)
