"""How losses and metrics line up labels, predictions and weights whose shapes differ slightly."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf


def _rank(x: Any) -> Any:
    return tf.rank(x) if x.shape.ndims is None else x.shape.ndims


def squeeze_to_rank_of(x: Any, other: Any, extra_axes: int = 0) -> Any:
    """Drops the last axis of `x` if it has size 1 and is one more than `other`'s axes and `extra_axes` together."""
    if x.shape.ndims == 0 or not x.shape[-1].is_compatible_with(1):
        return x
    surplus = _rank(x) - _rank(other) - extra_axes
    if isinstance(surplus, int):
        return tf.squeeze(x, [-1]) if surplus == 1 else x
    return tf.reshape(x, tf.shape(x)[: _rank(x) - tf.cast(tf.equal(surplus, 1), tf.int32)])


def expand_to_rank_of(x: Any, other: Any) -> Any:
    """Gives `x` a last axis of size 1 if it has one axis fewer than `other`."""
    shortfall = _rank(other) - _rank(x)
    if isinstance(shortfall, int):
        return tf.expand_dims(x, -1) if shortfall == 1 else x
    new_axis = tf.ones([tf.cast(tf.equal(shortfall, 1), tf.int32)], tf.int32)
    return tf.reshape(x, tf.concat([tf.shape(x), new_axis], 0))


def require_same_shape(labels: Any, predictions: Any) -> None:
    """Raises ValueError if the static shapes conflict, since broadcasting would hide the mistake."""
    if not labels.shape.is_compatible_with(predictions.shape):
        raise ValueError(
            f"Labels and predictions must have the same shape, but the labels '{labels.name}' have {labels.shape} and "
            f"the predictions '{predictions.name}' have {predictions.shape}."
        )


def broadcast_weights(weights: Any, values: Any) -> Any:
    """Returns a weight for each value. `weights` is a scalar, or has the values' rank and their sizes or 1."""
    rule = "weights can not be broadcast to values: they must be a scalar, or have the same rank and equal sizes or 1."
    if weights.shape.ndims is None or (weights.shape.ndims > 0 and values.shape.ndims is None):
        fits = tf.logical_or(tf.equal(tf.rank(weights), 0), tf.equal(tf.rank(weights), tf.rank(values)))
        with tf.control_dependencies([tf.Assert(fits, [rule, tf.shape(weights), tf.shape(values)])]):
            weights = tf.identity(weights)
    elif weights.shape.ndims > 0:
        pairs = zip(weights.shape, values.shape)
        sizes_fit = all(own.is_compatible_with(1) or own.is_compatible_with(size) for own, size in pairs)
        if weights.shape.ndims != values.shape.ndims or not sizes_fit:
            raise ValueError(f"{rule} The weights have shape {weights.shape} and the values {values.shape}.")
    return tf.broadcast_to(weights, tf.shape(values))
