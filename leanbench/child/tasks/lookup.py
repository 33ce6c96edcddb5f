"""Look names up, and call nothing."""

from __future__ import annotations

from ..loading.resolver import extend_import_path, load_function
from ..protocol.channel import SharedMemoryChannel
from ..protocol.errors import HarnessError, describe_error
from ..protocol.messages import Code, Handler, Request, Response, Setup


def create_handler(setup: Setup, channel: SharedMemoryChannel) -> Handler:
    def look_up_names(request: Request) -> Response:
        codes = list(map(Code._make, request["codes"]))
        extend_import_path(setup["path"], codes[:1])
        return {"lookups": list(map(_look_up_name, codes))}

    return look_up_names


def _look_up_name(code: Code) -> Response:
    try:
        load_function(code)
    except HarnessError as error:
        return describe_error(error)
    return {}
