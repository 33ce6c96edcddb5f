"""What a reader should know beside the verdict: each names a cause, and what to change."""

import math
from collections.abc import Iterator

from leanbench.fitting import exp, median
from leanbench.growth.primes import MIN_MOVED_SIZE, is_probable_prime
from leanbench.results.row import LADDER_ENDS, End, own_nanos, value_of
from leanbench.rule import MIN_RUNGS, Fit
from leanbench.settings import CLOCKS
from leanbench.verdict.result import Advice, Advisory, Result

_OFF_CPU = 1.3  # wall time over CPU time
_WIDE_SPREAD = 0.5
_LATE_RISE = 2
_CACHE_KB = 500
_MOST_WAITING_NANOS_A_KB = 14_000  # a call that is slower for its data isn't waiting for it
_NO_GROWTH = 1.3
_IGNORES_CACHES = "to be sure, use 'metric: instructions'"


def advise(result: Result) -> list[Advisory]:
    sources = (_on_ending, _on_floor, _on_failed_rows, _on_measurement, _on_verdict)
    return [Advisory(*advisory) for source in sources for advisory in source(result)]


def _on_ending(result: Result) -> Iterator[tuple[Advice, str]]:
    end, stop, settings = result.end, result.stop, result.settings
    at = f" at n={stop['param']}" if stop and not result.fixed else ""
    ended = f"the {'benchmark' if result.fixed else 'ladder'} ended{at}: "
    if result.reused:
        reused = f"--resume reused {result.reused} of its {len(result.rows)} rows"
        yield "reused", f"{reused}; if data or untracked code has changed since, start a new run"
    if result.rows[0]["attempt"]:
        why = "its code, settings or host changed, or another run measured it"
        yield "restarted", f"started again on --resume, because {why}"
    if not end:
        yield "interrupted", "the run ended before this benchmark did; --resume continues it"
    elif end == "budget":
        yield "budget_truncated", "--total-seconds ran out; raise it, or go on with --resume"
    elif end == "cap":
        passed = f"{ended}a call passed the {settings.call_cap:g} s cap"
        if not any(row["status"] == "ok" for row in result.rows):
            yield "all_capped", f"{passed}; raise maxSecondsPerCall or lower paramFloor"
        elif result.shortfall and result.shortfall.cause == "hung":
            yield "hung", f"{passed}, where smaller sizes predict under a tenth of it"
        else:
            yield "truncated_at_cap", f"{passed}; raise maxSecondsPerCall to go further"
    elif stop and stop["failure"] in ("load", "state"):
        return  # its message gives the remedy
    elif end == "error" and not result.usable and len({r["param"] for r in result.rows}) > 1:
        takes = "the target gets one argument: n, or whatever prep returns"
        yield "error", f"every size that was tried failed; {takes}"
    elif end in _REMEDIES:
        yield _REMEDIES[end][0], f"{ended}{LADDER_ENDS[end]}; {_REMEDIES[end][1]}"
    elif end == "cap_ahead" and result.reason != "slower" and (result.reason or result.unfinished):
        yield "stopped_before_cap", f"{ended}{LADDER_ENDS[end]}; raise it to go further"


_REMEDIES: dict[End, tuple[Advice, str]] = {
    "prep_cap": ("prep_timed_out", "raise it, or lower paramCeiling"),
    "stack": ("out_of_stack", "raise the recursion limit in the target's file to go further"),
    "memory": ("out_of_memory", "raise maxMemoryMb to go further"),
    "error": ("error", "fix it, or keep such sizes out with paramFloor and paramCeiling"),
}


def _on_floor(result: Result) -> Iterator[tuple[Advice, str]]:
    sweep = [row for row in result.rows if row["status"] == "ok" and row["part_of_verdict"]]
    if below := sum(row["below_signal_floor"] for row in sweep):
        code: Advice = (
            "below_signal_floor" if below == len(sweep) else "partially_below_signal_floor"
        )
        remedy = (
            "raise paramFloor, paramCeiling or targetInnerNanos, or lower signalFloorMultiplier"
        )
        floor = f"under {result.settings.signal_floor_multiplier:g} times the signal floor"
        yield code, f"{below} of {len(sweep)} sweep rows are {floor} and left out; {remedy}"


def _on_failed_rows(result: Result) -> Iterator[tuple[Advice, str]]:
    failed = [row for row in result.rows if row["status"] not in ("ok", "skipped")]
    good = {row["param"] for row in result.rows if row["status"] == "ok"}
    if not (failed and good):
        return
    if any(row["param"] < min(good) for row in failed):
        skipped = f"the target failed below n={min(good)}, so those sizes were skipped"
        yield "small_sizes_rejected", f"{skipped}; set paramFloor to start there"
    rejected = {row["param"] for row in failed if row["failure"] == "exception"} - good
    if result.complete and (inner := [n for n in rejected if min(good) < n < max(good)]):
        tried = f"the target failed at n={min(inner)}, so only powers of two were used"
        yield "powers_of_two_only", f"{tried}; if it should take any size, that is a bug in it"
    # A probe that met the cap was only looking for it.
    trials = [row for row in failed if row["part_of_verdict"] or row["status"] != "killed_at_cap"]
    if flaky := sum(row["param"] in good for row in trials):
        others = "at sizes where others succeeded; medians use those that did"
        yield "failed_trials", f"{flaky} trial{'s' * (flaky > 1)} failed {others}"


