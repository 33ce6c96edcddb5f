"""All that differs between Linux, other POSIX systems and Windows. Nothing else asks which.

A child uses `supervisor`, `alarms`, `forks`, `inside`, `running` and `callgrind`. Those, and
`posix` and `win32` beneath them, keep to the standard library and Python 3.8. The scheduler uses
`tree`, `machine`, `files` and `console`. A test's process uses `forked_supervisor`.
"""

import os
import sys

# The variable makes Linux go the way of macOS, which is how that way is tested.
LINUX = sys.platform == "linux" and os.getenv("LEANBENCH_SYSTEM") != "posix"

FORKS = LINUX  # for every row: on macOS, a fork may crash once a system framework is loaded
CPU_TICK_NANOS = 15_625_000 if sys.platform == "win32" else 0  # CPU time moves in such steps
