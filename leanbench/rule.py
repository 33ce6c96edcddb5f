"""lean-bench's verdict rule, with upper bounds added."""

import math
from collections.abc import Iterable
from itertools import accumulate
from typing import Literal, NamedTuple

from leanbench.fitting import exp, fit_line, median
from leanbench.results.row import Row
from leanbench.settings import Settings

MIN_RUNGS = 3
SLOPE_RANGE = math.e  # a slope is fitted only to sizes that span this factor

Reason = Literal["", "too_few_rungs", "slower", "faster", "scatter"]  # empty when consistent


class Summary(NamedTuple):
    """The eligible trials at one size."""

    size: int
    ok_count: int
    median: float
    least: float
    most: float
    rows: list[Row]

    @property
    def spread(self) -> float:
        return (self.most - self.least) / self.median if self.median else 0.0


class Ratio(NamedTuple):
    size: int
    log: float  # ln C, since C itself may be beyond a float

    @property
    def value(self) -> float:
        return exp(self.log)


class Fit(NamedTuple):
    reason: Reason
    dropped: int = 0
    kept: tuple[Ratio, ...] = ()  # by size
    slope: float | None = None
    bound: float | None = None  # on cMax/cMin, where that decided

    @property
    def c_min(self) -> float | None:
        return exp(min(ratio.log for ratio in self.kept)) if self.kept else None

    @property
    def c_max(self) -> float | None:
        return exp(max(ratio.log for ratio in self.kept)) if self.kept else None


def is_usable(row: Row) -> bool:
    return row["status"] == "ok" and not row["below_signal_floor"]


def is_eligible(row: Row) -> bool:
    return row["part_of_verdict"] and is_usable(row)


def summarise(
    rows: Iterable[Row], key: Literal["value", "per_call_nanos", "prep_nanos"] = "value"
) -> list[Summary]:
    by_size: dict[int, list[Row]] = {}
    for row in rows:
        by_size.setdefault(row["param"], []).append(row)
    summaries = []
    for size, trials in sorted(by_size.items()):
        values = [row[key] or 0 for row in trials]
        summaries.append(
            Summary(size, len(values), median(values), min(values), max(values), trials)
        )
    return summaries


def sort_by_ladder(summaries: Iterable[Summary]) -> list[Summary]:
    """lean-bench trims sizes in order of their first eligible row; a custom ladder need not rise.

    `point_index` is 0 in rows that were not imported, so those keep their order.
    """
    return sorted(summaries, key=lambda summary: min(row["point_index"] for row in summary.rows))


def ratios_of(summaries: Iterable[Summary]) -> list[Ratio]:
    return [
        Ratio(summary.size, math.log(summary.median) - log_complexity)
        for summary in sort_by_ladder(summaries)
        if summary.size >= 2
        and summary.median > 0
        and (log_complexity := summary.rows[0]["log_complexity"]) is not None
    ]


def trimmed(count: int, settings: Settings) -> int:
    """How many of a benchmark's first ratios stay out of the fit."""
    return max(0, min(int(count * settings.verdict_warmup_fraction), count - MIN_RUNGS))


def has_slope(low: float, high: float) -> bool:
    return low * SLOPE_RANGE <= high


def apply_rule(ratios: list[Ratio], settings: Settings, upper_bound: bool = False) -> Fit:
    if len(ratios) < MIN_RUNGS:
        return Fit("too_few_rungs")
    dropped = trimmed(len(ratios), settings)
    kept, tolerance = tuple(sorted(ratios[dropped:])), settings.slope_tolerance
    xs, logs = [math.log(ratio.size) for ratio in kept], [ratio.log for ratio in kept]
    reason: Reason
    if has_slope(kept[0].size, kept[-1].size):
        slope = fit_line(xs, logs).slope
        reason = "faster" if slope < -tolerance and not upper_bound else ""
        return Fit("slower" if slope > tolerance else reason, dropped, kept, slope)
    log_bound = max(math.log(settings.narrow_range_noise_floor), tolerance * (xs[-1] - xs[0]))
    rise = max(log - lowest for log, lowest in zip(logs, accumulate(logs, min), strict=True))
    change, reason = logs[-1] - logs[0], ""
    if (rise if upper_bound else max(logs) - min(logs)) > log_bound:
        faster = change < -log_bound and not upper_bound
        reason = "slower" if change > log_bound else "faster" if faster else "scatter"
    return Fit(reason, dropped, kept, None, exp(log_bound))
