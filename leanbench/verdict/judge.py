"""One benchmark's rows in, its result out."""

import json
from operator import itemgetter
from typing import Any, NamedTuple

from leanbench.errors import LeanbenchError
from leanbench.formula import FormulaError, is_upper_bound, read_formula
from leanbench.growth.evidence import traces_in
from leanbench.growth.primes import drop_superseded_rows
from leanbench.results.checks import checked_context
from leanbench.results.row import EVIDENCE_ROLES, Row, is_below_floor, timed_value
from leanbench.results.runs import last_attempt
from leanbench.rule import apply_rule, is_eligible, ratios_of, summarise
from leanbench.settings import CLOCKS, SETTINGS, Metric, Settings
from leanbench.verdict.advisories import advise
from leanbench.verdict.completeness import ending, shortfall_of
from leanbench.verdict.lookout import look_out
from leanbench.verdict.prospect import prospect_of
from leanbench.verdict.ranking import rank
from leanbench.verdict.result import Result


class Terms(NamedTuple):
    """How to judge, where that differs from what the rows recorded."""

    complexity: str = ""
    metric: Metric | None = None
    settings: dict[str, Any] = {}
    auto_fit: bool = False


def judge(rows: list[Row], terms: Terms = Terms(), resumed: int = 0) -> Result:
    """`resumed` is when their run was last resumed."""
    everything = _in_order(drop_superseded_rows(last_attempt(rows)))
    everything[0] = _with_context(everything)
    everything, rejudged = _on_terms(everything, terms)
    rows = [row for row in everything if not _is_aside(row)] or everything
    head = rows[0]
    recorded = {name: head["config"][name] for name in SETTINGS}
    settings = Settings(**recorded | terms.settings)._replace(metric=head["metric"])
    summaries = summarise(filter(is_eligible, rows))
    ratios = [] if head["kind"] == "fixed" else ratios_of(summaries)
    claim = head["complexity"]
    fit = apply_rule(ratios, settings, is_upper_bound(claim)) if claim else None
    end, stop = ending(rows, {row["ladder_end"] for row in everything})
    lookout = look_out(everything, settings)
    shortfall = shortfall_of(rows, end, stop, settings, fit, lookout)
    grows = fit and (fit.reason == "slower" or (shortfall and shortfall.cause == "unexplained"))
    traces = traces_in(everything, settings.slope_tolerance) if grows else None
    culprit, ranking = traces.culprit() if traces else None, None
    if head["kind"] != "fixed" and (terms.auto_fit or not fit or fit.reason):
        ranking = rank(summaries, settings, prospect_of(everything, lookout, culprit))
    reused = sum(row["resumed_unix_ms"] < resumed for row in rows)
    result = Result(rows, settings, summaries, ratios, fit, end, stop, shortfall, rejudged)
    result = result._replace(lookout=lookout, culprit=culprit, ranking=ranking, reused=reused)
    return result._replace(advisories=advise(result))


def _is_aside(row: Row) -> bool:
    """Evidence, whose value is not the target's, and a scout that was given up as expected."""
    given_up = row["role"] == "scout" and row["status"] != "ok"
    return given_up or row["role"] in (*EVIDENCE_ROLES, "irregular")


def _with_context(rows: list[Row]) -> Row:
    """The first row, with the `config` and `env` of the first in which they are whole."""
    for row in rows:
        try:
            whole = checked_context(row)
            return {**rows[0], "config": whole["config"], "env": whole["env"]}
        except ValueError as error:
            damage = str(error)
    raise LeanbenchError(f"{rows[0]['function']} has a damaged row: {damage}")


def _in_order(rows: list[Row]) -> list[Row]:
    """Whatever order they came in, and once each, should a file have been given twice."""
    place = itemgetter("part_of_verdict", "param", "trial_index", "role", "status")
    unique = {(_is_aside(row), place(row), row["value"] or 0): row for row in rows}
    ordered = [unique[key] for key in sorted(unique)]
    resumed = any(row["ladder_end"] not in ("", "budget") for row in rows)
    return [row for row in ordered if row["status"] != "skipped" or not resumed] or ordered


def _on_terms(rows: list[Row], terms: Terms) -> tuple[list[Row], list[str]]:
    head = rows[0]
    changes = [f"{SETTINGS[name].key} {value:g}" for name, value in terms.settings.items()]
    if terms.metric and terms.metric != head["metric"]:
        rows = [row if _is_aside(row) else _in_metric(row, terms.metric) for row in rows]
        changes.append(f"metric {terms.metric} (measured as {head['metric']})")
    multiplier = terms.settings.get("signal_floor_multiplier")
    if multiplier and head["kind"] != "fixed":
        rows = [{**row, "below_signal_floor": is_below_floor(row, multiplier)} for row in rows]
    if terms.complexity and head["kind"] != "fixed":
        rows = _with_formula(rows, terms.complexity)
        changes.append(f"complexity {terms.complexity} (declared: {head['complexity'] or 'none'})")
    return rows, changes


def _in_metric(row: Row, metric: Metric) -> Row:
    """A timed row holds both clocks. Other metrics need a run of their own."""
    nanos = row["cpu_nanos"] if metric == "cpu" else row["total_nanos"]
    if not {metric, row["metric"]} <= set(CLOCKS) or (row["status"] == "ok" and nanos <= 0):
        raise LeanbenchError(
            f"{row['function']} has no {metric} in its rows; measure it with --metric {metric}"
        )
    row = {**row, "metric": metric}
    return {**row, "value": timed_value(row)} if row["status"] == "ok" else row


def _with_formula(rows: list[Row], text: str) -> list[Row]:
    head = rows[0]
    try:
        vary = [name for name in head["vary"].split(",") if name]
        formula = read_formula(text, dict(json.loads(head["args"])), vary)
    except (FormulaError, ValueError, TypeError, OverflowError, RecursionError) as error:
        raise LeanbenchError(f"--complexity, for {head['function']}: {error}") from None
    return [
        {**row, "complexity": text, "log_complexity": formula.log_at(row["param"])} for row in rows
    ]
