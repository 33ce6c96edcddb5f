"""Measure a Python function: calibrate it once, request each row, and check what came back."""

import sys

from leanbench.child.protocol.messages import Action, Calibration, Request, Response
from leanbench.measure.accumulation import AccumulationCheck
from leanbench.measure.launcher import Launcher
from leanbench.measure.validity import BindingCheck, RecursionCheck
from leanbench.results.row import EVIDENCE_ROLES, Role, Step
from leanbench.settings import CLOCKS
from leanbench.suite.benchmark import Benchmark, Function
from leanbench.system import FORKS

# A probe only steers the ladder, so it gets less of everything.
_PROBE: Request = {
    "time_budget_nanos": 1_000_000,
    "cpu_wait_nanos": 0,
    "long_call_nanos": 1_500_000,
    "max_hash_steps": 300,
}
_SWEEP: Request = {
    "time_budget_nanos": 3_000_000,
    "cpu_wait_nanos": 200_000_000,
    "long_call_nanos": 20_000_000,
    "max_hash_steps": 3000,
}
_BUDGETS: dict[Role, Request] = {
    "sweep": _SWEEP,
    "recheck": _SWEEP,
    "lines": {**_PROBE, "long_call_nanos": 30_000_000},
}
_TRACING_SLOWDOWN = 30
_MAX_FACTORIAL_SIZE = 8  # the next size of a calibration would take days
_SCOUT_KILL_FACTOR = 10  # times its timeout, for a scout to end by itself and clean up
_MAX_WARM_UP_NANOS = 10_000_000  # a larger fixed cost is not paid twice in every row


