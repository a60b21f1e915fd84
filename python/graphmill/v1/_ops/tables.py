"""The op that initialises lookup tables. Programs without any run it too, so it does not load them."""

from __future__ import annotations

from graphmill.v1._exports import export
from graphmill.v1._framework.graph_collections import get_collection
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._framework.grouping import group
from graphmill.v1._framework.operation import Operation


@export("tables_initializer", "initialize_all_tables", "initializers.tables_initializer")
def tables_initializer(name: str = "init_all_tables") -> Operation:
    """Returns an op that fills every lookup table made so far."""
    operation: Operation = group(*get_collection(GraphKeys.TABLE_INITIALIZERS), name=name)
    return operation
