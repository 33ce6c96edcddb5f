"""Load a task, and turn whatever one of its requests does into a response."""

from __future__ import annotations

import os
import sys
from typing import Callable

from ...system import inside
from ..calling.side_effects import intercept_side_effects, raise_side_effect_error
from ..protocol.channel import PREP, SharedMemoryChannel
from ..protocol.errors import FatalError, describe_error
from ..protocol.messages import Request, Response, Setup


class Dispatcher:
    def __init__(
        self,
        setup: Setup,
        channel: SharedMemoryChannel,
        propagated: tuple[type[BaseException], ...] = (),
    ) -> None:
        self._propagated = propagated
        self._channel, self._initial_environment = channel, _read_environment()
        self.load_error: Response = {}
        pid = os.getpid()
        if setup["forbids_side_effects"]:
            intercept_side_effects(raise_side_effect_error)
        try:
            module = __import__(f"tasks.{setup['task']}", globals(), None, ("create_handler",), 2)
            self._handle_request = module.create_handler(setup, channel)
        except BaseException as error:
            self.load_error = self._describe_error(error)
            if not isinstance(error, FatalError):
                self.load_error["failure"] = "load"
        _exit_if_forked(pid)

    def serve_request(
        self, request: Request, after_handling: Callable[[], object] = bool
    ) -> Response:
        """The response is also written to the channel."""
        pid, module_count = os.getpid(), len(sys.modules)
        self._channel.begin_step(PREP, request["size"])
        try:
            response = self.load_error or self._handle_request(request)
        except BaseException as error:
            response = self._describe_error(error)
        _exit_if_forked(pid)
        after_handling()
        if "peak_rss_kb" not in response:
            response["peak_rss_kb"] = inside.memory().peak
        response["imported"] = list(sys.modules)[module_count:]
        if response.get("error") or response.get("preview") or response.get("lines"):
            response["environment"] = dict(_read_environment() - self._initial_environment)
        self._channel.write_response(response)
        return response

    def _describe_error(self, error: BaseException) -> Response:
        if isinstance(error, self._propagated):
            raise error
        return describe_error(error)


def _read_environment() -> set[tuple[str, str]]:
    return set(sys.modules["os"].environ.items())


def _exit_if_forked(pid: int) -> None:
    """A copy that the target forked must not go on as the harness."""
    if os.getpid() != pid:
        os._exit(0)
