"""Send a job to a controller from code that a test's patches can reach, and so uses no module."""

from _pickle import loads
from collections.abc import Callable
from typing import Any

from leanbench.api.isolation import import_isolated
from leanbench.errors import LeanbenchError
from leanbench.startup_state import ENVIRONMENT, IMPORT_PATH

FunctionOrName = Callable[..., object] | str  # a name is as a suite writes it


def load_client() -> Any:
    return import_isolated("leanbench.api.client")


def run_job(job: dict[str, Any], settings: dict[str, Any], **functions: object) -> Any:
    for role, function in functions.items():
        is_optional = function is None and role != "target"
        if not (is_optional or callable(function) or isinstance(function, str)):
            raise LeanbenchError(f"{role} must be a function, not {function!r}")
    job["settings"] = {
        name: list(map(str, value)) if isinstance(value, list | tuple | range) else str(value)
        for name, value in settings.items()
    }
    given = {role: function for role, function in functions.items() if function is not None}
    outcome, value = load_client().run_controller(job, given, IMPORT_PATH, ENVIRONMENT)
    if outcome == "error":
        raise LeanbenchError(value)
    return loads(value)
