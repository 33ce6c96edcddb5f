"""How a ladder ended, and whether a verdict on it can be trusted to cover the benchmark."""

import math
from itertools import accumulate
from typing import Literal, NamedTuple

from leanbench.fitting import forecast
from leanbench.results.row import End, Row, end_by, value_of
from leanbench.rule import Fit, is_eligible, is_usable, summarise
from leanbench.settings import Settings
from leanbench.verdict.lookout import Lookout

_SURPRISE = 10  # a call that reaches this many times its expected time has hung, not grown
_PROGRAMMING_ERRORS = {
    "AttributeError",
    "ImportError",
    "ModuleNotFoundError",
    "NameError",
    "TypeError",
    "UnboundLocalError",
}


class Shortfall(NamedTuple):
    """Why a result is not complete."""

    cause: Literal[
        "stopped",
        "failed",
        "hung",
        "contradiction",
        "capped_early",
        "unexplained",
        "nothing_counted",
        "skipped",
        "rejected",
    ]
    text: str


def ending(rows: list[Row], ends: set[End]) -> tuple[End, Row | None]:
    """The `ladder_end`, and the first row of the lowest failed rung that it stands for."""
    ends = ends - {""}
    end: End = min(
        ends - {"budget"} or ends, default=""
    )  # a resumed run goes on past a budget's cut
    failed = [row for row in rows if row["status"] not in ("ok", "skipped") and end_by(row) == end]
    if not failed:
        return end, None
    passed = {(row["param"], row["part_of_verdict"]) for row in rows if row["status"] == "ok"}
    whole_rungs = [row for row in failed if (row["param"], row["part_of_verdict"]) not in passed]
    smallest = min((size for size, _ in passed), default=0)
    return end, min(whole_rungs or failed, key=lambda row: (row["param"] < smallest, row["param"]))


def shortfall_of(
    rows: list[Row],
    end: End,
    stop: Row | None,
    settings: Settings,
    fit: Fit | None,
    lookout: Lookout | None,
) -> Shortfall | None:
    at = f" at n={stop['param']}" if stop and stop["kind"] != "fixed" else ""
    if not end:
        return Shortfall("stopped", "interrupted")
    if end == "budget":
        begun = any(row["status"] != "skipped" for row in rows)
        return Shortfall("stopped", ("cut short" if begun else "skipped") + " by --total-seconds")
    if end == "skipped":
        return Shortfall("skipped", "skipped: " + rows[-1]["error"].partition("\n")[0])
    if end == "error" or not any(row["status"] == "ok" for row in rows):
        return Shortfall("failed", f"failed{at}")
    if rows[0]["metric"] == "count" and not any(map(value_of, rows)):
        return Shortfall("nothing_counted", "the counter never moved")
    if rejection := _find_constant_rejection(rows):
        return Shortfall("rejected", f"the target raised {rejection} on every input")
    if _contradict_each_other(rows):
        return Shortfall("contradiction", "a cache outlives the process")
    unfitted = not fit or fit.reason in ("slower", "too_few_rungs")
    if stop and end in ("cap", "prep_cap"):
        in_prep = end == "prep_cap"
        cap = settings.max_seconds_per_prep if in_prep else settings.call_cap
        if _expected_nanos(rows, stop, in_prep, unfitted) < cap * 1e9 / _SURPRISE:
            return Shortfall("hung", "prep " * in_prep + f"hung{at}")
    if unfitted or not lookout:
        return None
    if end in ("cap", "cap_ahead") and not lookout.curve.shows_growth:
        return Shortfall("capped_early", "the cap came before a call outgrew its fixed cost")
    return Shortfall("unexplained", "C rises at the largest sizes") if lookout.rise_stands else None


def _find_constant_rejection(rows: list[Row]) -> str:
    """The patterns that `explore` writes are malformed by design, so there only a bug counts."""
    rejections = {row["rejection"] for row in rows if is_eligible(row)}
    is_pattern = rows[0]["prep"] == "leanbench.inputs:grow"
    is_expected = is_pattern and not rejections <= _PROGRAMMING_ERRORS
    return "" if "" in rejections or is_expected else " or ".join(sorted(rejections))


def _contradict_each_other(rows: list[Row]) -> bool:
    """As with a cache on disk: a size is costly in one row and next to free in a later one.

    One slow row may be noise, so a second must bear it out: at a size no larger, or in a like pair.
    """
    summaries = summarise(filter(is_usable, rows))
    split = [one for one in summaries if _gets_cheap(list(map(value_of, one.rows)))]
    costly = [
        row
        for one in split[:1]
        for row in filter(is_usable, rows)
        if row["param"] <= one.size and value_of(row) > 2 * _SURPRISE * one.least
    ]
    return len(split) > 1 or len(costly) > 1


def _gets_cheap(values: list[float]) -> bool:
    peaks = zip(accumulate(values, max), values, strict=True)
    return any(peak > 2 * _SURPRISE * value > 0 for peak, value in peaks)


def _expected_nanos(rows: list[Row], stop: Row, in_prep: bool, unfitted: bool) -> float:
    """Only where the formula is missing or too low may a call's observed growth explain a cap."""
    earlier = (row for row in rows if row["status"] == "ok" and row["param"] < stop["param"])
    below = summarise(earlier, "prep_nanos" if in_prep else "per_call_nanos")
    if not below:
        return math.inf
    costs, logs = (
        [(s.size, s.median) for s in below],
        {r["param"]: r["log_complexity"] for r in rows},
    )
    observed = forecast(costs, stop["param"]) if in_prep or unfitted else 0
    return max(
        observed, forecast(costs[-1:], stop["param"], lambda n: 0 if in_prep else logs[n] or 0)
    )
