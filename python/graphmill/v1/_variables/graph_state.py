"""Keeps what this package knows about a graph with that graph, so that both are freed together."""

from __future__ import annotations

from typing import Callable, TypeVar

from graphmill.v1._framework.graph import Graph

_State = TypeVar("_State")


def graph_state(graph: Graph, key: str, make: Callable[[], _State]) -> _State:
    """Returns the graph's one object under `key`, which `make` creates at the first call."""
    # Only collections with string keys are listed and saved.
    holder = graph.get_collection_ref((key,))
    if not holder:
        holder.append(make())
    state: _State = holder[0]
    return state
