"""The sentences of a report, shared by every format. Users' text in them is not yet escaped."""

import math
import os
import re
from collections.abc import Iterator

from leanbench.formula import is_upper_bound
from leanbench.report.findings import evidence, growing_line
from leanbench.report.units import amount, counted, from_log, printable
from leanbench.verdict.result import Change, Result

_SMALLEST_HINT = 0.05
_MODELS_SHOWN = 5
_DIRECTIONS = {
    "memory": {"slower": "uses more memory", "faster": "uses less memory"},
    "instructions": {"slower": "runs more instructions", "faster": "runs fewer instructions"},
    "count": {"slower": "counts more", "faster": "counts less"},
}


def tone(result: Result) -> str:
    """good, doubtful, bad or neutral: for colour and icons."""
    if result.is_excused or result.is_skipped:
        return "neutral"
    if result.failures or result.reason == "slower" or not result.usable:
        return "bad"
    if result.reason or result.unfinished:
        return "doubtful"
    return "good" if result.fit else "neutral"


def claim(result: Result) -> str:
    if result.fixed:
        return "fixed problem"
    return f"expected complexity: {result.formula}" if result.formula else "no declared complexity"


def conditions(result: Result) -> str:
    """How it was measured."""
    head = result.rows[0]
    trials = counted(result.trials, "repeat" if result.fixed else "trial")
    parts = [result.metric, f"{head['cache_mode']} cache", trials]
    if result.metric in ("time", "cpu"):
        if any(row["inputs"] == "amortised" for row in result.rows):
            parts.append("amortised")
        elif head["prep"] and any(row["inputs"] == "fresh" for row in result.rows):
            parts.append("fresh inputs")
        if result.metric == "time" and head["env"]["os"] not in ("", "linux"):
            parts.append("waits for the CPU included")
        if start_up := max(row["start_up_nanos"] for row in result.rows):
            parts.append(f"start-up of {amount(start_up)} taken off")
        if floor := max(row["signal_floor_nanos"] for row in result.rows):
            parts.append(f"signal floor {amount(floor)}")
    return ", ".join(parts)


def outcome(result: Result) -> str:
    """The verdict in a few words, for overviews."""
    if result.is_skipped:
        return result.unfinished
    if not result.usable:
        why = result.unfinished or "every row is below the signal floor"
        return f"no result: {why}{_cause(result)}"
    if result.fixed and result.summaries:
        words = f"median {amount(result.summaries[0].median, result.metric)}"
    elif result.fixed:
        words = "no result"
    elif not result.fit:
        words = best_fit(result)
    else:
        words = _hint(result).removeprefix("looks ") if result.reason else "consistent"
    return (
        words
        + _not_complete(result)
        + _cause(result)
        + _excuse(result)
        + " [reused]" * (result.reused == len(result.rows))
    )


def headline(result: Result) -> str:
    """The verdict and its cause, the most telling first, since a test runner cuts it short."""
    words = outcome(result).replace("than declared", f"than {result.formula}")
    if result.usable and result.unfinished and result.reason in ("", "too_few_rungs"):
        words = f"not complete: {result.unfinished}{_cause(result)}"
    if culprit := result.culprit:
        verdict, _, by = words.partition(" by ")
        place = f"{os.path.basename(culprit.file)}:{culprit.line}: {culprit.source}"
        words = f"{verdict} at {place}" + f" (by {by})" * bool(by) if culprit.file else words
    return printable(words)


def _cause(result: Result) -> str:
    """The exception that ended it."""
    stop = result.stop or next((row for row in result.rows if row["error"]), None)
    crashed = stop and result.shortfall and result.shortfall.cause == "failed"
    return f": {stop['error'].partition(chr(10))[0][:100]}" if stop and crashed else ""


def _excuse(result: Result) -> str:
    if not (why := result.rows[0]["known_failure"]):
        return ""
    if result.is_excused:
        return f" [known failure: {why}]"
    return " [it now passes: remove its knownFailure]" * (result.complete and result.usable)


def verdict_line(result: Result) -> str:
    fit = result.fit
    if result.is_skipped:
        return result.unfinished
    if result.fixed and result.summaries:
        summary, shown = result.summaries[0], result.metric
        extremes = f"min {amount(summary.least, shown)}, max {amount(summary.most, shown)}"
        median = f"median {amount(summary.median, shown)}, {extremes}"
        return f"result: {median} ({summary.ok_count} ok){_not_complete(result)}"
    if not fit:
        return f"verdict: none; {outcome(result).removesuffix(_cause(result))}"
    figures = "cMin=—, cMax=—, β=—"
    if fit.kept:
        logs = [ratio.log for ratio in fit.kept]
        figures = f"cMin={from_log(min(logs))}, cMax={from_log(max(logs))}, β={beta(result)}"
        if fit.bound:
            figures += f", cMax/cMin={from_log(max(logs) - min(logs))} against {fit.bound:.2f}"
    words = "inconclusive" if fit.reason else "consistent with declared complexity"
    over = f" over {size_name(result)}={sizes_covered(result)}" if fit.kept else ""
    hint = f", {_hint(result)}" if fit.reason else ""
    return f"verdict: {words}{over} ({figures}){_not_complete(result)}{hint}"


