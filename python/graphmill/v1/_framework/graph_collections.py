"""The default graph's collections."""

from __future__ import annotations

from typing import Any

from graphmill.v1._exports import export
from graphmill.v1._framework.graph import get_default_graph


@export("add_to_collection")
def add_to_collection(name: Any, value: Any) -> None:
    """Appends a value to a collection of the default graph."""
    get_default_graph().add_to_collection(name, value)


@export("add_to_collections")
def add_to_collections(names: Any, value: Any) -> None:
    """Appends a value once to each of these collections of the default graph."""
    get_default_graph().add_to_collections(names, value)


@export("get_collection")
def get_collection(key: Any, scope: str | None = None) -> list[Any]:
    """Returns a copy of a collection, or of those of its items whose names start with a match for `scope`."""
    return get_default_graph().get_collection(key, scope)


@export("get_collection_ref")
def get_collection_ref(key: Any) -> list[Any]:
    """Returns a collection itself, so that changes to the list change it."""
    return get_default_graph().get_collection_ref(key)
