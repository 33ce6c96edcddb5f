"""Tell the user's modules from libraries, and keep a user's token.py out of the harness's way."""

from __future__ import annotations

import os
import sys
from contextlib import contextmanager, suppress
from typing import Iterator

HARNESS_DIRECTORY = os.path.dirname(__file__)
STANDARD_DIRECTORY = os.path.dirname(os.__file__)


def is_third_party(file: str) -> bool:
    return "site-packages" in file or "dist-packages" in file


def is_installed(file: str) -> bool:
    return file.startswith((STANDARD_DIRECTORY + os.sep, "<frozen")) or is_third_party(file)


@contextmanager
def prefer_standard_library() -> Iterator[None]:
    """Within, a standard name imports the standard module. On exit, `sys.modules` is restored."""
    standard_names = set()
    with suppress(OSError):  # the target may have exhausted the file descriptors
        standard_names = {os.path.splitext(name)[0] for name in os.listdir(STANDARD_DIRECTORY)}
    loaded = set(sys.modules)
    shadows = {name: sys.modules.pop(name) for name in standard_names & loaded if _is_shadow(name)}
    sys.path.insert(0, STANDARD_DIRECTORY)
    try:
        yield
    finally:
        sys.path.remove(STANDARD_DIRECTORY)
        for name in set(sys.modules) - loaded:
            del sys.modules[name]
        sys.modules.update(shadows)


def _is_shadow(name: str) -> bool:
    file = getattr(sys.modules[name], "__file__", None)
    return isinstance(file, str) and not file.startswith(STANDARD_DIRECTORY)
