"""How deep a call's recursion goes."""

from __future__ import annotations

import sys
from typing import Any, Callable


def measure_max_depth(action: Callable[[], Any]) -> int:
    """In Python frames."""
    depth = max_depth = 0

    def on_event(frame: Any, event: str, _: Any) -> None:
        nonlocal depth, max_depth
        depth += (event == "call") - (event == "return")
        max_depth = max(max_depth, depth)

    previous_profiler = sys.getprofile()
    sys.setprofile(on_event)
    try:
        action()
    except RecursionError:  # the hook's own frame was one too many
        pass
    finally:
        sys.setprofile(previous_profiler)
    return max_depth
