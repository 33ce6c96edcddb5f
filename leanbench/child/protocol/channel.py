"""Shared memory in which a child publishes its phase, and leaves its response.

Unlike a pipe, it wakes no process next to a timed call, and a target can't close it.
"""

from __future__ import annotations

import json
import mmap
import struct

from .messages import Response

PREP, CALL = 0, 1  # the phases, each with its own cap
# Flags, by their offset: the row's process has sent its own notice; a teardown is pending; the
# scheduler asks for the call to be interrupted.
NOTIFIED, TEARDOWN_PENDING, INTERRUPT_REQUESTED = range(32, 35)

_STATE = struct.Struct("qqq")  # step counter, phase, current size
_LENGTH = struct.Struct("q")
_BODY_OFFSET = INTERRUPT_REQUESTED + 1


class SharedMemoryChannel:
    def __init__(self, memory: mmap.mmap) -> None:
        self._memory = memory

    def read_state(self) -> tuple[int, int, int]:
        return _STATE.unpack_from(self._memory)

    def begin_step(self, phase: int, size: int) -> None:
        """Each step gets the whole of its phase's cap."""
        _STATE.pack_into(self._memory, 0, self.read_state()[0] + 1, phase, size)

    def switch_phase(self, phase: int) -> int:
        """Count the current step's time against another cap. Returns the previous phase."""
        step, previous_phase, size = self.read_state()
        _STATE.pack_into(self._memory, 0, step, phase, size)
        return previous_phase

    def get_flag(self, flag: int) -> bool:
        return bool(self._memory[flag])

    def set_flag(self, flag: int, value: bool) -> None:
        self._memory[flag] = value

    def write_response(self, response: Response) -> None:
        body = json.dumps(response).encode()
        self._memory[_BODY_OFFSET : _BODY_OFFSET + len(body)] = body
        _LENGTH.pack_into(self._memory, _STATE.size, len(body))

    def take_response(self) -> Response:
        (length,) = _LENGTH.unpack_from(self._memory, _STATE.size)
        _LENGTH.pack_into(self._memory, _STATE.size, 0)
        return json.loads(self._memory[_BODY_OFFSET : _BODY_OFFSET + length]) if length else {}
