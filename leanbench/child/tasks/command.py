"""Run a command once or a few times, and report what the whole process cost."""

from __future__ import annotations

import hashlib
import os
import shutil
import tempfile
from contextlib import nullcontext
from time import perf_counter_ns
from typing import IO

from ...system import callgrind, running
from ..clocks import Timing, build_timing, measure_signal_floor
from ..digest import PREVIEW_LENGTH, format_hash
from ..protocol.channel import CALL, PREP, SharedMemoryChannel
from ..protocol.errors import MAX_MESSAGE_LENGTH, HarnessError
from ..protocol.messages import Handler, Request, Response, Setup

_MAX_REPORT_BYTES = 1 << 16
_MAX_OUTPUT_BYTES = 512 << 20


def create_handler(setup: Setup, channel: SharedMemoryChannel) -> Handler:
    os.chdir(setup["working_directory"])
    if os.environ.pop("LEANBENCH_SET_PURGE_DELAY", ""):  # a command's allocator is never tuned
        os.environ.pop("MIMALLOC_PURGE_DELAY", "")
    floor = measure_signal_floor()
    return lambda request: {"floor": floor[:2], **_measure_command(request, setup, channel)}


def _measure_command(request: Request, setup: Setup, channel: SharedMemoryChannel) -> Response:
    if request["warm_up"]:
        _run_once(request, setup, channel)
    deadline = perf_counter_ns() + request["time_budget_nanos"]
    runs = [_run_once(request, setup, channel)]
    while len(runs) < request["max_runs"] and perf_counter_ns() < deadline:
        runs.append(_run_once(request, setup, channel))
    timings = [timing[:3] for timing, _ in runs]
    return {**runs[-1][1], "inputs": "fresh", "inner_repeats": 1, "timings": timings}


def _run_once(
    request: Request, setup: Setup, channel: SharedMemoryChannel
) -> tuple[Timing, Response]:
    """With a set-up of its own, since a command may consume its input."""
    metric, argv = setup["config"]["metric"], request["argv"]
    directory = setup["temporary_directory"]
    fields: Response = {}
    channel.begin_step(PREP, request["size"])
    shutil.rmtree(request["directory"], ignore_errors=True)
    os.mkdir(request["directory"])
    if request["setup"]:
        with open(os.devnull, "wb") as null_device:
            timing, _, error = _run_process(
                [], request["setup"], null_device, directory, own_peak=False
            )
        if error:
            raise HarnessError(error)
        fields["prep_nanos"] = timing.net
    counts_instructions = metric == "instructions"
    wrapper = callgrind.wrapper(directory, whole_process=True) if counts_instructions else []
    dumps = callgrind.collecting(directory) if counts_instructions else nullcontext([0])
    with tempfile.TemporaryFile(dir=directory) as output, dumps as counts:
        channel.begin_step(CALL, request["size"])
        timing, usage, error = _run_process(
            wrapper, argv, output, directory, own_peak=metric == "memory"
        )
        if error and not request["self_timed"]:
            raise HarnessError(error)
        if error:  # the output may hold the program's own error row
            fields.update({"failure": "exception", "error": error})
        fields["peak_rss_kb"] = usage.peak_kb
        fields["kernel_nanos"] = usage.kernel
        channel.begin_step(PREP, request["size"])
        fields.update(_read_output(output, request["self_timed"]))
    if counts_instructions:
        fields["count"] = sum(counts)
    elif metric == "memory":
        fields["count"] = 1024 * fields["peak_rss_kb"]
    if not setup["config"]["previews"]:
        fields["preview"] = ""
    return timing, fields


def _run_process(
    wrapper: list[str], argv: list[str], output: IO[bytes], directory: str, own_peak: bool
) -> tuple[Timing, running.Outcome, str]:
    """Output goes to files: a grandchild could hold a pipe open.

    The string describes a non-zero exit status, and is otherwise empty.
    """
    message = ""
    with tempfile.TemporaryFile(dir=directory) as errors:

        def check_output_size() -> None:
            """Runaway output must not fill the disk that the results are on."""
            if (
                sum(os.fstat(file.fileno()).st_size for file in (output, errors))
                > _MAX_OUTPUT_BYTES
            ):
                raise HarnessError(f"printed more than {_MAX_OUTPUT_BYTES >> 20} MB")

        try:
            outcome = running.run(wrapper + argv, output, errors, own_peak, check_output_size)
        except OSError as error:
            raise HarnessError(f"can't run '{argv[0]}': {error.strerror}") from None
        if outcome.code:
            message = _read_tail(errors, MAX_MESSAGE_LENGTH) or _read_tail(
                output, MAX_MESSAGE_LENGTH
            )
            message = f"{running.describe_exit(outcome.code)}: {argv[0]}\n{message}".rstrip()
    return build_timing(outcome.wall, outcome.cpu, outcome.queued), outcome, message


def _read_tail(file: IO[bytes], length: int) -> str:
    file.seek(max(0, os.fstat(file.fileno()).st_size - length))
    return file.read(length).decode(errors="replace").replace("\r\n", "\n").strip()


def _read_output(output: IO[bytes], is_self_timed: bool) -> Response:
    if is_self_timed:
        return {"output": _read_tail(output, _MAX_REPORT_BYTES)}
    output.seek(0)
    start = output.read(PREVIEW_LENGTH)
    state = hashlib.sha1(start)
    while block := output.read(1 << 20):
        state.update(block)
    return {"result_hash": format_hash(state), "preview": start.decode(errors="replace")}