def _on_measurement(result: Result) -> Iterator[tuple[Advice, str]]:
    rows = [row for summary in result.summaries for row in summary.rows]
    if any(row["memoised"] for row in result.rows):
        measured = (
            "the target or its prep caches results, so calls that miss the cache were measured"
        )
        yield "memoised", f"{measured}; 'inputs: reuse' measures hits instead"
    if endless := max(row["endless_iterators"] for row in result.rows):
        left = f"these did not end at the smallest size, so they were left alone: {endless}"
        yield "endless_iterators", f"{left}; if they are work, consume them in the target"
    sizes = [summary.size for summary in result.summaries if summary.size >= MIN_MOVED_SIZE]
    if len(sizes) >= MIN_RUNGS and result.lookout and all(map(is_probable_prime, sizes)):
        yield "prime_sizes", "a prime size cost far more than a round one, so primes were measured"
    if any(row["inputs"] == "amortised" for row in rows):
        run = "a call is one operation on its input, so its cost is the mean of up to n/2 in a row"
        yield "amortised", f"{run}; 'inputs: fresh' measures the first one instead"
    waited = sum(0 < _OFF_CPU * row["cpu_nanos"] < own_nanos(row) for row in rows)
    if result.metric == "time" and waited > len(rows) / 5:
        kept = f"{waited} of {len(rows)} rows spent much of their time asleep or in I/O"
        yield "off_cpu", f"{kept}; 'metric: cpu' leaves that out"
    if result.summaries and (spread := median([s.spread for s in result.summaries])) > _WIDE_SPREAD:
        cause = "look for other load on the machine, or use 'metric: instructions'"
        yield "high_spread", f"trials typically differ by {spread:.0%}; {cause}"


def _on_verdict(result: Result) -> Iterator[tuple[Advice, str]]:
    fit = result.fit
    if not result.fixed and len(result.ratios) < MIN_RUNGS and result.complete and result.usable:
        few = f"only {len(result.ratios)} sizes can be used, and {MIN_RUNGS} are needed"
        remedy = "add sizes to the ladder, or raise paramCeiling or maxSecondsPerCall"
        yield "too_few_verdict_rows", f"{few}; {remedy}"
    if not fit or not fit.kept:
        return
    if fit.reason == "scatter":
        yield "scatter", "C varies with no trend; raise outerTrials or narrowRangeNoiseFloor"
    elif fit.reason == "slower" and result.metric in CLOCKS:
        if not (result.lookout and result.lookout.evidence.kind == "grows"):
            yield from _excuses(result)
    elif not fit.reason:
        yield from _doubts(result, fit)


def _excuses(result: Result) -> Iterator[tuple[Advice, str]]:
    """Causes of `slower` that are not the algorithm."""
    top, least = (
        result.summaries[-1].rows[0],
        min(r["peak_rss_kb"] for r in result.rows if r["value"]),
    )
    data_kb = max(top["footprint_kb"], top["peak_rss_kb"] - least - _CACHE_KB)
    if data_kb > max(_CACHE_KB, value_of(top) / _MOST_WAITING_NANOS_A_KB):
        large = f"the data takes {data_kb / 1000:.1f} MB at the top, where caches can slow it down"
        yield "may_be_memory_bound", f"{large}; {_IGNORES_CACHES}"
    if top["inputs"] == "fresh" and top["prep_nanos"] > 10 * value_of(top) and top["footprint_kb"]:
        each = "the target changes its input, so each call was the first on a new one"
        yield "first_calls_only", f"{each}; for an amortised cost, let the target make n such calls"


def _doubts(result: Result, fit: Fit) -> Iterator[tuple[Advice, str]]:
    """Reasons to trust a consistent verdict less."""
    first, last = fit.kept[0], fit.kept[-1]
    if fit.bound and last.size / first.size <= fit.bound:
        alike = "these sizes are too close together to show even a factor of n"
        yield "narrow_range", f"{alike}; let the ladder span a factor of 3 or more"
    medians = {summary.size: summary.median for summary in result.summaries}
    flat = medians[last.size] < _NO_GROWTH * medians[first.size]
    if flat and fit.slope and fit.slope < -0.4 and result.metric != "memory":
        lazy = "if the result is lazy or cached on disk, make the target do the work"
        yield "no_growth", f"the cost doesn't grow with n at all; {lazy}"
    later = [
        (row["param"], math.log(row["value"]) - row["log_complexity"] - last.log)
        for row in result.rows
        if row["param"] > last.size and row["value"] and row["log_complexity"] is not None
    ]
    if later and not result.lookout and (rise := exp(max(later)[1])) >= _LATE_RISE:
        seen = f"above the sweep, C is {rise:.1f} times as high by n={max(later)[0]}"
        yield "rise_beyond_sweep", f"{seen}; {_IGNORES_CACHES}"
