"""Compare results with earlier ones of the same benchmarks."""

import math
from collections.abc import Iterable, Iterator
from itertools import takewhile

from leanbench.errors import LeanbenchError
from leanbench.fitting import exp, fit_line, median
from leanbench.results.history import by_suite
from leanbench.results.reader import ResultsFile
from leanbench.results.row import Row, call_nanos
from leanbench.results.runs import Stored
from leanbench.rule import MIN_RUNGS, Summary, is_usable, summarise
from leanbench.verdict.judge import Terms, judge
from leanbench.verdict.result import Change, Result

_NEW_GROWTH = 0.3  # an exponent's change that noise doesn't give
_BEYOND_NOISE = math.log(3)  # at a single size


class Baseline:
    """Each benchmark's latest complete result in a file, from before the one being judged.

    In a file that the judged runs are written to, a result that regressed is passed over, or a
    mere retry would clear it.
    """

    def __init__(self, file: ResultsFile, shared: bool, threshold: float) -> None:
        self.name, self._shared, self._threshold = file.name, shared, threshold
        self._suites = by_suite(file.runs)

    def earlier(self, now: Row) -> list[Stored]:
        """Oldest first: from the same suite, or else the only one that has the benchmark."""
        name, suite = now["function"], now["suite"]
        found = [runs for runs in self._suites if any(name in run.series for run in runs)]
        named = [runs for runs in found if runs[0].suite == suite] or found
        same = [
            runs for runs in named if (runs[0].suite, runs[-1].source) == (suite, now["source"])
        ]
        # Beside the judged runs, a suite from another source really is another.
        others = [runs for runs in named if not (self._shared and runs[-1].source)]
        runs = (same or (others if len(others) == 1 else []) or [[]])[0]
        before = takewhile(lambda run: run.id != now["run_id"], runs)
        return [Stored(run, [run.series[name]]) for run in before if name in run.series]

    def compare(self, now: Result) -> Change:
        earlier, accepted = self.earlier(now.rows[0]), None
        for stored in earlier if self._shared else reversed(earlier):
            if (rows := stored.rows()) and (result := judge(rows)).complete:
                if not (accepted and self._has_regressed(accepted, result)):
                    accepted = result
                if not self._shared:
                    break
        if not accepted and earlier and (rows := earlier[-1].rows()):
            accepted = judge(rows)
        if not accepted:
            return Change(notes=("not in the baseline",))
        alike = accepted.metric == now.metric
        medians = tuple(sorted((n, one.median) for n, one in accepted.measured().items() if alike))
        return self._change(accepted, now)._replace(
            run_id=accepted.rows[0]["run_id"], medians=medians
        )

    def _has_regressed(self, before: Result, now: Result) -> bool:
        """One that can't be compared, such as in another metric, starts afresh."""
        change = self._change(before, now)
        return bool(change.regression) and (change.sizes > 0 or before.metric == now.metric)

    def _change(self, before: Result, now: Result) -> Change:
        if before.metric != now.metric:
            try:
                before = judge(before.rows, Terms(metric=now.metric))  # timed rows hold both clocks
            except LeanbenchError:
                return Change(regression=f"metrics differ: {before.metric} then, {now.metric} now")
        notes, failure = tuple(_differences(before, now)), _new_failure(before, now)
        if not (pairs := _shared_sizes(before, now)):
            return Change(regression=failure or "no size in common with the baseline", notes=notes)
        logs = [math.log(new.median / old.median) for old, new in pairs]
        xs = [math.log(max(1, old.size)) for old, _ in pairs]
        growth = fit_line(xs, logs).slope if len(xs) > 2 and xs[-1] - xs[0] >= 1 else None
        percent = _percent(median(logs))
        return Change(percent, len(pairs), growth, failure or self._slowdown(logs, growth), notes)

    def _slowdown(self, logs: list[float], growth: float | None) -> str:
        if (percent := _percent(median(logs))) > self._threshold:
            return f"{percent:+.1f}% is over the {self._threshold:g}% threshold"
        slower_at_top = _percent(min(logs[-2:])) > self._threshold or logs[-1] > _BEYOND_NOISE
        if growth and growth > _NEW_GROWTH and slower_at_top:
            return f"it now grows faster, by ~n^{growth:.2f}"
        return ""


def _percent(log_ratio: float) -> float:
    return 100 * (exp(log_ratio) - 1)


def _new_failure(before: Result, now: Result) -> str:
    """Also an end that leaves a result complete, if the baseline got past it with ease."""
    if now.stop and now.complete:
        easy = now.settings.call_cap * 1e9 / 2
        passed = (r for r in before.rows if r["status"] == "ok" and call_nanos(r) < easy)
        if any(row["param"] >= now.stop["param"] for row in passed):
            return f"it now fails at n={now.stop['param']}, which the baseline reached"
    return now.unfinished


def _shared_sizes(one: Result, other: Result) -> list[tuple[Summary, Summary]]:
    """Sweep with sweep, or else probe with probe: a probe is timed in haste, and reads higher."""
    pairs = _paired(one.summaries, other.summaries)
    if len(pairs) < MIN_RUNGS:
        smallest = min((summary.size for summary in one.summaries + other.summaries), default=0)
        probes = _paired(_probes(one, smallest), _probes(other, smallest))
        pairs = probes if len(probes) >= MIN_RUNGS else pairs
    return pairs or _paired(one.measured().values(), other.measured().values())


def _probes(result: Result, smallest: int) -> list[Summary]:
    rows = (row for row in result.rows if not row["part_of_verdict"] and row["param"] >= smallest)
    return summarise(filter(is_usable, rows))


def _paired(ones: Iterable[Summary], others: Iterable[Summary]) -> list[tuple[Summary, Summary]]:
    by_size = {summary.size: summary for summary in others if summary.median > 0}
    pairs = [(one, by_size[one.size]) for one in ones if one.size in by_size and one.median > 0]
    return sorted(pairs, key=lambda pair: pair[0].size)


def _differences(before: Result, now: Result) -> Iterator[str]:
    old, new = before.rows[0], now.rows[0]
    for key, label in (
        ("hostname", "hosts"),
        ("cpu_model", "CPUs"),
        ("interpreter", "interpreters"),
    ):
        if old["env"].get(key) != new["env"].get(key):
            yield f"{label} differ: {old['env'].get(key)} then, {new['env'].get(key)} now"
    if old["cache_mode"] != new["cache_mode"]:
        yield f"cache modes differ: {old['cache_mode']} then, {new['cache_mode']} now"
    if before.unfinished:
        yield f"the baseline is not complete: {before.unfinished}"
