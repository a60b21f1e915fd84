"""The loss functions. Each weighs, reduces and collects its result as `compute_weighted_loss` does."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.arguments import pick_alias
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._losses.alignment import broadcast_weights, require_same_shape, squeeze_to_rank_of
from graphmill.v1._losses.weighting import Reduction, add_loss, compute_weighted_loss


def _require_given(labels: Any, predictions: Any) -> None:
    if labels is None or predictions is None:
        raise ValueError(
            f"A loss needs labels and predictions, but the {'labels' if labels is None else 'predictions'} are None."
        )


def as_matching_pair(labels: Any, predictions: Any, dtype: Any = tf.float32) -> tuple[Any, Any]:
    """Returns labels and predictions of one shape and of `dtype`, or with None of the predictions' dtype."""
    _require_given(labels, predictions)
    predictions = tf.convert_to_tensor(predictions) if dtype is None else tf.cast(predictions, dtype)
    labels = tf.cast(labels, predictions.dtype.base_dtype)
    require_same_shape(labels, predictions)
    return labels, predictions


@export("losses.absolute_difference")
def absolute_difference(
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Any:
    """Returns the loss `|predictions - labels|`."""
    with tf.name_scope(scope, "absolute_difference", [labels, predictions, weights]) as scope:
        labels, predictions = as_matching_pair(labels, predictions)
        return compute_weighted_loss(tf.abs(predictions - labels), weights, scope, loss_collection, reduction)


@export("losses.mean_squared_error")
def mean_squared_error(
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Any:
    """Returns the loss `(predictions - labels) ** 2`."""
    with tf.name_scope(scope, "mean_squared_error", [labels, predictions, weights]) as scope:
        labels, predictions = as_matching_pair(labels, predictions)
        losses = tf.squared_difference(predictions, labels)
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


@export("losses.cosine_distance")
def cosine_distance(
    labels: Any,
    predictions: Any,
    axis: int | None = None,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
    dim: int | None = None,
) -> Any:
    """Returns one minus the dot product along `axis`, of vectors that already have unit length."""
    axis = pick_alias("axis", axis, "dim", dim)
    if axis is None:
        raise ValueError("cosine_distance needs the `axis` along which the vectors lie.")
    with tf.name_scope(scope, "cosine_distance_loss", [labels, predictions, weights]) as scope:
        labels, predictions = as_matching_pair(labels, predictions)
        losses = 1 - tf.reduce_sum(predictions * labels, axis, keepdims=True)
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


@export("losses.hinge_loss")
def hinge_loss(
    labels: Any,
    logits: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Any:
    """Returns how far each logit falls short of 1 where its label is 1, and of -1 where it is 0."""
    with tf.name_scope(scope, "hinge_loss", [labels, logits, weights]) as scope:
        labels, logits = as_matching_pair(labels, logits)
        losses = tf.nn.relu(1 - (2 * labels - 1) * logits)
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


@export("losses.huber_loss")
def huber_loss(
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    delta: float = 1.0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Any:
    """Returns half the squared error up to an error of `delta`, and continues in a straight line beyond."""
    with tf.name_scope(scope, "huber_loss", [labels, predictions, weights]) as scope:
        labels, predictions = as_matching_pair(labels, predictions)
        error = tf.abs(predictions - labels)
        within = tf.minimum(error, delta)
        losses = 0.5 * tf.square(within) + delta * (error - within)
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


@export("losses.log_loss")
def log_loss(
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    epsilon: float = 1e-07,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Any:
    """Returns the cross-entropy of predicted probabilities. `epsilon` keeps the logarithms finite."""
    with tf.name_scope(scope, "log_loss", [labels, predictions, weights]) as scope:
        labels, predictions = as_matching_pair(labels, predictions)
        losses = -labels * tf.log(predictions + epsilon) - (1 - labels) * tf.log(1 - predictions + epsilon)
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


@export("losses.mean_pairwise_squared_error")
def mean_pairwise_squared_error(
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
) -> Any:
    """Returns the mean squared difference between the errors of each pair of elements, summed over the batch."""
    with tf.name_scope(scope, "mean_pairwise_squared_error", [labels, predictions, weights]):
        labels, predictions = as_matching_pair(labels, predictions)
        weights = tf.cast(weights, tf.float32)
        errors = predictions - labels
        axes = tf.range(1, tf.rank(errors))
        present = tf.cast(tf.not_equal(broadcast_weights(weights, errors), 0.0), tf.float32)
        count = tf.reduce_sum(present, axes, keepdims=True)
        others = tf.maximum(count - 1, 0)
        squares = tf.div_no_nan(tf.reduce_sum(tf.square(errors), axes, keepdims=True), others)
        products = tf.div_no_nan(tf.square(tf.reduce_sum(errors, axes, keepdims=True)), count * others)
        loss = tf.reduce_sum(2 * (squares - products) * weights, name="value")
    add_loss(loss, loss_collection)
    return loss


@export("losses.sigmoid_cross_entropy")
def sigmoid_cross_entropy(
    multi_class_labels: Any,
    logits: Any,
    weights: Any = 1.0,
    label_smoothing: float = 0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Any:
    """Returns the cross-entropy of independent yes-or-no labels, which `label_smoothing` moves towards one half."""
    with tf.name_scope(scope, "sigmoid_cross_entropy_loss", [multi_class_labels, logits, weights]) as scope:
        labels, logits = as_matching_pair(multi_class_labels, logits, dtype=None)
        if label_smoothing > 0:
            labels = labels * (1 - label_smoothing) + label_smoothing / 2
        losses = tf.nn.sigmoid_cross_entropy_with_logits(labels=labels, logits=logits, name="xentropy")
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


def smoothed_softmax_losses(onehot_labels: Any, logits: Any, label_smoothing: float) -> Any:
    """Returns each example's cross-entropy. No gradient reaches the labels."""
    labels, logits = as_matching_pair(onehot_labels, logits, dtype=None)
    if label_smoothing > 0:
        labels = labels * (1 - label_smoothing) + label_smoothing / tf.cast(tf.shape(labels)[-1], labels.dtype)
    return tf.nn.softmax_cross_entropy_with_logits_v2(tf.stop_gradient(labels), logits, name="xentropy")


@export("losses.softmax_cross_entropy")
def softmax_cross_entropy(
    onehot_labels: Any,
    logits: Any,
    weights: Any = 1.0,
    label_smoothing: float = 0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Any:
    """Returns the cross-entropy of one-hot labels, which `label_smoothing` moves towards the uniform distribution."""
    with tf.name_scope(scope, "softmax_cross_entropy_loss", [onehot_labels, logits, weights]) as scope:
        losses = smoothed_softmax_losses(onehot_labels, logits, label_smoothing)
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


@export("losses.sparse_softmax_cross_entropy")
def sparse_softmax_cross_entropy(
    labels: Any,
    logits: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Any:
    """Returns the cross-entropy of labels that are class numbers. They may have a last axis of size 1."""
    _require_given(labels, logits)
    with tf.name_scope(scope, "sparse_softmax_cross_entropy_loss", [labels, logits, weights]) as scope:
        logits = tf.convert_to_tensor(logits)
        labels = squeeze_to_rank_of(tf.convert_to_tensor(labels), logits, extra_axes=-1)
        weights = squeeze_to_rank_of(tf.convert_to_tensor(weights), labels)
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits, name="xentropy")
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)
