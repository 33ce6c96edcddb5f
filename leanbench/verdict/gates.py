"""The checks that were asked for, and the exit status that follows from them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from leanbench.results.row import Row
from leanbench.rule import Reason
from leanbench.verdict.baseline import Baseline
from leanbench.verdict.result import Result

# For each value of --fail-on, the reasons that trip it. A verdict that can't be reached might
# be hiding `slower`.
_FAIL_ON: dict[str, tuple[Reason, ...]] = {
    "": (),
    "slower": ("slower", "too_few_rungs"),
    "inconclusive": ("slower", "too_few_rungs", "faster", "scatter"),
}


class Gate(NamedTuple):
    fail_on: str = ""
    baseline: Baseline | None = None

    @property
    def is_set(self) -> bool:
        return bool(self.fail_on or self.baseline)

    def gaps(self, heads: Iterable[Row]) -> list[str]:
        if self.baseline and not any(map(self.baseline.earlier, heads)):
            return [f"the baseline {self.baseline.name} shares no benchmark with this run"]
        return []

    def check(self, result: Result) -> Result:
        result = result._replace(change=self.baseline.compare(result) if self.baseline else None)
        failures = () if result.is_excused or result.is_skipped else self._failures(result)
        return result._replace(failures=list(dict.fromkeys(failures)))

    def _failures(self, result: Result) -> Iterator[str]:
        if result.reason in _FAIL_ON[self.fail_on]:
            yield f"{result.reason.replace('_', ' ')} (--fail-on {self.fail_on})"
        if self.is_set and result.unfinished:
            yield result.unfinished
        if result.change and result.change.regression:
            yield result.change.regression
        if result.fixed and len(result.hashes) > 1:
            yield "the repeats' results disagree"
        if result.usable and result.has_expected_hash is False:
            yield f"the result's hash is not the expected {result.settings.expected_hash}"


def exit_status(result: Result) -> int:
    return int(bool(result.failures)) if result.usable or result.is_skipped else 2
