"""Measure a sweep further while noise could have decided it, whichever side it is on."""

import math

from leanbench.fitting import fit_line
from leanbench.growth import tuning
from leanbench.ladder.steps import Climb, Plan
from leanbench.rule import Reason


def is_close(climb: Climb, unseen_error: float = 0) -> bool:
    """Whether the rows' scatter could have put the fit on the other side of its limit."""
    fit = climb.fit()
    xs, logs = [math.log(ratio.size) for ratio in fit.kept], [ratio.log for ratio in fit.kept]
    if fit.slope is None:  # then cMax/cMin decided, which one slow row can more than double
        return fit.bound is not None and 1 / 2 < (max(logs) - min(logs)) / math.log(fit.bound) < 3
    margin = (abs(fit.slope) if climb.tight else fit.slope) - climb.settings.slope_tolerance
    return abs(margin) * (xs[-1] - xs[0]) < unseen_error + 2 * fit_line(xs, logs).scatter


def outvote_slow_rows(climb: Climb, foretold: Reason | None = None) -> Plan[None]:
    for more in (2, 4):
        contradicts = foretold not in (None, climb.fit().reason)
        if climb.timed and (contradicts or is_close(climb) or not climb.benchmark.formula):
            yield from climb.top_up(_maybe_slow(climb), climb.benchmark.trials + more)


def _maybe_slow(climb: Climb) -> list[int]:
    """Noise only adds, so these are rungs that stand above the rest, unless three trials agree."""
    fit, error = climb.fit(), tuning.ROW_ERROR
    heights = {r.size: r.log - (fit.slope or 0) * math.log(r.size) for r in fit.kept}
    sure = [
        s.size for s in climb.summaries() if s.ok_count > 2 and s.median < (1 + error) * s.least
    ]
    return [n for n in heights if heights[n] > min(heights.values()) + error and n not in sure]
