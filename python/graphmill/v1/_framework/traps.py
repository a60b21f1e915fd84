"""Issues the warnings for what src/traps finds, once for each place."""

from __future__ import annotations

import sys
import warnings
from typing import Any

from graphmill._warnings import issue
from graphmill.v1._framework.graph import Graph
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.tracebacks import users_frame

# For each kind and place, the list of filters that was in force when it warned. Another graph stays silent under the
# same list, but `warnings.catch_warnings` brings a new one, so each of a program's tests hears of its own mistakes.
_warned_under: dict[tuple[str, str, int], object] = {}


def warn_once(graph: Graph, kind: str, message: str, file: str = "", line: int = 0) -> None:
    """Issues a TrapWarning at a line, by default the innermost of the user's program."""
    if not file:
        frame = users_frame()
        file, line = frame.f_code.co_filename, frame.f_lineno
    place = kind, file, line
    if place in graph._warned_places or _warned_under.get(place) is warnings.filters:
        return
    issue(message, file, line, _module_name(file))
    graph._warned_places.add(place)
    _warned_under[place] = warnings.filters


def _module_name(file: str) -> str:
    """Returns what a filter's `module` is matched against. Asking a lazy module for an attribute could load it."""
    for name, module in list(sys.modules.items()):
        if type(module) is type(sys) and vars(module).get("__file__") == file:
            return name
    return "__main__"


def update_ops(graph: Graph) -> list[Operation]:
    """Returns the operations in UPDATE_OPS, which may hold tensors and variables too."""
    items: list[Any] = [getattr(item, "op", item) for item in graph.get_collection(GraphKeys.UPDATE_OPS)]
    return [item for item in items if isinstance(item, Operation) and item.graph is graph]
