"""Everything that a report shows about one benchmark of one run."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from leanbench.growth.lines import Culprit
from leanbench.results.row import End, Row
from leanbench.rule import Fit, Ratio, Reason, Summary, is_usable, summarise
from leanbench.settings import Metric, Settings
from leanbench.verdict.completeness import Shortfall
from leanbench.verdict.lookout import Lookout
from leanbench.verdict.ranking import Ranking

CONSISTENT, INCONCLUSIVE = "consistent_with_declared_complexity", "inconclusive"

Advice = Literal[
    "reused", "restarted", "interrupted", "budget_truncated", "all_capped", "hung", "error",
    "truncated_at_cap", "prep_timed_out", "out_of_stack", "out_of_memory",
    "stopped_before_cap", "below_signal_floor", "partially_below_signal_floor", "narrow_range",
    "powers_of_two_only", "failed_trials", "memoised", "amortised", "off_cpu", "high_spread",
    "too_few_verdict_rows", "scatter", "may_be_memory_bound", "first_calls_only",
    "small_sizes_rejected", "no_growth", "rise_beyond_sweep", "endless_iterators",
    "prime_sizes",
]  # fmt: skip


class Advisory(NamedTuple):
    code: Advice
    text: str  # the cause, and what to change


class Change(NamedTuple):
    """Against a baseline. `percent` is the median change at shared sizes, if there are any."""

    percent: float | None = None
    sizes: int = 0
    growth: float | None = None  # the exponent gained
    regression: str = ""  # why this fails the check, if it does
    notes: tuple[str, ...] = ()
    run_id: str = ""  # of the baseline
    medians: tuple[tuple[int, float], ...] = ()  # its sizes and values


class Result(NamedTuple):
    rows: list[Row]  # probes first, then by size and trial
    settings: Settings
    summaries: list[Summary]
    ratios: list[Ratio]
    fit: Fit | None  # None without a claim
    end: End  # the rows' `ladder_end`; empty if the ladder was interrupted
    stop: Row | None  # the failed rung that ended it
    shortfall: Shortfall | None
    rejudged: Sequence[str] = ()
    lookout: Lookout | None = None
    culprit: Culprit | None = None  # the line that grows
    ranking: Ranking | None = None
    reused: int = 0  # how many rows are from before the run was last resumed
    advisories: Sequence[Advisory] = ()
    change: Change | None = None
    failures: Sequence[str] = ()  # the checks that it fails

    @property
    def name(self) -> str:
        return self.rows[0]["function"]

    @property
    def suite(self) -> str:
        return self.rows[0]["suite"]

    @property
    def metric(self) -> Metric:
        return self.rows[0]["metric"]

    @property
    def formula(self) -> str:
        return self.rows[0]["complexity"]

    @property
    def size_names(self) -> list[str]:
        """What the benchmark calls its size."""
        return self.rows[0]["vary"].split(",") if self.rows[0]["vary"] else ["n"]

    @property
    def trimmed(self) -> set[int]:
        """The sizes that are left out of the fit."""
        return {ratio.size for ratio in self.ratios[: self.fit.dropped]} if self.fit else set()

    @property
    def is_excused(self) -> bool:
        """Whether it fails as its suite says that it will. A run that stopped shows nothing."""
        stopped = self.shortfall and self.shortfall.cause == "stopped"
        fails = self.reason or self.shortfall or (self.change and self.change.regression)
        return bool(self.rows[0]["known_failure"] and fails and self.usable and not stopped)

    @property
    def is_skipped(self) -> bool:
        return self.end == "skipped"

    @property
    def fixed(self) -> bool:
        return self.rows[0]["kind"] == "fixed"

    @property
    def trials(self) -> int:
        """As asked for, or the more that a close sweep was given."""
        made = (row["trial_index"] + 1 for row in self.rows)
        return max([self.settings.trials(self.fixed), *made])

    @property
    def verdict(self) -> str | None:
        return self.fit and (INCONCLUSIVE if self.fit.reason else CONSISTENT)

    @property
    def reason(self) -> Reason:
        return self.fit.reason if self.fit else ""

    @property
    def slope(self) -> float | None:
        return self.fit.slope if self.fit else None

    @property
    def complete(self) -> bool:
        return not self.shortfall

    @property
    def unfinished(self) -> str:
        return self.shortfall.text if self.shortfall else ""

    @property
    def timed_summaries(self) -> list[Summary]:
        """Of a call's time, whatever the metric."""
        rows = (row for summary in self.summaries for row in summary.rows)
        return self.summaries if self.metric == "time" else summarise(rows, "per_call_nanos")

    @property
    def usable(self) -> bool:
        """Whether anything at all was measured."""
        counted = not (self.shortfall and self.shortfall.cause == "nothing_counted")
        return counted and any(map(is_usable, self.rows))

    def measured(self) -> dict[int, Summary]:
        """Every size that has a value. Probes stand in where there is no sweep row."""
        rows = filter(is_usable, self.rows)
        return {s.size: s for s in [*summarise(rows), *self.summaries] if s.median > 0}

    @property
    def hashes(self) -> list[str]:
        """The distinct result hashes, which for a fixed benchmark should be one."""
        return list(dict.fromkeys(row["result_hash"] for row in self.rows if row["result_hash"]))

    @property
    def has_expected_hash(self) -> bool | None:
        """None where no hash is expected."""
        if not (self.fixed and self.settings.expected_hash):
            return None
        return {_bare(found) for found in self.hashes} == {_bare(self.settings.expected_hash)}


class Report(NamedTuple):
    """What every format prints. Its results may be there to go through only once."""

    results: Iterable[Result]
    gaps: Sequence[str] = ()  # what the run should have reached and didn't
    gated: bool = False  # so a gap is a failure
    length: int = 1  # how many results there are


def _bare(digest: str) -> str:
    return digest.lower().removeprefix("0x").lstrip("0")
