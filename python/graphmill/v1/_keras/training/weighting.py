"""Lines up targets, predictions and sample weights that differ in their last axes."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf


def weighted(values: Any, weights: Any) -> tuple[Any, Any]:
    """Returns the values times weights that belong to their leading axes, and the weight of each."""
    values = tf.convert_to_tensor(values)
    weights = tf.cast(weights, values.dtype.base_dtype)
    if values.shape.ndims is not None and weights.shape.ndims:
        if weights.shape.ndims == values.shape.ndims + 1 > 1 and weights.shape[-1].value == 1:
            weights = weights[..., 0]
        for _ in range(values.shape.ndims - weights.shape.ndims):
            weights = weights[..., None]
    return values * weights, tf.ones_like(values) * weights


def as_pair(y_true: Any, y_pred: Any) -> tuple[Any, Any]:
    """Returns both as tensors of the predictions' dtype."""
    y_pred = tf.convert_to_tensor(y_pred)
    return tf.cast(y_true, y_pred.dtype.base_dtype), y_pred


def with_equal_ranks(y_true: Any, y_pred: Any) -> tuple[Any, Any]:
    """Drops a last axis of size 1 that only one of the two has."""
    y_true, y_pred = tf.convert_to_tensor(y_true), tf.convert_to_tensor(y_pred)

    def trimmed(x: Any, other: Any) -> Any:
        is_longer = other.shape.ndims is not None and x.shape.ndims == other.shape.ndims + 1
        return x[..., 0] if is_longer and x.shape[-1].value == 1 else x

    return trimmed(y_true, y_pred), trimmed(y_pred, y_true)
