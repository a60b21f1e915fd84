"""Completes the errors that the API's functions raise with the program's line and the tensors that it passed."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable
from typing import Any

from graphmill.v1._framework.graph import get_default_graph
from graphmill.v1._framework.tensor import TensorOperators
from graphmill.v1._mistakes.gradients import explain_none
from graphmill.v1._mistakes.names import tensor_of
from graphmill.v1._mistakes.wording import FIX, HERE, MOST_LINES, here, tensor_lines

_MOST_TENSORS = 3
_MOST_CHARACTERS = 1000


def locate(error: Exception, arguments: Iterable[Any]) -> None:
    """Rewrites the message of an error, unless it tells the program's line already."""
    message = error.args[0]
    if HERE in message or "\n  created at " in message:
        return
    cause, mark, advice = message.partition(FIX)
    if "None values not supported" in cause and (reason := explain_none(get_default_graph())):
        rest = here() + reason
    else:
        rest = "".join(map(tensor_lines, _tensors_among(arguments))) + here() + mark + advice
    if (cause + rest).count("\n") >= MOST_LINES:  # It quotes a large array.
        cause = textwrap.shorten(cause, _MOST_CHARACTERS)
    error.args = (cause + rest,)


def _tensors_among(arguments: Iterable[Any]) -> list[Any]:
    found = {}
    for argument in arguments:
        for value in argument[:_MOST_TENSORS] if isinstance(argument, (list, tuple)) else [argument]:
            # A variable whose constructor has failed has no node.
            if isinstance(value, TensorOperators) and hasattr(tensor_of(value), "_key"):
                found[id(value)] = value
    return list(found.values())[:_MOST_TENSORS]
