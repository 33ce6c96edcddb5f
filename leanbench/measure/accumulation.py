"""Detect a prep that only ever adds to state that outlives it, such as rows in a database.

A call at size n then works on all that earlier preps left. So a control, which is a call at one
small size, is repeated as the ladder climbs: its cost must stay what it was.
"""

from collections.abc import Callable

from leanbench.child.protocol.messages import MAX_BYTECODES, Response
from leanbench.results.row import Step
from leanbench.suite.benchmark import Benchmark

_MIN_COST_GROWTH = 8  # of a row over the first control, for a later control to tell clearly
_MIN_BYTECODE_GROWTH = 1.25
_MIN_TIME_GROWTH = 4  # beyond what a slowed core or a busy server causes
_MIN_TIME_INCREASE_NANOS = 100_000
_MIN_SHARE_OF_ROW = 0.5  # deleted rows slow a table down too, but far less than live ones
_CONFIRMATION_COUNT = 2


class AccumulationCheck:
    def __init__(
        self, benchmark: Benchmark, request_control: Callable[[Step, bool], Response]
    ) -> None:
        self._request_control = request_control
        self._is_needed = bool(benchmark.prep) and not benchmark.fixed
        self._last_size = benchmark.size_range[1]
        self._baseline: Response = {}
        self._check_count = 0
        self._has_checked_growth = False

    def record_baseline(self, step: Step) -> Response | None:
        """Before the first row. Gives that row's error, if the control has shown one."""
        if self._is_needed and not self._baseline:
            self._first_step, response = step, self._request_control(step, False)
            if "error" not in response:
                self._baseline = response
            elif response["size"] <= step.size or response.get("failure") in ("load", "state"):
                return response
            else:
                self._is_needed = False
        return None

    def find_error(self, step: Step, response: Response) -> Response | None:
        """After the first row, the last, the first that is far costlier, and one that times out."""
        has_timed_out = response.get("status") in ("killed_at_cap", "timed_out")
        if not self._baseline or ("error" in response and not has_timed_out):
            return None
        row_nanos = 0 if has_timed_out else _get_call_nanos(response)
        has_grown = row_nanos > _MIN_COST_GROWTH * max(
            _get_call_nanos(self._baseline), _MIN_TIME_INCREASE_NANOS
        )
        is_first_growth = has_grown and not self._has_checked_growth
        if self._check_count and not (
            is_first_growth or has_timed_out or step.size == self._last_size
        ):
            return None
        self._check_count += 1
        self._has_checked_growth |= has_grown
        control_step = self._first_step._replace(trial=step.trial)
        previous = self._baseline
        for attempt in range(1 + _CONFIRMATION_COUNT):
            control = self._request_control(control_step, bool(attempt))
            if not (growth := self._describe_growth(control, previous, row_nanos)):
                return None
            if "error" in control:
                break
            previous = control
        return {
            "failure": "state",
            "error": f"state accumulates between preps: {growth}\n"
            "Make prep replace what earlier preps left, or remove that in a 'teardown'.",
        }

    def _describe_growth(self, control: Response, previous: Response, row_nanos: float) -> str:
        call = f"a call at n={self._baseline['size']}"
        if "error" in control:
            return f"{call} now exceeds the cap" if control.get("status") == "killed_at_cap" else ""
        count, first_count = control["bytecode_count"], self._baseline["bytecode_count"]
        # Each control adds state too, so a count that only varies would fail this.
        keeps_rising = count > previous["bytecode_count"] or count >= MAX_BYTECODES
        if count > _MIN_BYTECODE_GROWTH * first_count and keeps_rising:
            return f"{call} ran {first_count:,} bytecodes at first, and now {count:,}"
        nanos, first_nanos = _get_call_nanos(control), _get_call_nanos(self._baseline)
        threshold = _MIN_TIME_GROWTH * first_nanos + _MIN_TIME_INCREASE_NANOS
        if nanos > max(threshold, _MIN_SHARE_OF_ROW * row_nanos):
            return f"{call} took {first_nanos / 1e6:.3g} ms at first, and now {nanos / 1e6:.3g} ms"
        return ""


def _get_call_nanos(response: Response) -> float:
    nanos = min(wall - waited for wall, _, waited in response["timings"])
    return nanos / response.get("inner_repeats", 1)
