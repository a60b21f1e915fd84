"""Warns of a call that is made for its effect, in a graph where only its result could bring that about."""

from __future__ import annotations

import functools
import linecache
import opcode
import sys
from types import FrameType
from typing import Any, Callable, TypeVar, cast

from graphmill.v1._framework.graph import get_default_graph
from graphmill.v1._framework.tracebacks import is_own_file
from graphmill.v1._framework.traps import warn_once

_Function = TypeVar("_Function", bound=Callable[..., Any])

_FILLER = opcode.opmap.get("CACHE")
_DISCARD = opcode.opmap["POP_TOP"]

# What goes wrong and how to mend it. {call} is the program's code, and {owner} what stands before its first method.
UPDATE = (
    "This update never runs: the call only adds an op to the graph, and the op is thrown away.",
    "run it, or keep it to run later:\n    sess.run({call})",
)
PRINT = (
    "This never prints: the call only adds an op to the graph, and the op is thrown away.",
    "make something that is run wait for it:\n    with tf.control_dependencies([{call}]):"
    "\n        result = tf.identity(result)",
)
ARRAY = (
    "This write is lost: a TensorArray's methods return the changed array, and that is thrown away.",
    "go on with the array that it returns:\n    {owner} = {call}",
)


def _discards_result(frame: FrameType) -> bool:
    later_operations = frame.f_code.co_code[frame.f_lasti + 2 :: 2]
    return next(operation for operation in later_operations if operation != _FILLER) == _DISCARD


def _warn(frame: FrameType, method: str, result: Any, wording: tuple[str, str]) -> None:
    if get_default_graph().building_function:
        return  # A function, such as that of Dataset.map, runs all its ops that have an effect.
    graph = (result.flow if wording is ARRAY else result).graph
    file, line = frame.f_code.co_filename, frame.f_lineno
    code = linecache.getline(file, line).strip()
    # The engine reports an update in a loop or branch. In `ops.extend(map(tf.assign, ...))` the call is not the line's.
    if (wording is UPDATE and graph._state.context is not None) or f"{method}(" not in code:
        return
    call = code.partition("  #")[0]
    if not call.endswith(")") or call.count("(") != call.count(")"):
        call = f"{call.partition(f'{method}(')[0]}{method}(...)"
    cause, fix = wording
    fix = fix.format(call=call, owner=call.partition(f".{method}(")[0])
    warn_once(graph, "discarded result", f"{cause}\n  made at {file}:{line}: {code}\nFix: {fix}", file, line)


def needs_its_result(wording: tuple[str, str]) -> Callable[[_Function], _Function]:
    """Marks a function that does nothing as a statement of its own. It goes beneath `export` or `entry_point`."""

    def decorate(function: _Function) -> _Function:
        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            result = function(*args, **kwargs)
            caller = sys._getframe(1)
            caller = caller.f_back or caller
            # An op with a name of its own may be looked up later, even by another program.
            if not is_own_file(caller.f_code.co_filename) and not kwargs.get("name") and _discards_result(caller):
                _warn(caller, function.__name__.rstrip("_"), result, wording)
            return result

        return cast(_Function, call)

    return decorate