def size_name(result: Result) -> str:
    return "=".join(result.size_names)


def in_own_letter(formulas: str, result: Result) -> str:
    """Models are ranked in n. Where several sizes grow together, any of them will do."""
    return re.sub(r"\bn\b", lambda _: result.size_names[0], formulas)


def beta(result: Result) -> str:
    return "—" if result.slope is None else f"{result.slope:+.3f}"


def sizes_covered(result: Result) -> str:
    kept = result.fit.kept if result.fit else result.ratios
    return f"{kept[0].size:,}…{kept[-1].size:,}" if kept else ""


def best_fit(result: Result) -> str:
    return in_own_letter(_best_fit(result), result)


def _best_fit(result: Result) -> str:
    ranking = result.ranking
    if not ranking:
        return "too few sizes to rank models"
    if ranking.best_fit:
        return f"best fit: {ranking.best_fit}"
    if is_upper_bound(ranking.candidates[0]):
        return f"no formula fits the largest sizes; they stay within {ranking.candidates[0]}"
    if len(ranking.candidates) == 1:
        return f"no model fits well; closest: {ranking.candidates[0]}"
    return f"the data can't choose between {', '.join(ranking.candidates)}"


def details(result: Result) -> Iterator[tuple[str, str]]:
    """The labelled lines that follow the verdict."""
    if excuse := _excuse(result):
        yield "expected", excuse.strip(" []")
    if result.rejudged:
        yield "re-judged", "with " + ", ".join(result.rejudged)
    if origin := max(row["origin"] for row in result.rows):
        yield "measured", f"the installed copy, {origin}"
    if result.culprit:
        yield "grows", growing_line(result)
    if statement := evidence(result):
        yield "evidence", statement
    if result.fixed and result.usable:
        yield "hash", _hashes(result)
    if ranking := result.ranking:
        if result.reason:
            yield "suggestion", _suggestion(result)
        elif result.fit:
            yield "auto-fit", best_fit(result)
        models = ranking.models[:_MODELS_SHOWN]
        listed = ", ".join(f"{model.formula} ({model.score:.3f})" for model in models)
        yield "ranking", in_own_letter(listed, result)
    if result.change:
        yield "baseline", change_line(result.change)
    for advisory in result.advisories:
        yield "advisory", advisory.text
    for failure in result.failures:
        yield "failed", failure
    if (result.reason or result.failures) and not result.is_skipped and result.rows[0]["rerun"]:
        yield "rerun", result.rows[0]["rerun"]


def change_line(change: Change) -> str:
    parts = []
    if change.percent is not None:
        parts.append(f"{change.percent:+.1f}% (median of {counted(change.sizes, 'shared size')})")
        parts[0] += f" against run {change.run_id}"
    if change.growth is not None:
        same = abs(change.growth) < 3 * _SMALLEST_HINT
        parts.append("same growth" if same else f"growth changed by ~n^{change.growth:+.2f}")
    return "; ".join([*parts, *["regression"] * bool(change.regression), *change.notes])


def errors(result: Result) -> list[tuple[str, str]]:
    """Where and how rows failed: the one that ended the ladder first, and few alike."""
    failed = [row for row in result.rows if row["status"] == "error"]
    if result.complete:  # then a full stack is a normal end, and the table has its message
        failed = [row for row in failed if row["failure"] != "stack"]
    shown: dict[str, tuple[str, str]] = {}
    for row in sorted(failed, key=lambda row: row is not result.stop):
        place = f"in repeat {row['trial_index'] + 1}" if result.fixed else f"at n={row['param']}"
        shown.setdefault(row["error"].partition(":")[0], (place, row["error"]))
    return list(shown.values())[:3]


def _not_complete(result: Result) -> str:
    return f" [not complete: {result.unfinished}]" if result.unfinished else ""


def _hint(result: Result) -> str:
    if result.reason not in ("slower", "faster"):
        return "too few sizes to tell" if result.reason == "too_few_rungs" else "C is scattered"
    direction = _DIRECTIONS.get(result.metric, {}).get(result.reason, f"looks {result.reason}")
    size = math.fabs(result.slope or 0)
    if size >= _SMALLEST_HINT:
        return f"{direction} than declared by ~{result.size_names[0]}^{size:.2f}"
    return f"C {'rises' if result.reason == 'slower' else 'falls'} with n"


def _suggestion(result: Result) -> str:
    assert result.ranking
    if result.ranking.models[0].formula == result.formula:
        return "no other model fits better, so this may be noise; try more outerTrials"
    formulas = " or ".join(f"'complexity: {name}'" for name in result.ranking.candidates[:3])
    return f"the measurements fit {in_own_letter(formulas, result)}"


def _hashes(result: Result) -> str:
    found, expected = result.hashes, result.has_expected_hash
    if len(found) > 1:
        return "the repeats disagree: " + ", ".join(found)
    text = f"{found[0]} in every repeat" if found else "none: the result can't be hashed"
    if expected is None:
        return text
    if expected:
        return f"{text}, as expected"
    return f"{text}, but {result.settings.expected_hash} expected"
