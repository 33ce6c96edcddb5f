"""Read the line in which a self-timed or lean-bench program gives its own timing."""

import json
from contextlib import suppress
from typing import Any

from leanbench.child.protocol.messages import Response
from leanbench.results.row import storable
from leanbench.suite.benchmark import Benchmark


def apply_reported_timing(response: Response, benchmark: Benchmark) -> Response:
    is_counted = benchmark.settings.metric == "count"
    report = _find_last_report(response.get("output", ""), "count" if is_counted else "total_nanos")
    if is_counted:
        report = {"inner_repeats": 1, "total_nanos": 0} | report
    if report.get("status", "ok") != "ok":
        return {"failure": "exception", "error": str(report.get("error") or report["status"])}
    if "error" in response:
        return response
    if report.get("profile_kernel") is True:
        error = "printed a profile_kernel row, which is not a measurement"
        return {"failure": "load", "error": f"{error}; unset LEAN_BENCH_PROFILE_KERNEL"}
    is_timed = _is_number_from(report.get("inner_repeats"), 1) and _is_number_from(
        report.get("total_nanos"), 0
    )
    if not is_timed or (is_counted and not _is_number_from(report.get("count"), 0)):
        expected = "a count" if is_timed else "positive inner_repeats and total_nanos"
        error = f"printed no JSON line with {expected}\n{response['output'][-500:]}"
        return {"failure": "load", "error": error.strip()}
    if is_counted:
        return {**response, "count": round(report["count"]), "inputs": ""}
    repeats, total = int(report["inner_repeats"]), round(report["total_nanos"])
    cap = benchmark.settings.max_seconds_per_call
    if total / repeats > cap * 1e9:
        return {"status": "killed_at_cap", "error": f"a call passed {cap:g} s (maxSecondsPerCall)"}
    wall, _, waited = response["timings"][0]
    untimed = max(0, wall - waited - total)  # start-up and prep, which it can't tell apart
    return {
        **response,
        "inner_repeats": repeats,
        "timings": [(total, 0, 0)],
        "inputs": "",
        "prep_nanos": response.get("prep_nanos", 0) + untimed,
        "result_hash": storable(str(report.get("result_hash") or "")[:100]),
    }


def _is_number_from(number: Any, minimum: int) -> bool:
    return type(number) in (int, float) and minimum <= number < 2**63


def _find_last_report(output: str, key: str) -> dict[str, Any]:
    for line in reversed(output.splitlines()):
        with suppress(ValueError, RecursionError):
            if isinstance(report := json.loads(line), dict) and key in report:
                return report
    return {}
