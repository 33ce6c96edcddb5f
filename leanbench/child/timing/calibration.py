"""Choose, once per benchmark, how its rows repeat a call.

The reference is `prep(n)` followed at once by one call, in a process that has not seen that input.
A cheaper method is used only if it does the reference's work. Bytecode counts and snapshots decide
that. They can't see into compiled code, so the clock has a veto, with margins beyond any load.
"""

from __future__ import annotations

import sys
from contextlib import suppress
from typing import Any

from ..calling.runner import TargetRunner
from ..protocol.messages import Calibration
from .calls import time_whole_call
from .operations import inspect_changes
from .samples import Counts, Sample, count_whole_call, sample_growth, take_sample
from .snapshots import take_snapshot

_COUNT_TOLERANCE = 0.05
_MAX_OPERATION_BYTECODES = 2000  # a call with more, at a counted size, loops over its input
_LONG_CALL_NANOS = 20_000_000  # such a call at a counted size needs no shortcut
_RUN_LENGTH = 16  # of counted calls on one input
_COLD_CALL_NANOS = 20_000  # what cache misses can add to a call that follows its prep
_MIN_CACHE_SPEED_UP = 8  # of a repeated prep and call, over the first
_MIN_REUSE_SPEED_UP = 4  # of a second call on an input, over the first
_MAX_INDEX_SHARE_OF_PREP = 0.1  # a smaller index, such as a SortedList's, is part of the input
_MAX_VETO_TRIALS = 3

_MEMOISED: Calibration = {"method": "single", "memoised": True}
_SINGLE: Calibration = {"method": "single"}
_FRESH: Calibration = {"method": "fresh"}
_REUSE: Calibration = {"method": "reuse"}


def calibrate_target(runner: TargetRunner, fallback_size: int, max_size: int) -> Calibration:
    """Raises the target's error if it accepts no size."""
    if runner.setup["fixed"]:
        return _calibrate_fixed(runner)
    samples = sample_growth(runner, fallback_size, max_size)
    first = [sample for sample in samples if sample.is_counted][-1]
    try:
        repeat = take_sample(runner, first.size, counts_call=True, counts_prep=True)
        if not _are_equal(first.bytecodes, repeat.bytecodes):
            return _MEMOISED if repeat.bytecodes < first.bytecodes else _SINGLE
        if _hits_compiled_cache(runner, samples):
            return _MEMOISED
    except Exception:  # a size works only once in a process
        return _SINGLE
    return _choose_shortcut(runner, repeat, [sample.size for sample in samples])


def _calibrate_fixed(runner: TargetRunner) -> Calibration:
    """No other input can warm it up, so only a repeat that does next to nothing shows a cache."""
    module_count = len(sys.modules)
    first, repeat = take_sample(runner, 0), take_sample(runner, 0)
    is_hit = repeat.call_nanos < _COLD_CALL_NANOS and len(sys.modules) == module_count
    if is_hit and _is_far_faster(repeat.call_nanos, first.call_nanos, _MIN_CACHE_SPEED_UP):
        return _MEMOISED
    return _choose_shortcut(runner, repeat, [0])


def _are_equal(count: int, other_count: int) -> bool:
    return abs(count - other_count) <= _COUNT_TOLERANCE * count


def _is_far_faster(nanos: int, reference_nanos: int, min_speed_up: float) -> bool:
    return reference_nanos > min_speed_up * nanos + _COLD_CALL_NANOS


def _hits_compiled_cache(runner: TargetRunner, samples: list[Sample]) -> bool:
    """A first call can be timed only once, so one at another unseen size must confirm it."""

    def is_hit(first: Sample) -> bool:
        repeat = take_sample(runner, first.size, first.is_counted)
        return _is_far_faster(repeat.call_nanos, first.call_nanos, _MIN_CACHE_SPEED_UP)

    if not is_hit(samples[-1]):
        return False
    with suppress(Exception):
        return all(is_hit(take_sample(runner, samples[-1].size - step)) for step in (2, 4))
    return all(map(is_hit, samples[-2:-1]))  # it rejects those sizes


def _choose_shortcut(runner: TargetRunner, counted: Sample, sizes: list[int]) -> Calibration:
    """`sizes` are those that the target has accepted, in rising order."""
    if runner.config["inputs"] == "fresh":
        return _FRESH
    if not runner.has_input_state:
        return _REUSE
    # State outside the process can't be compared, and a call that outweighs its prep gains little.
    has_external_state = runner.teardown or counted.has_written
    outweighs_prep = counted.bytecodes > max(counted.prep_bytecodes, _MAX_OPERATION_BYTECODES)
    if has_external_state or outweighs_prep or counted.call_nanos > _LONG_CALL_NANOS:
        return _FRESH
    with suppress(Exception):  # a further call on the input raised
        if not _changes_input(runner, counted.size):
            return _REUSE if _can_reuse(runner, counted.size, sizes) else _FRESH
        if not runner.setup["fixed"]:
            return _try_amortising(runner, counted.size, sizes[-1])
    return _FRESH


def _changes_input(runner: TargetRunner, size: int) -> bool:
    with runner.prepare_input(size) as argument:
        before = take_snapshot(argument)
        _call_once(runner, argument, size)
        return take_snapshot(argument) != before


def _can_reuse(runner: TargetRunner, counted_size: int, sizes: list[int]) -> bool:
    """The long run at the smallest size would exhaust any state that the prep keeps elsewhere."""
    for size, call_count in ((counted_size, 2), (sizes[0], _RUN_LENGTH)):
        first, *later = (sum(counts.values()) for counts in _count_run(runner, size, call_count))
        if not all(_are_equal(first, count) for count in later):
            return False
    return not (_changes_input(runner, sizes[-1]) or _has_hidden_state(runner, sizes[-1]))


def _try_amortising(runner: TargetRunner, size: int, timed_size: int) -> Calibration:
    """Only a structure that grows has a reason for a first call to do more than the others."""
    with runner.prepare_input(size) as argument:
        change = inspect_changes(lambda value: _call_once(runner, value, size), argument, size)
    if not change.is_operation:
        return _FRESH
    first, *later = _count_run(runner, size, min(size // 2, _RUN_LENGTH))
    if not (change.adds_items or set(first) <= set().union(*later)):
        return _FRESH
    if not change.may_resize and _has_hidden_state(runner, timed_size):
        return _FRESH
    return {"method": "amortised", "may_resize": change.may_resize}


def _count_run(runner: TargetRunner, size: int, call_count: int) -> list[Counts]:
    """Of successive calls on one input, each with the same random numbers."""
    run: list[Counts] = []
    with runner.prepare_input(size) as argument:
        for _ in range(call_count):
            runner.seed_random_generators(size)
            with runner.enter_call_phase(size):
                run.append(count_whole_call(runner, argument)[1])
    return run


def _has_hidden_state(runner: TargetRunner, size: int) -> bool:
    """Whether a first call on an input takes far longer than the next, as if it built an index."""
    for _ in range(_MAX_VETO_TRIALS):
        with runner.prepare_input(size) as argument, runner.enter_call_phase(size):
            first, second = (time_whole_call(runner, argument).net for _ in range(2))
        first -= round(_MAX_INDEX_SHARE_OF_PREP * runner.prep_nanos)
        if not _is_far_faster(second, first, _MIN_REUSE_SPEED_UP):
            return False
    return True


def _call_once(runner: TargetRunner, argument: Any, size: int) -> None:
    with runner.enter_call_phase(size):
        runner.run_to_completion(argument)
