"""Run the teardown of a row whose process was killed, and so lost its input."""

from __future__ import annotations

from ..calling.runner import TargetRunner
from ..protocol.channel import SharedMemoryChannel
from ..protocol.messages import Handler, Request, Response, Setup


def create_handler(setup: Setup, channel: SharedMemoryChannel) -> Handler:
    runner = TargetRunner(setup, channel)

    def run_teardown(request: Request) -> Response:
        runner.run_teardown(None, request["size"])
        return {}

    return run_teardown
