"""Turn lean-bench's exports into rows that replay to the verdicts it gave."""

import hashlib
import json
import math
import os
import statistics
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import orjson

from leanbench.errors import LeanbenchError
from leanbench.formula import FormulaError, read_formula, strip_lean_comments
from leanbench.results.checks import Unchecked, checked, checked_context
from leanbench.results.history import source_of
from leanbench.results.row import BLANK, CONFIG, ENV, End, Row
from leanbench.version import __version__

_EXPORT_VERSION = 1
_RATIO_ROUNDING = 1e-6  # exports keep six decimals
_WRONG_SHAPE = LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError
_UNMEASURED = {"config": {}, "points": [], "ratios": [], "complexity_formula": ""}
_POINT_KEYS = (
    "param",
    "trial_index",
    "part_of_verdict",
    "below_signal_floor",
    "status",
    "error",
    "inner_repeats",
    "total_nanos",
    "peak_rss_kb",
    "result_hash",
)


def import_rows(path: str, project: str) -> list[Row]:
    try:
        with open(path, "rb") as file:
            source = file.read()
        export = json.loads(source)
        if export["export_schema_version"] > _EXPORT_VERSION:
            version = export["export_schema_version"]
            raise LeanbenchError(f"{path}: export_schema_version {version} is too new")
        where = source_of(path, project)
        skipped = (export.get("budget") or {}).get("skipped") or []
        results = export["results"] + [_UNMEASURED | one for one in skipped]
        run = {
            "run_id": "import-" + hashlib.sha1(source + os.fsencode(where)).hexdigest()[:12],
            "source": where,
            "suite": os.path.splitext(os.path.basename(path))[0],
            "benchmark_count": len(results),
        }
        rows = [
            checked_context(checked(row))
            for index, result in enumerate(results)
            for row in _rows(result, run | {"benchmark_index": index}, export.get("env"))
        ]
        orjson.dumps(rows)  # refuse now what couldn't be written later
    except OSError as error:
        raise LeanbenchError(f"{path}: {error.strerror}") from None
    except _WRONG_SHAPE as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise LeanbenchError(f"{path} is not a lean-bench export: {cause}") from None
    if not rows:
        raise LeanbenchError(f"{path} holds no results")
    return rows


def _present(source: dict[str, Any], keys: Any) -> dict[str, Any]:
    return {key: source[key] for key in keys if source.get(key) is not None}


def _config(theirs: dict[str, Any]) -> dict[str, Any]:
    schedule = theirs.get("param_schedule", "auto")
    if isinstance(schedule, dict):
        schedule = ",".join(map(str, schedule.get("params", ()))) or schedule["kind"]
    config = CONFIG | _present(theirs, CONFIG) | {"ladder": schedule}
    if "min_total_seconds" in theirs:
        config["target_inner_nanos"] = round(theirs["min_total_seconds"] * 1e9)
    return config


def _env(theirs: dict[str, Any]) -> dict[str, Any]:
    lean = f"Lean {theirs['lean_version']}" if theirs.get("lean_version") else ""
    return {**ENV, **_present(theirs, ENV), "interpreter": lean, "leanbench_version": __version__}


def _rows(result: dict[str, Any], run: Unchecked, run_env: Any) -> Iterator[Unchecked]:
    config = _config(result["config"])
    shared: Unchecked = {**BLANK, **run, **_present(result, ("function", "kind"))}
    shared |= {
        "target": result["function"],
        "complexity": result.get("complexity_formula") or "",
        "signal_floor_nanos": result.get("spawn_floor_nanos") or 0,
        "cache_mode": config["cache_mode"],
        "config": config,
        "env": _env(result.get("env") or run_env or {}),
    }
    log_model = _model(result) if result["kind"] == "parametric" else lambda size: 0.0
    points = list(result["points"])
    if result.get("budget_truncated") or not points:
        points.append({"status": "skipped", "error": "lean-bench's budget ran out"})
    for index, point in enumerate(points):
        row = shared | _present(point, _POINT_KEYS) | {"point_index": index}
        row["trial_index"] = point.get("repeat_index", row["trial_index"])
        row |= {"log_complexity": log_model(row["param"]), "value": None, "per_call_nanos": None}
        if row["status"] == "ok":
            row["inner_repeats"] = row["inner_repeats"] or 1
            per_call = point.get("per_call_nanos") or row["total_nanos"] / row["inner_repeats"]
            row |= {"value": per_call, "per_call_nanos": per_call}
            row["batch_nanos"] = [row["total_nanos"]]
        if point is points[-1]:
            row["ladder_end"] = _ladder_end(points)
        yield row


def _ladder_end(points: list[dict[str, Any]]) -> End:
    if points[-1]["status"] == "skipped":
        return "budget"
    top = max(point.get("param", 0) for point in points)
    statuses = {point["status"] for point in points if point.get("param", 0) == top}
    return "done" if "ok" in statuses else "error" if "error" in statuses else "cap"


def _model(result: dict[str, Any]) -> Callable[[int], float | None]:
    """ln of the declared complexity, as lean-bench evaluated it.

    A formula may name Lean helpers or rely on floored division, so each recorded ratio has the
    last word. The formula is used where it agrees, since it has more digits.
    """
    formula = None
    with suppress(FormulaError):
        formula = read_formula(strip_lean_comments(result["complexity_formula"]))
    eligible: dict[int, list[float]] = {}
    for point in result["points"]:
        if point["status"] == "ok" and point["part_of_verdict"] and not point["below_signal_floor"]:
            eligible.setdefault(point["param"], []).append(point["per_call_nanos"])
    ratios = dict(result["ratios"])

    def log_model(size: int) -> float | None:
        computed = formula.log_at(size) if formula else None
        if size not in eligible or size < 2:
            return computed
        if size not in ratios:  # lean-bench's value was 0
            return None
        log_median, ratio = math.log(statistics.median(eligible[size])), ratios[size]
        if computed is not None:
            ours = math.exp(min(700, log_median - computed))
            if math.isclose(ours, ratio, rel_tol=1e-6, abs_tol=_RATIO_ROUNDING):
                return computed
        return log_median - math.log(ratio or _RATIO_ROUNDING / 2)

    return log_model
