"""Small functions of tf.contrib.layers and tf.contrib.framework that make no variables."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.gradients import gradient_rule
from graphmill.v1._slim.arg_scopes import add_arg_scope
from graphmill.v1._slim.names import layers_export


@layers_export("layers")
@add_arg_scope
def scale_gradient(inputs: Any, gradient_multiplier: Any) -> Any:
    """Returns the inputs, and multiplies the gradient that flows back through them."""
    values = tf.convert_to_tensor(inputs)
    with gradient_rule(values.graph, "Identity", lambda _, upstream: tf.multiply(upstream, gradient_multiplier)):
        return tf.identity(values, name="scale_gradient")


@layers_export("embedding_ops")
def embedding_lookup_unique(params: Any, ids: Any, partition_strategy: str = "mod", name: str | None = None) -> Any:
    """Like tf.nn.embedding_lookup, but reads each distinct id once."""
    with tf.name_scope(name, "EmbeddingLookupUnique", [params, ids]):
        distinct, places = tf.unique(tf.reshape(ids, [-1]))
        rows = tf.nn.embedding_lookup(params, distinct, partition_strategy)
        return tf.gather(rows, tf.reshape(places, tf.shape(ids)))


@layers_export("embedding_ops")
def safe_embedding_lookup_sparse(
    embedding_weights: Any,
    sparse_ids: Any,
    sparse_weights: Any = None,
    combiner: str | None = None,
    default_id: int | None = None,
    name: str | None = None,
    partition_strategy: str = "div",
    max_norm: Any = None,
) -> Any:
    """Returns `tf.nn.safe_embedding_lookup_sparse`. The default combiner is the mean."""
    combiner = combiner or "mean"
    return tf.nn.safe_embedding_lookup_sparse(**locals())


@export("contrib.framework.reduce_sum_n")
def reduce_sum_n(tensors: Sequence[Any], name: str | None = None) -> Any:
    """Returns the sum of all elements of all the tensors."""
    if not tensors:
        raise ValueError("reduce_sum_n needs at least one tensor.")
    with tf.name_scope(name, "reduce_sum_n", tensors) as scope:
        return tf.add_n([tf.reduce_sum(tensor) for tensor in tensors], name=scope)
