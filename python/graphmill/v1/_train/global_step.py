"""The variable that counts a graph's training steps."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.graph import Graph, get_default_graph
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._framework.tensor import Tensor


@export("train.assert_global_step")
def assert_global_step(global_step_tensor: Any) -> None:
    """Raises TypeError unless this is an integer scalar: a variable or a tensor."""
    if not isinstance(global_step_tensor, (tf.Variable, Tensor)):
        raise TypeError(f"The global step must be a Variable or a Tensor, but is {global_step_tensor!r}.")
    dtype, shape = global_step_tensor.dtype.base_dtype, global_step_tensor.shape
    if not dtype.is_integer:
        raise TypeError(f"The global step must be an integer, but {global_step_tensor.name} is {dtype.name}.")
    if shape.is_fully_defined() and shape.ndims != 0:
        raise TypeError(f"The global step must be a scalar, but {global_step_tensor.name} has shape {shape}.")


@export("train.get_global_step")
def get_global_step(graph: Graph | None = None) -> Any:
    """Returns the one member of the GLOBAL_STEP collection, or else the tensor "global_step:0", or else None."""
    graph = graph or get_default_graph()
    candidates = graph.get_collection(GraphKeys.GLOBAL_STEP)
    if len(candidates) > 1:
        tf.logging.error("The global_step collection has %d members, so none of them is used.", len(candidates))
        return None
    try:
        step = candidates[0] if candidates else graph.get_tensor_by_name("global_step:0")
    except KeyError:
        return None
    assert_global_step(step)
    return step


@export("train.create_global_step")
def create_global_step(graph: Graph | None = None) -> Any:
    """Makes the global step, an int64 variable that starts at zero. Raises ValueError if there is one."""
    graph = graph or get_default_graph()
    if get_global_step(graph) is not None:
        raise ValueError('"global_step" already exists. Use get_or_create_global_step.')
    with graph.as_default(), graph.name_scope(None):
        return tf.get_variable(
            GraphKeys.GLOBAL_STEP,
            shape=[],
            dtype=dtypes.int64,
            initializer=tf.zeros_initializer(),
            trainable=False,
            collections=[GraphKeys.GLOBAL_VARIABLES, GraphKeys.GLOBAL_STEP],
        )


@export("train.get_or_create_global_step")
def get_or_create_global_step(graph: Graph | None = None) -> Any:
    """Returns the global step, after making it if there is none."""
    step = get_global_step(graph)
    return create_global_step(graph) if step is None else step


@export("train.global_step")
def global_step(sess: Any, global_step_tensor: Any) -> int:
    """Returns the value of the global step in a session."""
    return int(sess.run(global_step_tensor))
