"""A Python target with its prep and teardown: build an input, and run a call to completion."""

from __future__ import annotations

import gc
import json
import sys
from contextlib import contextmanager, suppress
from importlib import import_module
from time import perf_counter_ns
from types import CoroutineType
from typing import Any, Callable, Iterator

from ...system.alarms import raise_after
from ..clocks import Stopwatch
from ..digest import hash_result, preview_result
from ..loading.resolver import (
    extend_import_path,
    get_installed_origin,
    load_function,
    preload_in_forkserver,
)
from ..protocol.channel import CALL, PREP, TEARDOWN_PENDING, SharedMemoryChannel
from ..protocol.errors import FatalError, ProbeTimeout, format_error
from ..protocol.messages import Code, Request, Response, Setup
from .binding import Arity, get_arity
from .event_loop import EventLoopRunner
from .lazy_results import LazyEvaluator

_MAX_WARM_UP_SIZE = 4096
_MAX_ENDLESS_CHECK_SIZE = 16  # or the ladder's smallest size, if that is larger
_ENDLESS_SHARE_OF_CAP = 0.5  # a lazy object that takes this long at such a size never ends


class TargetRunner:
    def __init__(self, setup: Setup, channel: SharedMemoryChannel) -> None:
        codes = {key: Code._make(code) for key, code in setup["codes"].items()}
        extend_import_path(setup["path"], reversed(codes.values()))
        self.setup, self.channel, self.config = setup, channel, setup["config"]
        self.target = load_function(codes["target"])
        self.prep = load_function(codes["prep"]) if "prep" in codes else None
        self.teardown = load_function(codes["teardown"]) if "teardown" in codes else None
        if codes["target"].attribute and setup["path"]:  # not in a test's process
            preload_in_forkserver(self.target)
        self._origin = get_installed_origin(codes["target"])
        self._loop = EventLoopRunner()
        timeout = _ENDLESS_SHARE_OF_CAP * self.config["max_seconds_per_call"]
        self.evaluator = LazyEvaluator(self._loop, setup["endless"], timeout)
        self._function = self._catch_rejections(self.target)
        self.finish_all = self._catch_rejections(self.evaluator.finish_all)
        self.call: Callable[[Any], Any] = self._function
        self._passes_keywords = not self.prep and bool(setup["args"] or setup["fixed"])
        if self._passes_keywords:
            self.call = lambda arguments: self._function(*arguments[0], **arguments[1])
        self._arity: Arity | None = None
        self._ambiguous_tuple_length = self.prep_nanos = 0
        self._rejection = ""  # the exception of the latest call, under `rejections`
        self.is_lazy = False  # whether a call has returned unfinished work
        self.is_warm = False
        if self.config["cache_mode"] == "cold" or setup["fixed"]:
            import_module("random")  # to be seeded; otherwise the warm-up loads it, if it is used

    @property
    def has_input_state(self) -> bool:
        """If not, the input is just the size, and a loop of calls is a loop of reference calls."""
        return bool(self.prep or self.teardown or self.setup["args"])

    def close(self) -> None:
        """Forked rows must not share an event loop."""
        self._loop.close()

    @contextmanager
    def prepare_input(self, size: int) -> Iterator[Any]:
        """The input at a size, the same in every trial and for every target; then the teardown."""
        self.channel.begin_step(PREP, size)
        self.channel.set_flag(TEARDOWN_PENDING, bool(self.teardown))
        self.evaluator.may_detect_endless = size <= max(
            _MAX_ENDLESS_CHECK_SIZE, self.setup["smallest_size"]
        )
        argument, self._rejection = None, ""
        try:
            argument = self._build_input(size)
            yield argument
        except BaseException:
            with suppress(FatalError):  # the first error is the one to report
                self.run_teardown(argument, size)
            raise
        self.run_teardown(argument, size)

    def seed_random_generators(self, size: int) -> None:
        for name in ("random", "numpy.random"):
            if hasattr(sys.modules.get(name), "seed"):
                sys.modules[name].seed(size % 2**32)

    def _build_input(self, size: int) -> Any:
        self.seed_random_generators(size)
        keywords = json.loads(json.dumps(self.setup["args"])) if self.setup["args"] else {}
        keywords.update(dict.fromkeys(self.setup["vary"], size))
        positional = () if self.setup["vary"] or self.setup["fixed"] else (size,)
        if not self.prep:
            return (positional, keywords) if self._passes_keywords else size
        stopwatch, start = Stopwatch(), perf_counter_ns()
        try:
            argument = self._await_if_needed(self.prep(*positional, **keywords))
        except _get_skip_errors() as skip:
            raise FatalError({"status": "skipped", "error": str(skip) or "SkipTest"}) from None
        self.prep_nanos = stopwatch.stop(perf_counter_ns() - start).net
        if isinstance(argument, tuple):
            self._arity = self._arity or get_arity(self.target)
            if self._arity.should_unpack(argument):
                self.call = lambda arguments: self._function(*arguments)
            self._ambiguous_tuple_length = len(argument) * self._arity.is_ambiguous(argument)
        return argument

    def run_teardown(self, argument: Any, size: int) -> None:
        """It gets what prep returned, or None if that is lost, unless it takes no argument."""
        if not self.teardown:
            return
        self.channel.begin_step(PREP, size)
        arity, argument = get_arity(self.teardown), size if self._passes_keywords else argument
        arguments = argument if arity.should_unpack(argument) else [argument] * arity.required
        try:
            self._await_if_needed(self.teardown(*arguments))
        except Exception as error:
            message = f"teardown raised {format_error(error)}"
            raise FatalError({"failure": "state", "error": message}) from None
        self.channel.set_flag(TEARDOWN_PENDING, False)

    def _await_if_needed(self, value: Any) -> Any:
        return self._loop.wait_for(value) if isinstance(value, CoroutineType) else value

    @contextmanager
    def enter_call_phase(self, size: int, timeout_nanos: float = 0) -> Iterator[None]:
        """Apply the call cap and the `gc` setting, and the CPU timeout if there is one."""
        self.channel.begin_step(CALL, size)
        was_enabled = gc.isenabled()
        if not self.config["gc"] and self.config["metric"] != "memory":
            gc.disable()
        try:
            if timeout_nanos:
                with raise_after(timeout_nanos / 1e9, ProbeTimeout, counts_cpu=True):
                    yield
            else:
                yield
        finally:
            if was_enabled:
                gc.enable()

    @contextmanager
    def exempt_imports(self) -> Iterator[None]:
        """Count imports inside a call against the prep cap, as those at the top of a file are."""
        builtins: Any = sys.modules["builtins"]
        original_import = builtins.__import__

        def import_in_prep_phase(*args: Any, **keywords: Any) -> Any:
            phase = self.channel.switch_phase(PREP)
            try:
                return original_import(*args, **keywords)
            finally:
                self.channel.switch_phase(phase)

        builtins.__import__ = import_in_prep_phase
        try:
            yield
        finally:
            builtins.__import__ = original_import

    def find_pending(self, result: Any, is_exhaustive: bool = False) -> list[Any]:
        pending = self.evaluator.find_pending(result, is_exhaustive or self.is_lazy)
        self.is_lazy |= bool(pending)
        return pending

    def run_to_completion(self, argument: Any) -> None:
        """For calls whose cost is not recorded, as it includes the search of the result."""
        with self.evaluator.finder.track_new_objects(argument):
            result = self.call(argument)
            self.finish_all(self.find_pending(result, self.evaluator.may_detect_endless), result)

    def warm_up(self, size: int) -> bool:
        """Pay for lazy imports and initialisation. False if the size was rejected."""
        try:
            with self.prepare_input(size) as argument:  # noqa: SIM117
                with self.enter_call_phase(size), self.exempt_imports():
                    self.run_to_completion(argument)
        except Exception:
            return False
        self.is_warm = True
        return True

    def warm_up_interpreter(self) -> None:
        """At a size that no row has."""
        if self.config["cache_mode"] == "warm" and not self.setup["fixed"]:
            self.warm_up(max(1, self.config["param_floor"] // 2))
        self.close()

    def warm_up_below(self, size: int) -> None:
        """Run the target's code once in this process, on another input than the row's.

        An odd size comes first because few rows have one, so a cache entry there does no harm.
        """
        if self.config["cache_mode"] == "warm" and not self.setup["fixed"]:
            eighth = min(size // 8, _MAX_WARM_UP_SIZE)
            candidates = dict.fromkeys((eighth | 1, eighth, size // 2))
            any(self.warm_up(smaller) for smaller in candidates if 0 < smaller < size)

    def describe_result(self, result: Any, argument: Any, request: Request) -> Response:
        """What a row keeps of a call. A target that returns None leaves its result in its input."""
        self.channel.begin_step(PREP, request["size"])
        result = self.evaluator.substitute_values(result)
        if result is None and self.prep:
            result = argument
        return {
            "origin": self._origin,
            "result_hash": hash_result(result, request["max_hash_steps"]),
            "preview": preview_result(result) if self.config["previews"] else "",
            "rejection": self._rejection,
            "ambiguous_tuple_length": self._ambiguous_tuple_length,
            "prep_nanos": self.prep_nanos,
        }

    def _catch_rejections(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """A parser may reject its input in the call, or as its result is consumed."""

        def call_or_reject(*arguments: Any, **keywords: Any) -> Any:
            try:
                return function(*arguments, **keywords)
            except (RecursionError, MemoryError):
                raise
            except Exception as error:
                if isinstance(error.__context__, (RecursionError, MemoryError)):
                    raise error.__context__ from None
                self._rejection = type(error).__name__
                return self._rejection

        return call_or_reject if self.config["rejections"] else function


def _get_skip_errors() -> tuple[type[BaseException], ...]:
    classes = ("unittest", "SkipTest"), ("_pytest.outcomes", "Skipped")
    return tuple(
        getattr(sys.modules[module], name) for module, name in classes if module in sys.modules
    )
