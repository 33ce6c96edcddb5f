"""Reference calls at small sizes: the evidence for a calibration or a control."""

from __future__ import annotations

from collections import Counter
from contextlib import ExitStack, suppress
from typing import Any, Callable, Dict, Iterable, Iterator, NamedTuple, Tuple

from ...system import inside
from ..calling.runner import TargetRunner
from ..clocks import Timing, time_calls
from .bytecodes import count_bytecodes
from .calls import time_whole_call

Counts = Dict[Tuple[int, int], int]  # executions, by code id and offset

# Odd, so that no row is likely to have them. They double while growth may still be exponential.
_COUNTED_SIZES = (3, 7, 15, 31, 63, 255)
_TIMED_SIZES = tuple(4**power - 1 for power in range(5, 11))
# The sizes stop rising once a call, or a prep and call, has grown by one of these:
_ENOUGH_BYTECODES = 10_000
_ENOUGH_COUNTED_NANOS = 20_000_000  # far more than counting those takes
_ENOUGH_TIMED_NANOS = 1_000_000
_EXPONENTIAL_STEP = 20  # or by this factor in one step, so that the next might never end
_TIME_BUDGET_NANOS = 500_000_000  # for all sizes together


class Sample(NamedTuple):
    size: int
    call_nanos: int
    total_nanos: int  # with its prep
    bytecodes: int
    prep_bytecodes: int
    has_written: bool  # to a file, a pipe or a server
    is_counted: bool


def count_whole_call(runner: TargetRunner, argument: Any) -> tuple[int, Counts]:
    """Its time, and the bytecodes inside the timer, which leaves out the search of its result."""
    total: Counter[tuple[int, int]] = Counter()

    def time_and_count(call: Callable[[Any], Any], arguments: Iterable[Any]) -> Timing:
        with count_bytecodes() as counts:
            timing = time_calls(call, arguments)
        total.update(counts)
        return timing

    return time_whole_call(runner, argument, time_and_count).net, total


def take_sample(
    runner: TargetRunner, size: int, counts_call: bool = False, counts_prep: bool = False
) -> Sample:
    with ExitStack() as stack:
        with count_bytecodes(counts_prep) as prep_counts:
            argument = stack.enter_context(runner.prepare_input(size))
        write_count = inside.count_writes()
        with runner.enter_call_phase(size), runner.exempt_imports():  # noqa: SIM117
            if counts_call:
                nanos, call_counts = count_whole_call(runner, argument)
            else:
                nanos, call_counts = time_whole_call(runner, argument).net, {}
        has_written = inside.count_writes() > write_count or inside.has_socket()
    totals = sum(call_counts.values()), sum(prep_counts.values())
    return Sample(size, nanos, nanos + runner.prep_nanos, *totals, has_written, counts_call)


def iterate_samples(runner: TargetRunner, fallback_size: int, max_size: int) -> Iterator[Sample]:
    """At rising sizes below `max_size`, from the first that the target accepts to the last.

    If it accepts none, `fallback_size` is tried, and its error is raised.
    """
    has_accepted = False
    for size in (size for size in _COUNTED_SIZES + _TIMED_SIZES if size < max_size):
        is_counted = size in _COUNTED_SIZES
        if not (is_counted or has_accepted):
            break
        # The target may take only powers of two.
        sample = _try_sample(runner, size, is_counted) or _try_sample(runner, size + 1, is_counted)
        if sample:
            has_accepted = True
            yield sample
        elif has_accepted:
            return
    if not has_accepted:
        yield take_sample(runner, fallback_size, counts_call=True)


def sample_growth(runner: TargetRunner, fallback_size: int, max_size: int) -> list[Sample]:
    """Up to the size at which work on the input stands out from the fixed cost."""
    samples = []
    for sample in iterate_samples(runner, fallback_size, max_size):
        samples.append(sample)
        if sample.bytecodes - min(one.bytecodes for one in samples) > _ENOUGH_BYTECODES:
            break
        if sum(one.total_nanos for one in samples) > _TIME_BUDGET_NANOS:
            break
        # A stall must not end the counted sizes early, so there a second sample has to agree.
        if _has_grown_enough(sample, samples[:-1]) and (
            not sample.is_counted
            or _has_grown_enough(_try_sample(runner, sample.size, True) or sample, samples[:-1])
        ):
            break
    return samples


def _has_grown_enough(sample: Sample, smaller: list[Sample]) -> bool:
    if not smaller:
        return False
    fixed_nanos = min(one.total_nanos for one in smaller)
    enough_nanos = _ENOUGH_COUNTED_NANOS if sample.is_counted else _ENOUGH_TIMED_NANOS
    is_exponential = sample.total_nanos > _EXPONENTIAL_STEP * smaller[-1].total_nanos
    return is_exponential or sample.total_nanos - fixed_nanos > max(enough_nanos, fixed_nanos)


def _try_sample(runner: TargetRunner, size: int, is_counted: bool) -> Sample | None:
    with suppress(Exception):
        return take_sample(runner, size, is_counted)
    return None
