"""Detect rows in which the target did not do the work that its prep was written for."""

from collections.abc import Callable

from leanbench.child.protocol.messages import Response
from leanbench.fitting import forecast
from leanbench.results.row import Step
from leanbench.rule import MIN_RUNGS

_MIN_RECURSION_DEPTH = 200  # with fewer Python frames, compiled code overflowed the stack
_MAX_DEPTH_SURPRISE = 4  # the depth at the overflow, over the depth that was forecast


class BindingCheck:
    """A tuple of one length at every size is a list of arguments, not data of size n."""

    def __init__(self) -> None:
        self._lengths: dict[int, int] = {}  # by size

    def find_error(self, step: Step, response: Response) -> Response | None:
        if "error" in response:
            return None
        length = self._lengths[step.size] = response["ambiguous_tuple_length"]
        if not length or len(self._lengths) < MIN_RUNGS or len(set(self._lengths.values())) > 1:
            return None
        names = ", ".join(f"arg{index + 1}" for index in range(min(length, 9)))
        return {
            "failure": "load",
            "error": f"prep's tuple of length {length} could be one argument or several\n"
            f"The target accepts both. To unpack it, use 'lambda {names}: target({names})' "
            "as the target; to pass it whole, 'lambda value: target(value)' with a list.",
        }


class RecursionCheck:
    """The recursion limit may end a ladder only where the depth at smaller sizes leads up to it."""

    def __init__(self, request_depth: Callable[[Step], Response]) -> None:
        self._request_depth = request_depth
        self._passed_sizes: set[int] = set()

    def find_error(self, step: Step, response: Response) -> Response | None:
        if "error" not in response:
            self._passed_sizes.add(step.size)
        if response.get("depth", 0) < _MIN_RECURSION_DEPTH:
            return None
        sizes = sorted(size for size in self._passed_sizes if size < step.size)
        sizes = [size for size in sizes if 2 * size <= sizes[-1]][-1:] + sizes[-1:]
        responses = [self._request_depth(step._replace(size=size)) for size in sizes]
        if not sizes or any("error" in one for one in responses):
            return None
        depths = [(size, one["depth"]) for size, one in zip(sizes, responses, strict=True)]
        if _MAX_DEPTH_SURPRISE * forecast(depths, step.size) >= response["depth"]:
            return None
        size, depth = depths[-1]
        summary = f"runaway recursion: its depth was only {depth} frames at n={size}"
        return {"failure": "exception", "error": f"{summary}\n{response['error']}"}
