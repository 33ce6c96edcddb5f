"""Options and a closing summary for pytest. Every test run loads this, so it imports little."""

from collections.abc import Generator
from typing import Any

import pytest

from leanbench import test_context

_HELD, _FAILED = "leanbench held", "leanbench failed"
_MAX_ID_LENGTH = 900


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("leanbench").addoption
    add("--leanbench-skip", action="store_true", help="skip tests at their assert_complexity")
    add("--leanbench-output", metavar="FILE", help="append rows, for `leanbench verdict` to replay")


class _ItemContext:
    def __init__(self, item: pytest.Item) -> None:
        self._item, self._claim_count = item, 0
        output = item.config.getoption("leanbench_output")
        self.output = str(item.config.invocation_params.dir / output) if output else ""

    def begin_claim(self) -> str:
        __tracebackhide__ = True
        if self._item.config.getoption("leanbench_skip"):
            pytest.skip("--leanbench-skip")
        self._claim_count += 1
        suffix = f" #{self._claim_count}" if self._claim_count > 1 else ""
        return self._item.nodeid[-_MAX_ID_LENGTH:] + suffix

    def end_claim(self, headline: str, holds: bool) -> None:
        # A test's properties reach the summary from xdist's workers too.
        self._item.user_properties.append((_HELD if holds else _FAILED, headline))


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None]:
    outer, test_context.current = test_context.current, _ItemContext(item)
    yield
    test_context.current = outer


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(call: pytest.CallInfo[None]) -> Generator[None, Any]:
    """The one-line summary is cut at the terminal's edge, so it starts with the verdict."""
    crash = getattr((yield).get_result().longrepr, "reprcrash", None)
    if (
        crash
        and call.excinfo
        and call.excinfo.type is AssertionError
        and hasattr(call.excinfo.value, "result")
    ):
        crash.message = str(call.excinfo.value)


def pytest_terminal_summary(terminalreporter: Any) -> None:
    # Each report of a test, and of its subtests, repeats the properties so far. Teardown's is last.
    reports = (report for group in terminalreporter.stats.values() for report in group)
    claims = sorted(
        (report.nodeid, key, line)
        for report in reports
        if getattr(report, "when", "") == "teardown"
        for key, line in getattr(report, "user_properties", ())
        if key in (_HELD, _FAILED)
    )
    failed = [claim for claim in claims if claim[1] == _FAILED]
    if claims:
        terminalreporter.section("leanbench")
        for name, _, line in claims if terminalreporter.verbosity > 0 else failed:
            terminalreporter.line(f"{name}  {line}")
        terminalreporter.line(f"{len(claims) - len(failed)} of {len(claims)} claims hold")
