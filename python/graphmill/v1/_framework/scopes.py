"""The `with` blocks that shape new operations in the default graph."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Any

from graphmill.v1._exports import export
from graphmill.v1._framework.defaults import stacks, withdraw
from graphmill.v1._framework.graph import Graph, get_default_graph, graph_of


@export("name_scope")
class name_scope:
    """Prefixes the names of new operations with `name`, or else `default_name`, made unique.

    A name that ends in "/" re-enters that scope. If `values` holds tensors, their graph becomes the default.
    """

    def __init__(self, name: str | None, default_name: str | None = None, values: Iterable[Any] | None = None) -> None:
        if default_name is not None and not isinstance(default_name, str):
            raise TypeError(f"default_name must be a string, but got {default_name!r}. Did you mean `values=`?")
        self._name = default_name if name is None else name
        self._values = values
        self._entries: list[tuple[Graph, str, bool]] = []

    @property
    def name(self) -> str | None:
        """The name that was asked for."""
        return self._name

    def __enter__(self) -> str:
        if self._name is None and self._values is not None:
            raise ValueError("name_scope needs a name or a default_name.")
        default = get_default_graph()
        graph = default if self._values is None else graph_of(self._values)
        state = graph._state
        prefix = state.prefix_for(graph._core, self._name)
        self._entries.append((graph, state.name_prefix, graph is not default))
        if graph is not default:
            stacks.graphs.append(graph)
        state.name_prefix = prefix
        return prefix

    def __exit__(self, *exception: object) -> None:
        graph, outer_prefix, made_default = self._entries.pop()
        graph._state.name_prefix = outer_prefix
        if made_default:
            withdraw(stacks.graphs, graph)


@export("op_scope")
def op_scope(values: Iterable[Any] | None, name: str | None, default_name: str | None = None) -> name_scope:
    """Returns a name_scope. This is its older form."""
    return name_scope(name, default_name, values)


@export("control_dependencies")
def control_dependencies(control_inputs: Iterable[Any] | None) -> AbstractContextManager[None]:
    """Makes new operations run after these. None lifts all such blocks."""
    return get_default_graph().control_dependencies(control_inputs)


@export("device")
def device(device_name_or_function: Any) -> AbstractContextManager[None]:
    """Records a device for new operations: a name, or a function of the operation. None lifts all such blocks."""
    return get_default_graph().device(device_name_or_function)


@export("colocate_with")
def colocate_with(op: Any, ignore_existing: bool = False) -> AbstractContextManager[None]:
    """Gives new operations the device of `op`."""
    return graph_of([op]).colocate_with(op, ignore_existing)


@export("container")
def container(container_name: str) -> AbstractContextManager[str]:
    """Records a container for new variables and other stateful operations."""
    return get_default_graph().container(container_name)


@export("init_scope")
@contextlib.contextmanager
def init_scope() -> Iterator[None]:
    """Builds outside any function, branch, loop and control dependencies, as a variable's initialiser must."""
    with get_default_graph()._outside_functions(), get_default_graph().control_dependencies(None):
        yield
