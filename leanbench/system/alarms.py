"""Raise an exception in the running call: after a time, or at another process's request."""

from __future__ import annotations

import _thread
import os
import signal
import sys
from contextlib import ExitStack, contextmanager
from time import perf_counter
from typing import Any, Callable, Iterator, Type

ErrorType = Type[BaseException]

_POLL_SECONDS = 0.005


@contextmanager
def raise_on_request(take_request: Callable[[], bool], error: ErrorType) -> Iterator[None]:
    """`take_request` tells, once, of a request that was followed by `send_interrupt`."""
    with ExitStack() as stack:
        if sys.platform == "win32" or not _handle_signal(stack, signal.SIGURG, take_request, error):
            stack.enter_context(_poll_from_thread(take_request, error))
        yield


def send_interrupt(pid: int) -> None:
    if sys.platform != "win32":
        os.kill(pid, signal.SIGURG)  # which is ignored by default, so a late one does no harm


@contextmanager
def raise_after(
    seconds: float,
    error: ErrorType,
    counts_cpu: bool = False,
    condition: Callable[[], bool] = lambda: True,
) -> Iterator[None]:
    """If `condition` holds then. It is raised on exit too, in case the call caught it.

    Windows has only the wall clock.
    """
    deadline, has_expired = perf_counter() + seconds, False

    def expire(is_due: bool = True) -> bool:
        nonlocal has_expired
        is_due = is_due and not has_expired and condition()
        has_expired |= is_due
        return is_due

    with ExitStack() as stack:
        if not _start_timer(stack, seconds, counts_cpu, expire, error):
            stack.enter_context(_poll_from_thread(lambda: expire(perf_counter() > deadline), error))
        try:
            yield
        finally:
            if has_expired:
                raise error


def _start_timer(
    stack: ExitStack, seconds: float, counts_cpu: bool, expire: Callable[[], bool], error: ErrorType
) -> bool:
    """False where no signal can be handled."""
    if sys.platform != "win32":
        timer = signal.ITIMER_VIRTUAL if counts_cpu else signal.ITIMER_REAL
        if _handle_signal(stack, signal.SIGVTALRM if counts_cpu else signal.SIGALRM, expire, error):
            previous_timer = signal.setitimer(timer, seconds)  # such as pytest-timeout's
            stack.callback(signal.setitimer, timer, *previous_timer)
            return True
    return False


def _handle_signal(
    stack: ExitStack, number: int, is_due: Callable[[], bool], error: ErrorType
) -> bool:
    """False in any thread but the main one."""

    def on_signal(*_: Any) -> None:
        if is_due():
            raise error

    try:
        previous_handler = signal.signal(number, on_signal)
    except ValueError:
        return False
    stack.callback(signal.signal, number, previous_handler or signal.SIG_DFL)
    return True


@contextmanager
def _poll_from_thread(is_due: Callable[[], bool], error: ErrorType) -> Iterator[None]:
    """Unlike a signal, this does not wake a call that is blocked."""
    import ctypes

    thread_id = ctypes.c_ulong(_thread.get_ident())
    active, polling = _thread.allocate_lock(), _thread.allocate_lock()

    def poll() -> None:
        while not active.acquire(timeout=_POLL_SECONDS):
            if is_due():
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread_id, ctypes.py_object(error))
        polling.release()

    active.acquire()
    polling.acquire()
    _thread.start_new_thread(poll, ())  # a test may have patched `threading`
    try:
        yield
    finally:
        active.release()
        polling.acquire()
