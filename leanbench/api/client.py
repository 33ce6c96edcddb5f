"""The part of a measurement that must run in the caller's process. Load it with `import_isolated`.

It starts a controller, and serves that controller's calls until one of them brings the outcome.
"""

import json
import marshal
import os
import subprocess
import sys
from collections.abc import Iterable
from contextlib import closing, suppress
from functools import partial
from typing import Any

from leanbench.api.callables import get_function_name, pickle_function, register_object
from leanbench.child.calling.event_loop import has_running_loop
from leanbench.child.loading import LIVE_OBJECTS
from leanbench.child.server.caller_fork import serve_in_caller_fork
from leanbench.child.server.in_process import InProcessServers
from leanbench.child.server.wakeups import find_wait_objects
from leanbench.system import inside
from leanbench.system.forked_supervisor import SupervisorForker

# Little in the controller is cyclic, and collecting during its imports would slow its start.
_BOOT = (
    "import gc, sys; gc.set_threshold(200_000); sys.path[:] = sys.argv[1:]; "
    "from leanbench.api.controller import main; main()"
)


def is_plain_data(value: object) -> bool:
    """Whether it survives JSON unchanged, and so can be kept in the rows."""
    with suppress(TypeError, ValueError):
        is_data = type(value) in (int, float, str, bool, list, dict)
        return is_data and json.loads(json.dumps(value)) == value
    return False


def list_patterns(examples: Iterable[object]) -> list[tuple[Any, ...]]:
    from leanbench.families.examples import families_of

    return [tuple(one) for example in examples for one in families_of(example, register_object)]


def run_controller(
    job: dict[str, Any], functions: dict[str, Any], path: list[str], environment: dict[str, str]
) -> tuple[str, Any]:
    """Gives ("result", a pickle) or ("error", a message). `path` is the controller's."""
    keys = {role: register_object(one) for role, one in functions.items() if callable(one)}
    codes = functions | {role: (get_function_name(functions[role]), keys[role]) for role in keys}
    # In a session of its own, so that Ctrl-C reaches only this process, which then hangs up.
    controller = subprocess.Popen(
        [sys.executable, *["-X", "utf8"] * sys.flags.utf8_mode, "-P", "-c", _BOOT, *path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=environment,
        start_new_session=True,
    )
    serve_in_fork = partial(serve_in_caller_fork, find_wait_objects() if job["fork"] else [])
    forker, servers = SupervisorForker(serve_in_fork, controller.pid), InProcessServers()
    procedures = {
        "fork_supervisor": forker.fork_supervisor,
        "poll_supervisor": forker.poll_supervisor,
        "start_server": servers.start_server,
        "serve_request": servers.serve_request,
        "stop_server": servers.stop_server,
        "pickle_function": _try_pickling,
    }
    try:
        caller = {
            "pid": os.getpid(),
            "path": list(sys.modules["sys"].path),
            "environment": dict(sys.modules["os"].environ),
            "can_fork": bool(job["fork"]) and forker.is_available,
            "has_concurrency": has_running_loop() or len(sys._current_frames()) > 1,
        }
        message = json.dumps({**job, "codes": codes, "caller": caller}, default=os.fspath)
        with closing(servers), inside.ignore_helper(controller.pid):
            return _serve_calls(controller, procedures, message)
    finally:
        with suppress(OSError), controller:  # closes its pipes, and waits for it
            pass
        forker.close()
        for key in keys.values():
            del LIVE_OBJECTS[key]


def _serve_calls(
    controller: subprocess.Popen[bytes], procedures: dict[str, Any], reply: Any
) -> tuple[str, Any]:
    assert controller.stdin and controller.stdout
    while True:
        try:
            marshal.dump(reply, controller.stdin)
            controller.stdin.flush()
            name, *arguments = marshal.load(controller.stdout)
        except EOFError, OSError:
            return "error", f"leanbench's controller exited with status {controller.wait()}"
        if name not in procedures:
            return name, arguments[0]
        reply = procedures[name](*arguments)


def _try_pickling(key: int) -> tuple[str, str]:
    """The pickle, or else why there is none."""
    try:
        return pickle_function(key), ""
    except Exception as error:
        return "", f"{type(error).__name__}: {error}"
