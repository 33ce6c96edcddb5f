"""From a name in a suite to a function."""

from __future__ import annotations

from typing import Any

LIVE_OBJECTS: dict[int, Any] = {}  # functions and examples passed to the API in this process
