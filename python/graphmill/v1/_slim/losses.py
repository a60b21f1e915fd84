"""tf.contrib.losses, which slim offers too. They take predictions first, and weights that match the leading axes."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export, export_value
from graphmill.v1._losses import functions, weighting
from graphmill.v1._losses.weighting import Reduction
from graphmill.v1._slim.arg_scopes import add_arg_scope

export_value(add_arg_scope(weighting.add_loss), "contrib.losses.add_loss")
for _function in (weighting.get_losses, weighting.get_regularization_losses, weighting.get_total_loss):
    export_value(_function, f"contrib.losses.{_function.__name__}")

_UNREDUCED: dict[str, Any] = {"loss_collection": None, "reduction": Reduction.NONE}


@export("contrib.losses.compute_weighted_loss")
def compute_weighted_loss(losses: Any, weights: Any = 1.0, scope: str | None = None) -> Any:
    """Returns the weighted sum of the losses over the number with a nonzero weight, and adds it to LOSSES."""
    losses, weights = tf.convert_to_tensor(losses), tf.cast(weights, tf.float32)
    if losses.shape.ndims is None or weights.shape.ndims is None:
        raise ValueError(
            f"The losses and weights need known ranks, but have shapes {losses.shape} and {weights.shape}."
        )
    if weights.shape.ndims > 1 and weights.shape[-1].value == 1:
        weights = tf.squeeze(weights, [-1])
    while 0 < weights.shape.ndims < losses.shape.ndims:
        weights = tf.expand_dims(weights, -1)
    return weighting.compute_weighted_loss(losses, weights, scope)


@export("contrib.losses.absolute_difference")
def absolute_difference(predictions: Any, labels: Any = None, weights: Any = 1.0, scope: str | None = None) -> Any:
    """Returns the mean of `|predictions - labels|`."""
    with tf.name_scope(scope, "absolute_difference", [predictions, labels, weights]) as scope:
        losses = functions.absolute_difference(labels, predictions, scope=scope, **_UNREDUCED)
        return compute_weighted_loss(losses, weights, scope)


@export("contrib.losses.mean_squared_error")
def mean_squared_error(predictions: Any, labels: Any = None, weights: Any = 1.0, scope: str | None = None) -> Any:
    """Returns the mean of `(predictions - labels) ** 2`."""
    with tf.name_scope(scope, "mean_squared_error", [predictions, labels, weights]) as scope:
        losses = functions.mean_squared_error(labels, predictions, scope=scope, **_UNREDUCED)
        return compute_weighted_loss(losses, weights, scope)


@export("contrib.losses.mean_pairwise_squared_error")
def mean_pairwise_squared_error(
    predictions: Any, labels: Any = None, weights: Any = 1.0, scope: str | None = None
) -> Any:
    """Returns the weighted sum, over the examples, of twice the variance of each one's errors."""
    with tf.name_scope(scope, "mean_pairwise_squared_error", [predictions, labels, weights]):
        labels, predictions = functions.as_matching_pair(labels, predictions)
        _, variances = tf.nn.moments(predictions - labels, list(range(1, predictions.shape.ndims)))
        loss = tf.reduce_sum(2 * variances * tf.cast(weights, tf.float32), name="value")
        weighting.add_loss(loss)
        return loss


@export("contrib.losses.log_loss")
def log_loss(
    predictions: Any, labels: Any = None, weights: Any = 1.0, epsilon: float = 1e-07, scope: str | None = None
) -> Any:
    """Returns the mean cross-entropy of predicted probabilities."""
    with tf.name_scope(scope, "log_loss", [predictions, labels, weights]) as scope:
        losses = functions.log_loss(labels, predictions, epsilon=epsilon, scope=scope, **_UNREDUCED)
        return compute_weighted_loss(losses, weights, scope)


@export("contrib.losses.cosine_distance")
def cosine_distance(
    predictions: Any,
    labels: Any = None,
    axis: int | None = None,
    weights: Any = 1.0,
    scope: str | None = None,
    dim: int | None = None,
) -> Any:
    """Returns one minus the mean dot product along `axis`, of vectors that have unit length."""
    with tf.name_scope(scope, "cosine_distance_loss", [predictions, labels, weights]) as scope:
        losses = functions.cosine_distance(labels, predictions, axis, dim=dim, scope=scope, **_UNREDUCED)
        return compute_weighted_loss(losses, weights, scope)


@export("contrib.losses.sigmoid_cross_entropy")
def sigmoid_cross_entropy(
    logits: Any, multi_class_labels: Any, weights: Any = 1.0, label_smoothing: float = 0, scope: str | None = None
) -> Any:
    """Returns the mean cross-entropy of independent yes-or-no labels."""
    with tf.name_scope(scope, "sigmoid_cross_entropy_loss", [logits, multi_class_labels, weights]) as scope:
        losses = functions.sigmoid_cross_entropy(
            multi_class_labels, logits, label_smoothing=label_smoothing, scope=scope, **_UNREDUCED
        )
        return compute_weighted_loss(losses, weights, scope)


@export("contrib.losses.softmax_cross_entropy")
def softmax_cross_entropy(
    logits: Any, onehot_labels: Any, weights: Any = 1.0, label_smoothing: float = 0, scope: str | None = None
) -> Any:
    """Returns the mean cross-entropy of one-hot labels."""
    with tf.name_scope(scope, "softmax_cross_entropy_loss", [logits, onehot_labels, weights]) as scope:
        losses = functions.softmax_cross_entropy(
            onehot_labels, logits, label_smoothing=label_smoothing, scope=scope, **_UNREDUCED
        )
        return compute_weighted_loss(losses, weights, scope)


@export("contrib.losses.sparse_softmax_cross_entropy")
def sparse_softmax_cross_entropy(logits: Any, labels: Any, weights: Any = 1.0, scope: str | None = None) -> Any:
    """Returns the mean cross-entropy of labels that are class numbers."""
    with tf.name_scope(scope, "sparse_softmax_cross_entropy_loss", [logits, labels, weights]) as scope:
        losses = functions.sparse_softmax_cross_entropy(labels, logits, scope=scope, **_UNREDUCED)
        return compute_weighted_loss(losses, weights, scope)


@export("contrib.losses.hinge_loss")
def hinge_loss(logits: Any, labels: Any = None, scope: str | None = None) -> Any:
    """Returns the hinge loss of each logit. It is neither reduced nor collected."""
    return functions.hinge_loss(labels, logits, scope=scope, **_UNREDUCED)
