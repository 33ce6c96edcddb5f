"""The sentences that say which line grows, and what explains a rise in C."""

from leanbench.fitting import exp
from leanbench.verdict.result import Result


def growing_line(result: Result) -> str:
    assert result.culprit
    file, line, source, hits, cost, (small, large) = result.culprit
    target = result.rows[0]["target"]
    place = f"{file}:{line}: {source or target}" if file else f"{target}, which is compiled code"
    measure = result.metric if result.metric in ("memory", "count") else "time"
    n = result.size_names[0]
    growth = f"its hits grow as {n}^{hits:.1f} and its {measure} as {n}^{cost:.1f}"
    return f"{place} ({growth}, over {n}={small:,}…{large:,})"


def evidence(result: Result) -> str:
    """Empty where the verdict needs none."""
    lookout = result.lookout
    if not (lookout and result.fit and result.fit.kept) or (
        result.metric == "count" and result.complete
    ):
        return ""
    kind, (small, large) = lookout.evidence
    over, top = f"over n={small:,}…{large:,}", lookout.curve.top.size
    if lookout.evidence.is_open and (result.reason == "slower" or lookout.rise_stands):
        why = f" ({lookout.missing})" if lookout.missing else ""
        return f"C rises {over}, and nothing shows that memory is the cause{why}"
    if kind == "grows" and result.reason != "slower":
        return f"the work outgrows the claim {over}, though too late to tilt the sweep"
    if lookout.evidence.rise_stands or result.reason or top <= result.fit.kept[-1].size:
        return ""
    rise = f"C is {lookout.rise_above_sweep:.1f} times as high by n={top:,}"
    if kind == "lines":
        return f"{rise}, but the work is not: {over}, no line runs too often or hides a loop"
    if kind == "instructions":
        return f"{rise}, but the work is not: {over}, its instructions grow as declared"
    if kind == "drift":
        return f"{rise}, but {over} it rises gently and no faster, unlike a higher-order term"
    if lookout.rise_above_sweep > exp(2 * lookout.curve.noticed_rise):
        return f"{rise}, but has levelled off {over}"
    return f"C doesn't rise above the sweep, up to n={top:,}"
