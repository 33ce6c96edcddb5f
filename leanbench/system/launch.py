"""What starting a child takes on any system, and what the scheduler can do with one."""

import json
import mmap
import os
import signal
import sys
from typing import Any, NamedTuple, Protocol

PACKAGE_DIRECTORY = os.path.dirname(os.path.dirname(__file__))
CHANNEL_BYTES = 4 << 20
STDERR_TAIL_BYTES = 2000
CLEAN_UP_SECONDS = 5
# Of a fork of a test that has used one of the decoys in inherited.py.
GUARD_EXIT_CODES = [-getattr(signal, name) for name in ("SIGIO", "SIGBUS") if hasattr(signal, name)]

# Loads the package by path, with the current folder out of the standard library's way.
_BOOT = (
    "import sys; sys.path[:] = filter(None, sys.path); "
    "package = sys.modules['_leanbench'] = type(sys)('_leanbench'); "
    "package.__path__ = [sys.argv.pop(1)]; "
    "from _leanbench.system.supervisor import main; "
    "main(lambda *ends: __import__('_leanbench.child.server.fork_server', fromlist='*')"
    ".serve(*ends))"
)

# Threads make timings erratic, and rule out forking.
_LIBRARIES = ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM", "NUMEXPR_NUM")
_ONE_THREAD = {f"{library}_THREADS": "1" for library in _LIBRARIES}

# Free-threaded CPython allocates with mimalloc, which ignores `inside.keep_freed_memory` and reads
# its options only at start-up. The second variable tells a child that the first is not the user's.
_KEEP_FREED_MEMORY = {"MIMALLOC_PURGE_DELAY": "-1", "LEANBENCH_SET_PURGE_DELAY": "1"}


class ForkSource(Protocol):
    def fork_supervisor(self, options: dict[str, Any], fds: dict[str, int]) -> int: ...

    def poll_supervisor(self, pid: int) -> int | None: ...


class Launch(NamedTuple):
    """All that must be known before a child starts."""

    env: dict[str, str]  # beyond our own
    python: tuple[str, ...] = (sys.executable,)
    wrapper: tuple[str, ...] = ()  # such as a profiler, which keeps our output streams
    core: int | None = None
    grace_ms: int = 100
    scratch: str = ""
    forked_by: ForkSource | None = None  # the supervisor is then a fork of that process

    def options(self, **channels: Any) -> dict[str, Any]:
        return channels | {
            "core": self.core,
            "grace": self.grace_ms / 1000,
            "scratch": self.scratch,
        }

    def argv(self, **channels: Any) -> list[str]:
        # File names must mean the same to the child as they do here.
        flags = ["-X", "utf8"] if sys.flags.utf8_mode else []
        boot = ["-c", _BOOT, PACKAGE_DIRECTORY, json.dumps(self.options(**channels))]
        return [*self.wrapper, *self.python, *flags, *boot]

    def environment(self) -> dict[str, str]:
        env = dict(os.environ)
        env.pop("LEAN_BENCH_PROFILE_KERNEL", None)  # it makes a Lean child profile, not measure
        env |= self.env
        if "MIMALLOC_PURGE_DELAY" not in env:
            env |= _KEEP_FREED_MEMORY
        return env if "OMP_NUM_THREADS" in env else _ONE_THREAD | env  # the others defer to it


class Tree(Protocol):
    """A child with all that it starts, none of which outlives `end` or this process."""

    shared: mmap.mmap
    stderr_tail: bytes  # the end of its standard error
    alive: bool  # whether it can take another request
    idle_seconds: float  # for which `sample_usage` has seen it use next to no CPU

    def send(self, line: bytes) -> None: ...

    def wait_for_exit_code(self, seconds: float) -> int | None:
        """Wait a moment for the row to end; its exit code if it has."""

    def sample_usage(self, elapsed: float) -> float:
        """Take stock of its processes. Gives how much of the time wasn't a wait for the CPU."""

    def exceeds_memory(self, kb: float) -> bool: ...

    def end(self, idle: bool) -> None:
        """One that is idle is first left to run its own clean-up."""
