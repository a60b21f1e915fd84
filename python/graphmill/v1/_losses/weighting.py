"""Weighs and reduces losses, and keeps them in the graph's collections."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._losses.alignment import broadcast_weights


@export("losses.Reduction")
class Reduction:
    """What a weighted sum of losses is divided by. NONE keeps the weighted losses apart."""

    NONE = "none"
    SUM = "weighted_sum"
    MEAN = "weighted_mean"
    SUM_OVER_BATCH_SIZE = "weighted_sum_over_batch_size"
    SUM_BY_NONZERO_WEIGHTS = "weighted_sum_by_nonzero_weights"
    SUM_OVER_NONZERO_WEIGHTS = SUM_BY_NONZERO_WEIGHTS

    @classmethod
    def all(cls) -> tuple[str, ...]:
        """Returns the value of each constant."""
        return (
            cls.NONE,
            cls.SUM,
            cls.MEAN,
            cls.SUM_OVER_BATCH_SIZE,
            cls.SUM_OVER_NONZERO_WEIGHTS,
            cls.SUM_BY_NONZERO_WEIGHTS,
        )

    @classmethod
    def validate(cls, key: str) -> None:
        """Raises ValueError unless `key` is one of the constants."""
        if key not in cls.all():
            raise ValueError(f"reduction must be one of {sorted(set(cls.all()))}, not {key!r}.")


@export("losses.add_loss")
def add_loss(loss: Any, loss_collection: str | None = GraphKeys.LOSSES) -> None:
    """Adds a loss to those that `get_total_loss` sums."""
    if loss_collection:
        tf.add_to_collection(loss_collection, loss)


@export("losses.get_losses")
def get_losses(scope: str | None = None, loss_collection: str = GraphKeys.LOSSES) -> Any:
    """Returns the losses in the collection whose names start with `scope`."""
    return tf.get_collection(loss_collection, scope)


@export("losses.get_regularization_losses")
def get_regularization_losses(scope: str | None = None) -> Any:
    """Returns the regularizers' losses whose names start with `scope`."""
    return tf.get_collection(GraphKeys.REGULARIZATION_LOSSES, scope)


@export("losses.get_regularization_loss")
def get_regularization_loss(scope: str | None = None, name: str = "total_regularization_loss") -> Any:
    """Returns the sum of the regularizers' losses, which is 0 if there are none."""
    losses = get_regularization_losses(scope)
    return tf.add_n(losses, name=name) if losses else tf.constant(0.0)


@export("losses.get_total_loss")
def get_total_loss(add_regularization_losses: bool = True, name: str = "total_loss", scope: str | None = None) -> Any:
    """Returns the sum of the LOSSES collection and, unless told not to, of the regularizers' losses."""
    losses = get_losses(scope) + (get_regularization_losses(scope) if add_regularization_losses else [])
    if not losses:
        raise ValueError("There are no losses to sum. Make them with tf.losses, or pass yours to tf.losses.add_loss.")
    return tf.add_n(losses, name=name)


def _divisor(losses: Any, weights: Any, reduction: str) -> Any:
    size = tf.cast(tf.size(losses), tf.float32)
    if reduction == Reduction.SUM_OVER_BATCH_SIZE:
        return size
    shares = weights if reduction == Reduction.MEAN else tf.cast(tf.not_equal(weights, 0.0), tf.float32)
    return shares * size if weights.shape.ndims == 0 else tf.reduce_sum(shares)


@export("losses.compute_weighted_loss")
def compute_weighted_loss(
    losses: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Any:
    """Multiplies losses by `weights`, reduces them, and adds the result to `loss_collection`.

    The arithmetic is in float32. A division by zero gives 0.
    """
    Reduction.validate(reduction)
    with tf.name_scope(scope, "weighted_loss", [losses, weights]):
        losses = tf.convert_to_tensor(losses)
        dtype = losses.dtype.base_dtype
        losses, weights = tf.cast(losses, tf.float32), tf.cast(weights, tf.float32)
        if weights.shape.ndims != 0:
            weights = broadcast_weights(weights, losses)
        loss = tf.multiply(losses, weights)
        if reduction != Reduction.NONE:
            loss = tf.reduce_sum(loss)
        if reduction not in (Reduction.NONE, Reduction.SUM):
            loss = tf.div_no_nan(loss, _divisor(losses, weights, reduction), name="value")
        loss = tf.cast(loss, dtype)
    add_loss(loss, loss_collection)
    return loss
