"""Measure a function of the caller's, as a plain call to it would run."""

import os
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any
lazy from unittest import SkipTest

from leanbench import test_context
from leanbench.api.display import Result
from leanbench.api.jobs import FunctionOrName, load_client, run_job
from leanbench.errors import LeanbenchError


def run(
    target: FunctionOrName,
    complexity: str | None = None,
    *,
    prep: FunctionOrName | None = None,
    output: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> Result:
    """Measure `target` and return its result, whatever the verdict.

    `target` gets `prep(n)`, or `n` without a prep. Rows are appended to `output`, if it is given.
    `settings` are a suite's `where` keys, in either spelling, and `teardown`, `ladder`, `name`,
    `args`, `vary`, `calls`, `counter` and `fork`.
    """
    return _measure_target(target, complexity, "", prep=prep, output=output, **settings)[0]


def assert_complexity(
    fn: FunctionOrName, complexity: str, *, prep: FunctionOrName | None = None, **settings: Any
) -> Result:
    """As `run`, but raise AssertionError, with a `result`, unless `fn` scales as declared."""
    __tracebackhide__ = True  # pytest shows the caller's line instead
    test, claim_id = test_context.current, ""
    if test:
        claim_id = test.begin_claim()
        settings = {"name": claim_id, "output": test.output or None} | settings
    result, failed, headline, report = _measure_target(
        fn, str(complexity), claim_id, prep, **settings
    )
    if result.is_skipped:
        raise SkipTest(headline)
    if test:
        test.end_claim(headline, holds=failed is None)
    if failed is None:
        return result
    error = AssertionError(f"{headline}\n\n{report}")
    error.result = failed  # type: ignore[attr-defined]
    raise error


def _measure_target(
    target: FunctionOrName,
    complexity: str | None,
    claim_id: str,
    /,
    prep: FunctionOrName | None = None,
    output: str | os.PathLike[str] | None = None,
    name: str = "",
    args: Mapping[str, object] = {},
    vary: Iterable[str] = (),
    teardown: FunctionOrName | None = None,
    calls: FunctionOrName | None = None,
    counter: FunctionOrName | None = None,
    fork: bool = True,
    **settings: Any,
) -> tuple[Result, Result | None, str, str]:
    """The result, the first along any axis that fails, and the headline and report of an assert."""
    plain_args = {key: value for key, value in args.items() if load_client().is_plain_data(value)}
    if objects := {key: value for key, value in args.items() if key not in plain_args}:
        target, prep = (
            (target, _bind_arguments(prep, objects))
            if prep
            else (_bind_arguments(target, objects), None)
        )
    sizes = [part.strip() for part in vary.split(",")] if isinstance(vary, str) else list(vary)
    optional = {"complexity": complexity, "name": name}
    entry = {"args": plain_args, "vary": sizes} | {k: v for k, v in optional.items() if v}
    job = {"kind": "run", "entry": entry, "output": output, "claim_id": claim_id, "fork": fork}
    functions = {"prep": prep, "teardown": teardown, "calls": calls, "counter": counter}
    judged, failed_index, headline, report = run_job(job, settings, target=target, **functions)
    results = [Result(*one) for one in judged]
    results[-1].axes = tuple(results[:-1])
    return results[-1], None if failed_index is None else results[failed_index], headline, report


def _bind_arguments(function: FunctionOrName, objects: dict[str, object]) -> FunctionOrName:
    if isinstance(function, str):
        raise LeanbenchError(
            f"args: '{min(objects)}' is not plain data, so pass the function itself"
        )
    return partial(function, **objects)
