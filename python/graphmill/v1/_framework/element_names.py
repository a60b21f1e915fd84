"""Finds a graph's operations and tensors by their names."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.tensor import Tensor

if TYPE_CHECKING:
    from graphmill.v1._framework.graph import Graph


def require_name(name: Any) -> str:
    """Returns the name, if it is a string."""
    if not isinstance(name, str):
        raise TypeError(f"A name must be a string, but got {name!r}.")
    return name


def find_by_name(graph: Graph, name: str, allow_tensor: bool, allow_operation: bool) -> Tensor | Operation:
    """Returns what a name such as "dense/BiasAdd" or "dense/BiasAdd:0" stands for."""
    op_name, colon, index = name.partition(":")
    if colon and not allow_tensor:
        raise ValueError(f"'{name}' is the name of a tensor. The name of its operation is '{op_name}'.")
    if colon and not index.isdecimal():
        raise ValueError(f"'{name}' is not a tensor's name, which is an operation's and an index, as in 'x:0'.")
    if not colon and not allow_operation:
        raise ValueError(f"'{name}' is not a tensor's name, which ends in an index. Did you mean '{name}:0'?")
    node = graph._core.find_node(op_name)
    if node is None:
        raise KeyError(f"The graph has no operation named '{op_name}'.{_suggest(graph, op_name)}")
    op = graph._operation(node)
    if colon and int(index) >= len(op._outputs):
        raise KeyError(f"There is no tensor '{name}': '{op_name}' has {len(op._outputs)} outputs.")
    return op._outputs[int(index)] if colon else op


def _suggest(graph: Graph, missing: str) -> str:
    # Programs probe for names and catch the KeyError, so this must not search a large graph.
    most_searched = 1000
    names = [graph._core.name(node) for node in range(min(graph.version, most_searched))]
    wanted = missing.lower()
    holders = [name for name in names if wanted in name.lower()]
    similar = min(holders, key=lambda name: not name.lower().endswith(wanted), default=None)
    return "" if similar is None or not missing else f" Did you mean '{similar}'?"
