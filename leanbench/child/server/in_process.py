"""Serve requests in the caller's own process, and leave that process as plain calls would."""

from __future__ import annotations

import json
import mmap
import sys
from contextlib import ExitStack, contextmanager, suppress
from typing import Iterator

from ...system import alarms, inside
from ..protocol.channel import INTERRUPT_REQUESTED, SharedMemoryChannel
from ..protocol.messages import Setup
from .dispatch import Dispatcher


class _CapInterrupt(KeyboardInterrupt):
    """Database drivers and event loops clean up after a KeyboardInterrupt, and pass it on."""


class _Server:
    def __init__(self, channel_path: str, setup: Setup) -> None:
        with open(channel_path, "r+b") as file:
            self.memory = mmap.mmap(file.fileno(), 0)
        self._channel, self._setup = SharedMemoryChannel(self.memory), setup
        self._dispatcher: Dispatcher | None = None

    def serve_request(self, line: bytes) -> bool:
        """Whether it can serve another."""
        with _restore_random_state(), suppress(_CapInterrupt):  # noqa: SIM117
            with alarms.raise_on_request(self._take_interrupt_request, _CapInterrupt):
                self._dispatcher = self._dispatcher or Dispatcher(
                    self._setup, self._channel, propagated=(KeyboardInterrupt,)
                )
                self._dispatcher.serve_request(json.loads(line))
                return not self._dispatcher.load_error
        return False

    def _take_interrupt_request(self) -> bool:
        if is_requested := self._channel.get_flag(INTERRUPT_REQUESTED):
            self._channel.set_flag(INTERRUPT_REQUESTED, False)
        return is_requested


class InProcessServers:
    """Each is identified by the path of its channel."""

    def __init__(self) -> None:
        self._servers: dict[str, _Server] = {}

    def start_server(self, channel_path: str, setup: bytes) -> None:
        self._servers[channel_path] = _Server(channel_path, json.loads(setup))

    def serve_request(self, channel_path: str, request: bytes) -> bool:
        return self._servers[channel_path].serve_request(request)

    def stop_server(self, channel_path: str) -> None:
        self._servers.pop(channel_path).memory.close()
        if not self._servers:
            inside.return_freed_memory()

    def close(self) -> None:
        for channel_path in list(self._servers):
            self.stop_server(channel_path)


@contextmanager
def _restore_random_state() -> Iterator[None]:
    """Each prep reseeds the global generators."""
    with ExitStack() as stack:
        if random := sys.modules.get("random"):
            stack.callback(random.setstate, random.getstate())
        if numpy_random := sys.modules.get("numpy.random"):
            stack.callback(numpy_random.set_state, numpy_random.get_state(legacy=False))
        yield
