"""Compares protocol buffers and graphs."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from graphmill import v1 as tf

_SHARD_FOLDER = re.compile(rb"_temp_[0-9a-z]{32}/part")


def _comparable_value(field: Any, value: Any) -> Any:
    if hasattr(value, "ListFields"):
        return comparable(value)
    if isinstance(value, float):
        return repr(round(value, 6 if field.type == field.TYPE_FLOAT else 7) + 0.0)  # As text, NaN equals NaN.
    if isinstance(value, (int, str, bytes)):
        return value
    if isinstance(value, Mapping):
        return {key: _comparable_value(field.message_type.fields_by_name["value"], value[key]) for key in value}
    return [_comparable_value(field, item) for item in value]


def comparable(message: Any) -> dict[str, Any]:
    """Returns a message as plain values, with its floats rounded."""
    return {field.name: _comparable_value(field, value) for field, value in message.ListFields()}


def _node_parts(node: Any, checkpoint_v2: bool) -> dict[str, Any]:
    parts = {
        "op": node.op,
        "device": node.device,
        "inputs": [name.removesuffix(":0") for name in node.input if not name.startswith("^")],
        "control inputs": sorted({name for name in node.input if name.startswith("^")}),
    }
    for name, attr in node.attr.items():
        value = attr
        if attr.HasField("tensor"):
            array = tf.make_ndarray(attr.tensor)
            if array.dtype != object:
                value = (array.dtype, array.shape, array.tobytes())
            else:
                value = (array.shape, [_SHARD_FOLDER.sub(b"", text) if checkpoint_v2 else text for text in array.flat])
        if not name.startswith("_"):
            parts[f"attribute '{name}'"] = value
    return parts


def assert_equal_graph_def(actual: Any, expected: Any, checkpoint_v2: bool = False) -> None:
    """Asserts that two GraphDefs have the same nodes, in any order. `checkpoint_v2` ignores a Saver's random names."""
    for graph_def in (actual, expected):
        if not isinstance(graph_def, tf.GraphDef):
            raise TypeError(f"assert_equal_graph_def takes two GraphDefs, but got a {type(graph_def).__name__}.")
    found, wanted = (
        {node.name: _node_parts(node, checkpoint_v2) for node in graph_def.node} for graph_def in (actual, expected)
    )
    if found.keys() != wanted.keys():
        missing, surplus = sorted(wanted.keys() - found.keys()), sorted(found.keys() - wanted.keys())
        raise AssertionError(f"The graph lacks the nodes {missing}, and has the unexpected nodes {surplus}.")
    for name, parts in wanted.items():
        for part in {**parts, **found[name]}:
            if found[name].get(part) != parts.get(part):
                raise AssertionError(f"Node '{name}' has {part} {found[name].get(part)!r}, not {parts.get(part)!r}.")


def get_node_def_from_graph(node_name: str, graph_def: Any) -> Any:
    """Returns the NodeDef of that name, or None."""
    return next((node for node in graph_def.node if node.name == node_name), None)


def assert_ops_in_graph(expected_ops: Mapping[str, str], graph: Any) -> dict[str, Any]:
    """Returns the NodeDefs of these names. Raises ValueError unless each is there, with the op type that is given."""
    nodes = {node.name: node for node in graph.as_graph_def().node if node.name in expected_ops}
    found = {name: node.op for name, node in nodes.items()}
    if found != dict(expected_ops):
        raise ValueError(f"Expected the operations {dict(expected_ops)}, but the graph has {found}.")
    return nodes
