"""The report for programs, with lean-bench's keys where it has them."""

from collections.abc import Iterator
from typing import Any

import orjson

from leanbench.rule import Summary
from leanbench.verdict.result import Report, Result


def render(report: Report) -> Iterator[str]:
    yield '{"results": ['
    for index, result in enumerate(report.results):
        yield "," * bool(index) + "\n" + dumps(as_json(result))
    yield f'\n], "gaps": {dumps(report.gaps)}}}\n'


def dumps(value: Any) -> str:
    return orjson.dumps(value).decode()


def as_json(result: Result) -> dict[str, Any]:
    head, fit, timed = result.rows[0], result.fit, result.timed_summaries
    found = {
        "function": result.name,
        "suite": result.suite,
        "kind": head["kind"],
        "source": head["source"],
        "origin": max(row["origin"] for row in result.rows),
        "run_id": head["run_id"],
        "metric": result.metric,
        "complexity_formula": result.formula,
        "verdict": result.verdict,
        "reason": result.reason,
        "slope": result.slope,
        "c_min": fit and fit.c_min,
        "c_max": fit and fit.c_max,
        "verdict_dropped_leading": fit.dropped if fit else 0,
        "ratios": [(ratio.size, ratio.value) for ratio in result.ratios if fit],
        "trial_summaries": list(map(_summary, result.summaries, timed, strict=True)),
        "advisories": [advisory.code for advisory in result.advisories],
        "complete": result.complete,
        "ladder_end": result.end,
        "rejudged": result.rejudged,
        "failures": result.failures,
        "known_failure": head["known_failure"],
        "rerun": head["rerun"],
        "growing_line": result.culprit and result.culprit._asdict(),
        "evidence": result.lookout and result.lookout.evidence._asdict(),
    }
    if result.ranking or not (fit or result.fixed):
        models, candidates, best_fit = result.ranking or ([], [], None)
        found["ranking"] = [{"formula": model.formula, "score": model.score} for model in models]
        found |= {"candidates": candidates, "best_fit": best_fit}
    if result.fixed:
        figures = (timed[0].median, timed[0].least, timed[0].most) if timed else (None,) * 3
        found |= dict(zip(("median_nanos", "min_nanos", "max_nanos"), figures, strict=True))
        check = {None: "unset", True: "match", False: "mismatch"}[result.has_expected_hash]
        found |= {
            "hashes_agree": len(result.hashes) < 2,
            "observed_hash": next(iter(result.hashes), None),
            "expected_hash_check": {"status": check},
        }
    if result.change:
        found["baseline"] = {k: v for k, v in result.change._asdict().items() if k != "medians"}
    return found


def _summary(summary: Summary, timed: Summary) -> dict[str, Any]:
    return {
        "param": summary.size,
        "ok_count": summary.ok_count,
        "median_value": summary.median,
        "min_value": summary.least,
        "max_value": summary.most,
        "median_per_call_nanos": timed.median,
        "min_per_call_nanos": timed.least,
        "max_per_call_nanos": timed.most,
        "relative_spread": summary.spread,
    }
