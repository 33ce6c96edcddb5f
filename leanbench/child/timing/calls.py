"""Time one call, or a loop of them, with whatever work their results defer."""

from __future__ import annotations

from typing import Any, Callable, Iterable

from ..calling.runner import TargetRunner
from ..clocks import Timing, sum_timings, time_calls

Clock = Callable[[Callable[[Any], Any], Iterable[Any]], Timing]  # `time_calls` or `trace_calls`

_MAX_ITEMS_HASHED = 4096  # of a returned iterator


def time_whole_call(
    runner: TargetRunner, argument: Any, clock: Clock = time_calls, kept: list[Any] | None = None
) -> Timing:
    """The search of the result is not timed. Freeing it is, unless it is appended to `kept`."""
    results, evaluator = [] if kept is None else kept, runner.evaluator
    max_items = 0 if kept is None else _MAX_ITEMS_HASHED
    with evaluator.finder.track_new_objects(argument):
        timings = [clock(lambda value: results.append(runner.call(value)), [argument])]
        if pending := runner.find_pending(results[0], evaluator.may_detect_endless):
            evaluator.search_nanos = 0
            timing = clock(lambda lazy: runner.finish_all(lazy, results[0], max_items), [pending])
            timings.append(timing.subtract(evaluator.search_nanos))
            pending.clear()
    if kept is None:
        timings.append(time_calls(list.clear, [results]))
    return sum_timings(timings)


def time_call_loop(runner: TargetRunner, arguments: Iterable[Any], clock: Clock) -> Timing:
    """For calls that follow a `time_whole_call`, which has shown whether results are lazy."""
    if not runner.is_lazy:
        return clock(runner.call, arguments)
    return sum_timings([Timing(0, 0), *(time_whole_call(runner, one, clock) for one in arguments)])