class FunctionMeasurer:
    def __init__(
        self, benchmark: Benchmark, launcher: Launcher, amortised_call_counts: dict[int, int]
    ) -> None:
        assert isinstance(benchmark.program, Function)
        self._benchmark, self._launcher = benchmark, launcher
        self._amortised_call_counts = amortised_call_counts
        self._calibration = _get_declared_calibration(benchmark)
        self._max_small_size = benchmark.size_range[1]
        if benchmark.formula and benchmark.formula.super_polynomial:
            self._max_small_size = min(self._max_small_size, _MAX_FACTORIAL_SIZE)
        self._accumulation = AccumulationCheck(benchmark, self._request_control)
        self._binding, self._recursion = BindingCheck(), RecursionCheck(self._request_depth)
        self._best_loop_nanos = self._max_repeated_size = 0
        self._fixed_nanos: float | None = None  # of the cheapest prep and call
        self._has_succeeded = False
        self._previous_role: Role = ""
        self._is_core_slowed = (
            False  # a row waited for full speed in vain, and none has had it since
        )

    def measure(self, step: Step) -> Response:
        is_evidence = step.role in EVIDENCE_ROLES
        if step.timeout_nanos and self._launcher.runs_in_caller:
            return {
                "status": "killed_at_cap",
                "error": "a scout would interrupt the test's process",
            }
        response = None if is_evidence else self._accumulation.record_baseline(step)
        response = response or self._ensure_calibration(step) or self._request_row(step)
        if response.get("status") == "skipped" and self._has_succeeded:
            error = f"prep raised SkipTest at only some sizes: {response['error']}"
            return {"failure": "exception", "error": error}
        self._has_succeeded |= "error" not in response
        if is_evidence or step.timeout_nanos:
            return response
        checks = self._binding, self._recursion, self._accumulation
        return next(filter(None, (check.find_error(step, response) for check in checks)), response)

    def _ensure_calibration(self, step: Step) -> Response | None:
        """The row's error, if calibration has shown that it would fail."""
        while not self._calibration:
            response = self._request_small_sizes("calibrate", step)
            if "error" not in response:
                self._calibration = response["calibration"]
            elif response["size"] <= step.size or response.get("failure") in ("load", "state"):
                self._max_small_size *= response.get("failure") != "exception"  # all were rejected
                return response
            else:  # it hung or crashed at a larger size
                self._max_small_size = min(self._max_small_size, response["size"]) - 1
        return None

    def _request_small_sizes(self, action: Action, step: Step) -> Response:
        request: Request = {"action": action, "size": step.size, "max_size": self._max_small_size}
        return self._launcher.send_request(step.trial, request)

    def _request_control(self, step: Step, in_new_process: bool) -> Response:
        if in_new_process:
            self._launcher.close()
        return self._request_small_sizes("control", step)

    def _request_depth(self, step: Step) -> Response:
        request: Request = {"action": "depth", "size": step.size}
        return self._launcher.send_request(step.trial, request, _TRACING_SLOWDOWN)

    def _request_row(self, step: Step) -> Response:
        request = self._build_request(step)
        if step.role == "sweep" and self._previous_role not in ("", "sweep") and not FORKS:
            self._launcher.close()  # the largest probes have fragmented its heap
        self._previous_role = step.role
        multiplier: float = _TRACING_SLOWDOWN if request["traced"] else 1
        if step.timeout_nanos:  # compiled code may not handle the interrupt
            kill_seconds = _SCOUT_KILL_FACTOR * step.timeout_nanos / 1e9
            multiplier = min(1, kill_seconds / self._benchmark.settings.call_cap)
        response = self._launcher.send_request(step.trial, request, multiplier)
        shares_interpreter = self._has_succeeded and not (FORKS or self._launcher.runs_in_caller)
        if shares_interpreter and response.get("failure") == "exception":
            # Earlier rows may have left the state that it failed on. That interpreter has ended.
            response = self._launcher.send_request(step.trial, request, multiplier)
        if "error" not in response:
            self._calibration = response.get("calibration", self._calibration)
            response["memoised"] = self._calibration.get("memoised", False)
            response["endless_iterators"] = ", ".join(sorted(response["endless"]))
            if "best_loop_nanos" in response and not request["traced"]:
                self._update_budgets(request, response)
        return response

    def _build_request(self, step: Step) -> Request:
        is_counted = step.role == "instructions"
        request: Request = {
            **_BUDGETS.get(step.role, _PROBE),
            "action": "measure",
            "size": step.size,
            "calibration": self._calibration,
            "traced": step.role == "lines",
            "call_count": self._amortised_call_counts.get(step.size, 1) if is_counted else 1,
            "timeout_nanos": step.timeout_nanos,
            "best_loop_nanos": self._best_loop_nanos,
            "warm_up": (self._fixed_nanos or 0) < _MAX_WARM_UP_NANOS,
        }
        if step.skip_cpu_wait or self._can_skip_cpu_wait(step):
            request["cpu_wait_nanos"] = 0
        if self._benchmark.fixed:
            request["max_hash_steps"] = sys.maxsize
        return request

    def _can_skip_cpu_wait(self, step: Step) -> bool:
        """A slope needs only a constant speed, and `auto` adds trials to a sweep that is close."""
        has_one_trial = self._benchmark.ladder == "auto" and self._benchmark.trials == 1
        is_short = step.role == "sweep" or step.size <= self._max_repeated_size
        return self._is_core_slowed and has_one_trial and is_short and not step.trial

    def _update_budgets(self, request: Request, response: Response) -> None:
        size, timings, repeats = request["size"], response["timings"], response["inner_repeats"]
        if len(timings) > 1:
            self._max_repeated_size = max(self._max_repeated_size, size)
        if response["inputs"] == "amortised":
            self._amortised_call_counts[size] = max(1, min(repeats, size // 2))
        self._best_loop_nanos = response["best_loop_nanos"]
        if request["cpu_wait_nanos"] or not response["was_slowed"]:
            self._is_core_slowed = response["was_slowed"]
        nanos = min(timings)[0] / repeats + response["prep_nanos"]
        self._fixed_nanos = min(self._fixed_nanos or nanos, nanos)


def _get_declared_calibration(benchmark: Benchmark) -> Calibration:
    """Empty unless the settings leave nothing to choose."""
    settings = benchmark.settings
    is_single = settings.cache_mode == "cold" or (benchmark.fixed and not settings.warmup)
    if is_single or settings.metric not in CLOCKS:
        return {"method": "single"}
    return {"method": "reuse"} if settings.inputs == "reuse" else {}
