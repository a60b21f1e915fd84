"""What the keys of a feed_dict stand for."""

from __future__ import annotations

import reprlib
from typing import Any

import numpy as np

from graphmill.v1._framework.composite import CompositeTensor
from graphmill.v1._framework.graph import Graph
from graphmill.v1._framework.tensor import Tensor


def flatten_feeds(graph: Graph, feed_dict: Any) -> dict[Any, Any]:
    """Returns a plain dict with one key for each tensor that is fed. Of two values for one tensor, the last counts."""
    if feed_dict is None or (isinstance(feed_dict, (list, tuple)) and not feed_dict):
        return {}
    if not hasattr(feed_dict, "items"):
        hint = " Write {x: value}, with a colon." if isinstance(feed_dict, set) else " Several fetches go in one list."
        raise TypeError(f"feed_dict must be a dict, but got {reprlib.repr(feed_dict)}.{hint}")
    pairs: list[tuple[Any, Any]] = []
    for key, value in feed_dict.items():
        _expand(key, value, pairs)
    return dict({_tensor_for(graph, key): (key, value) for key, value in pairs}.values())


def adopt_written_shapes(graph: Graph, feed_dict: Any) -> bool:
    """Gives fed tensors the shapes that a program wrote into their `__dict__`, and returns whether there were any.

    That is how programs assign `Tensor._shape` where TensorFlow forbids it.
    """
    fed = [_tensor_for(graph, key) for key in flatten_feeds(graph, feed_dict)]
    written = [tensor for tensor in fed if "_shape_val" in vars(tensor)]
    for tensor in written:
        tensor._shape = vars(tensor).pop("_shape_val")
    return bool(written)


def _expand(key: Any, value: Any, pairs: list[tuple[Any, Any]]) -> None:
    if isinstance(key, CompositeTensor):
        parts = key._components()
        value = value._components() if hasattr(value, "row_splits") else value  # A RaggedTensorValue is no tuple.
        if not isinstance(value, (list, tuple)) or len(value) < len(parts):
            from graphmill.v1._mistakes.feeding import explain_not_parts

            raise TypeError(explain_not_parts(key, value))
        pairs += zip(parts, value)
    elif isinstance(key, tuple):
        if not isinstance(value, (list, tuple, np.ndarray)) or len(value) != len(key):
            raise ValueError(f"The feed_dict key {key} needs {len(key)} values, but got {reprlib.repr(value)}.")
        for inner_key, inner_value in zip(key, value):
            _expand(inner_key, inner_value, pairs)
    else:
        pairs.append((key, value))


def _tensor_for(graph: Graph, key: Any) -> Tensor:
    try:
        tensor: Tensor = graph.as_graph_element(key, allow_operation=False)
    except (KeyError, TypeError, ValueError) as error:
        raise TypeError(f"Cannot interpret feed_dict key as Tensor: {error.args[0]}{_shadowing(key)}") from None
    return tensor


def _shadowing(key: Any) -> str:
    if not isinstance(key, (int, float, np.generic, type(None))):
        return ""
    return f" The key is {key!r}.\nFix: if a value has taken the name of the placeholder, give one of the two another."


def resolve_feeds(graph: Graph, keys: list[Any]) -> list[Tensor]:
    """Returns the tensor for each key of a flattened feed_dict."""
    tensors = [_tensor_for(graph, key) for key in keys]
    for tensor in tensors:
        if not graph.is_feedable(tensor):
            raise ValueError(
                f"{tensor!r} may not be fed, since its value was relied on while the graph was built. "
                f"Use tf.placeholder_with_default for a value that can be replaced.{tensor.op._origin()}"
            )
    return tensors
