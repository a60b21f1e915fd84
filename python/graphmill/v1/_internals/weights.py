"""How losses and metrics that a program writes for itself line up their arguments."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._losses import alignment


def broadcast_weights(weights: Any, values: Any) -> Any:
    """Returns a weight for each value. `weights` is a scalar, or has the values' rank and their sizes or 1."""
    values = tf.convert_to_tensor(values, name="values")
    return alignment.broadcast_weights(tf.convert_to_tensor(weights, values.dtype.base_dtype, "weights"), values)


def assert_broadcastable(weights: Any, values: Any) -> Any:
    """Returns an operation that fails unless `broadcast_weights` would take these."""
    return alignment.broadcast_weights(tf.convert_to_tensor(weights), tf.convert_to_tensor(values)).op


def remove_squeezable_dimensions(
    labels: Any, predictions: Any, expected_rank_diff: int = 0, name: str | None = None
) -> tuple[Any, Any]:
    """Drops a last axis of size 1 from whichever has one too many. Predictions have `expected_rank_diff` more."""
    with tf.name_scope(name, "remove_squeezable_dimensions", [labels, predictions]):
        labels, predictions = tf.convert_to_tensor(labels), tf.convert_to_tensor(predictions)
        return (
            alignment.squeeze_to_rank_of(labels, predictions, -expected_rank_diff),
            alignment.squeeze_to_rank_of(predictions, labels, expected_rank_diff),
        )


def align_for_metric(predictions: Any, labels: Any, weights: Any) -> tuple[Any, Any, Any]:
    """Gives the labels and weights, either of which may be None, the rank of the predictions."""
    predictions = tf.convert_to_tensor(predictions)
    if labels is not None:
        labels, predictions = remove_squeezable_dimensions(labels, predictions)
        alignment.require_same_shape(labels, predictions)
    if weights is not None:
        weights = tf.convert_to_tensor(weights)
        if weights.shape.ndims != 0:
            weights = alignment.expand_to_rank_of(alignment.squeeze_to_rank_of(weights, predictions), predictions)
    return predictions, labels, weights
