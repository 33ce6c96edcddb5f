"""Rank growth models by how flat they make C."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from leanbench.fitting import exp, fit_line, median
from leanbench.growth.curve import exponent, span
from leanbench.rule import MIN_RUNGS, Ratio, Summary, apply_rule, sort_by_ladder, trimmed
from leanbench.settings import CLOCKS, Settings
from leanbench.verdict.prospect import Prospect

# ln of each model, slowest-growing first.
_MODELS: dict[str, Callable[[int], float]] = {
    "1": lambda n: 0.0,
    "log n": lambda n: math.log(math.log2(n)),
    "sqrt n": lambda n: 0.5 * math.log(n),
    "n": math.log,
    "n log n": lambda n: math.log(n * math.log2(n)),
    "n^1.5": lambda n: 1.5 * math.log(n),
    "n^2": lambda n: 2 * math.log(n),
    "n^2 log n": lambda n: math.log(n * n * math.log2(n)),
    "n^3": lambda n: 3 * math.log(n),
    "n!": lambda n: math.lgamma(n + 1),
}
_FREE_SLOPE = 0.08  # a fitted parameter always fits a little better, so it is charged this slope
_NOISE = 0.01  # scores closer to zero than this tell nothing apart
_CLEAR = 2.5  # a rival is out once its score is this many times the best
_CLEAR_IF_LOWER = 6  # caches add slope, never take it away, so a lower model gets more room
_POOR = 0.35
_SAFE_SHARE = 2 / 3  # of the tolerance: the rest is left for the noise of another run


class Model(NamedTuple):
    formula: str
    score: float  # root mean square of ln C about its mean; lower is better
    drift: float  # the slope that a verdict on this formula would show
    passes: bool
    fitted: bool = False


class Ranking(NamedTuple):
    models: list[Model]  # best first
    candidates: list[str]  # those that the data doesn't rule out
    best_fit: str | None


def rank(summaries: list[Summary], settings: Settings, prospect: Prospect) -> Ranking | None:
    """First come the models that would pass if declared.

    No formula fits a bending curve beyond these sizes, so there an upper bound is offered.
    """
    everything = [summary for summary in summaries if summary.size >= 2 and summary.median > 0]
    usable = sort_by_ladder(everything)[trimmed(len(everything), settings) :]
    usable.sort(key=lambda summary: summary.size)
    if len(usable) < MIN_RUNGS:
        return None
    sizes, logs = [s.size for s in usable], [math.log(s.median) for s in usable]
    models = sorted(_models(sizes, logs, settings, prospect), key=lambda m: (not m.passes, m.score))
    best, bending = models[0], prospect.bending
    explodes = best.formula.endswith(("^n", "n!")) and prospect.may_explode and best.score < _POOR
    if (bending or not best.passes) and not explodes:
        swept = fit_line([math.log(size) for size in sizes], logs).slope
        reached = max(bending or prospect.top_power or 0, swept)
        grain = 1 if bending else 0.5  # a term that is taking over will go on to a whole power
        room = settings.slope_tolerance * (1 if bending else _SAFE_SHARE)
        power = max(0, grain * math.ceil((reached - room) / grain))
        bound = {0: "O(1)", 0.5: "O(sqrt n)", 1: "O(n)"}.get(power, f"O(n^{power:g})")
        ratios = [log - power * math.log(size) for size, log in zip(sizes, logs, strict=True)]
        return Ranking([Model(bound, _deviation(ratios), 0, True), *models], [bound], None)

    def remains(rival: Model) -> bool:
        if not rival.passes or (rival.fitted and not best.fitted):  # that only restates the winner
            return False
        timing = settings.metric in CLOCKS
        lower = timing and best.drift < rival.drift <= settings.slope_tolerance
        return rival.score <= (_CLEAR_IF_LOWER if lower else _CLEAR) * max(best.score, _NOISE)

    candidates = [best.formula, *(rival.formula for rival in models[1:] if remains(rival))]
    if best.fitted:  # its charge is no reason to doubt it
        close = (m for m in models[1:] if m.passes and m.score <= 1.5 * max(best.score, _NOISE))
        candidates = [best.formula, *(model.formula for model in close)]
    decided = len(candidates) == 1 and best.score < _POOR
    return Ranking(models, candidates, best.formula if decided else None)


def _models(
    sizes: list[int], logs: list[float], settings: Settings, prospect: Prospect
) -> Iterator[Model]:
    xs, safe_slope = [math.log(size) for size in sizes], _SAFE_SHARE * settings.slope_tolerance

    def scored(formula: str, model: Callable[[int], float], charge: float = 0) -> Model:
        log_ratios = [log - model(size) for size, log in zip(sizes, logs, strict=True)]
        score = math.hypot(_deviation(log_ratios), charge)
        ratios = list(map(Ratio, sizes, log_ratios, strict=True))
        passes = not apply_rule(ratios, settings._replace(verdict_warmup_fraction=0)).reason
        passes &= abs(_usual_slope(model, prospect)) <= safe_slope
        return Model(formula, score, fit_line(xs, log_ratios).slope, passes, fitted=charge > 0)

    for formula, model in _MODELS.items():
        yield scored(formula, model)
    charge = max(_NOISE, _FREE_SLOPE * _deviation(xs))
    power = round(fit_line(xs, logs).slope, 2)
    as_power = scored(f"n^{power:g}", lambda n: power * math.log(n), charge)
    if as_power.formula not in _MODELS and power > 0 and power not in (0.5, 1):
        # It describes these sizes only, and a run that declared it would be judged by its top.
        at_top = abs((prospect.top_power or power) - power) <= safe_slope
        yield as_power._replace(passes=as_power.passes and at_top and not prospect.stopped_early)
    base = float(f"{exp(fit_line(sizes, logs).slope):.4g}")
    if base > 1:  # a fitted base leaves no slope on any curve, so it must also fit well
        as_base = scored(f"{base:g}^n", lambda n: n * math.log(base), charge)
        fits = prospect.may_explode and as_base.score < min(as_power.score, _POOR)
        yield as_base._replace(passes=as_base.passes and fits)


def _usual_slope(model: Callable[[int], float], prospect: Prospect) -> float:
    """Of C from probe to probe. A cache's ramp may fill a sweep, but not most of a climb."""
    slopes = [
        exponent(low, high) - (model(high.size) - model(low.size)) / span(low, high)
        for low, high in prospect.steps
    ]
    return median(slopes or [0])


def _deviation(values: list[float]) -> float:
    return fit_line([0] * len(values), values).scatter
