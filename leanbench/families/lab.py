"""Try families on the target: a glance to steer by, and the real ladder and rule to decide."""

import math
from collections.abc import Callable
from typing import NamedTuple

from leanbench.child.protocol.messages import Request
from leanbench.errors import LeanbenchError
from leanbench.families.family import Pattern, describe
from leanbench.growth import tuning
from leanbench.measure.launcher import Launcher
from leanbench.measure.redaction import Redactor
from leanbench.report.units import printable
from leanbench.results.row import Row
from leanbench.settings import CLOCKS
from leanbench.suite.benchmark import Benchmark
from leanbench.verdict.judge import judge
from leanbench.verdict.result import Result
lazy from leanbench.measure.caller import Caller

Measure = Callable[[Benchmark, int | None], list[Row]]  # walks its ladder, perhaps on one core

_VERY_LONG = 1_000_000  # an input on which even the cheapest quadratic takes seconds


class Glance(NamedTuple):
    excess: float  # the power of n by which its last step outgrew the claim; infinite if it broke
    size: int  # from which to look again
    nanos: int  # of its last call; 0 if it can grow no further
    reached: frozenset[int] = frozenset()
    cost: float = math.inf  # of its last call, in the metric
    hot_line: str = ""  # where that spent most time, if it is known


class Lab:
    """One for each job. `benchmark` has everything but a pattern of its own."""

    def __init__(
        self,
        benchmark: Benchmark,
        measure: Measure,
        core: int | None,
        abandon: Callable[[], bool],
        caller: Caller | None = None,
    ) -> None:
        self._benchmark, self._measure, self._core = benchmark, measure, core
        self._is_timed = benchmark.settings.metric in CLOCKS
        self._launcher = Launcher(benchmark, "screening", core, abandon, caller=caller)

    def close(self) -> None:
        self._launcher.close()

    def glance(self, pattern: Pattern, size: int, long_call: float) -> Glance:
        """From a size, until a call is long."""
        patience = min(
            20 * max(long_call, tuning.BRIEF_NANOS), self._benchmark.settings.call_cap * 1e9
        )
        request: Request = {"size": size, "pattern": pattern, "long_call_nanos": round(long_call)}
        answer = self._launcher.send_request(0, {**request, "timeout_nanos": patience})
        if answer.get("failure") == "load":
            raise LeanbenchError(Redactor(self._benchmark).redact_output(answer["error"]))
        points, reached = answer.get("screened", []), frozenset(answer.get("reached", ()))
        hot_line = answer.get("hot_line", "")
        if "error" in answer or "status" in answer:
            return Glance(math.inf, size, round(patience), reached, math.inf, hot_line)
        if len(points) < 2:
            return Glance(-math.inf, size, 0, reached)
        (small, low, _), (large, high, nanos) = points[-2:]
        if large > _VERY_LONG and nanos < tuning.BRIEF_NANOS and self._is_timed:
            return Glance(-math.inf, size, 0, reached)  # what rises there is the cost of memory
        fixed = points[0][1] / tuning.NOISE_FACTOR if len(points) > 2 and low > points[0][1] else 0
        claimed = [self._benchmark.log_complexity(n) or 0 for n in (small, large)]
        gain = math.log(max(1, high - fixed) / max(1, low - fixed)) - (claimed[1] - claimed[0])
        excess = gain / math.log(large / small)
        return Glance(excess, small, nanos * (nanos > long_call), reached, high, hot_line)

    def confirm(self, pattern: Pattern) -> Result | None:
        """Its result, if that is a finding."""
        benchmark = with_pattern(self._benchmark, pattern)
        if not (rows := self._measure(benchmark, self._core)):
            return None
        result = judge(rows)
        return result if fault_in(result) else None


def with_pattern(benchmark: Benchmark, pattern: Pattern) -> Benchmark:
    return benchmark._replace(name=printable(describe(pattern))[:200], args={"pattern": pattern})


def fault_in(result: Result) -> str:
    """Of hundreds of families some come out slower by chance, so a bare verdict won't do."""
    grows = result.lookout and result.lookout.evidence.kind == "grows"
    if result.reason == "slower" and (grows or (result.slope or math.inf) > 2 * tuning.STEEP):
        return "grows"
    if result.stop and result.stop["failure"] in ("crash", "memory"):
        return "crashes" if result.stop["failure"] == "crash" else "runs out of memory"
    capped = result.end == "cap" and (not result.complete or result.reason == "too_few_rungs")
    return "hangs" if capped else ""
