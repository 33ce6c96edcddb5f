"""Find the slow input from Python."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from leanbench.api.display import Result
from leanbench.api.isolation import import_isolated
from leanbench.api.jobs import FunctionOrName, load_client, run_job
from leanbench.errors import LeanbenchError


class Finding(NamedTuple):
    description: str
    result: Result
    build: Callable[[int], Any]  # an input of about that length


class Findings(list[Finding]):
    """Worst first. It prints as `leanbench explore` does."""

    report = ""

    def __repr__(self) -> str:
        return self.report


def explore(
    target: FunctionOrName,
    *examples: object,
    complexity: str = "O(n log n)",
    seconds: float = 30,
    seed: int = 0,
    output: str | os.PathLike[str] | None = None,
    fork: bool = True,
    **settings: Any,
) -> Findings:
    """Grow each example in every way that it suggests, and return what outgrows `complexity`."""
    try:
        patterns = load_client().list_patterns(examples)
    except import_isolated("leanbench.errors").LeanbenchError as error:
        raise LeanbenchError(str(error)) from None
    job: dict[str, Any] = {"kind": "explore", "entry": {"complexity": complexity}, "fork": fork}
    job |= {"patterns": patterns, "seconds": seconds, "seed": seed, "output": output}
    confirmed, report = run_job(job, settings, target=target)
    grow = import_isolated("leanbench.child.loading.patterns").grow
    findings = Findings(
        Finding(result.name, Result(*result), partial(grow, pattern=pattern))
        for pattern, result in confirmed
    )
    findings.report = report
    return findings
