"""Cross entropies and the other losses of tf.nn."""

from __future__ import annotations

import math
from typing import Any

from graphmill import _core
from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.arguments import old_signature, pick_alias
from graphmill.v1._framework.conversion import (
    convert_to_tensor,
)
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._ops.nn_activations import swap_with_last_axis


def _labels_and_logits(function: str, sentinel: Any, labels: Any, logits: Any) -> tuple[Any, Any]:
    """Takes TensorFlow 0.x's order, logits and then labels, only if the graph shows that this is what was passed."""
    if sentinel is not None:
        from graphmill.v1._version_zero.orders import are_logits_and_labels

        if logits is None and labels is not None and are_logits_and_labels(sentinel, labels):
            return labels, sentinel
        raise ValueError(
            f"Call {function} with named arguments (labels=..., logits=...), so that they are not swapped."
        )
    if labels is None or logits is None:
        raise ValueError(f"{function} needs both labels and logits.")
    return labels, logits


def _convert_pair(labels: TensorLike, logits: TensorLike) -> tuple[Tensor, Tensor]:
    """Converts the operands of an elementwise loss, which do not broadcast."""
    scores = convert_to_tensor(logits, name="logits")
    targets = convert_to_tensor(labels, name="labels")
    if not targets.shape.is_compatible_with(scores.shape):
        from graphmill.v1._mistakes.shapes import fit_labels

        shapes = f"{scores.shape} vs {targets.shape}"
        raise ValueError(f"logits and labels must have the same shape ({shapes}).{fit_labels(targets, scores)}")
    return targets, scores


def _as_rows(x: Tensor) -> Tensor:
    if x.shape.ndims == 2:
        return x
    shape = tf.shape(x)
    rows: Tensor = tf.reshape(x, [tf.reduce_prod(shape[:-1]), shape[-1]])
    return rows


def _softmax_cross_entropy(labels: TensorLike, logits: TensorLike, axis: TensorLike | None) -> Tensor:
    scores = convert_to_tensor(logits, name="logits")
    if scores.shape.ndims == 0:
        raise ValueError("logits need at least 1 dimension, for the classes, but are a scalar.")
    _core.review_logits(scores, "Softmax")
    targets = tf.cast(convert_to_tensor(labels, name="labels"), scores.dtype.base_dtype)
    scores, targets = swap_with_last_axis(scores, axis), swap_with_last_axis(targets, axis)
    losses = apply_op("SoftmaxCrossEntropyWithLogits", _as_rows(scores), _as_rows(targets))[0]
    result: Tensor = tf.reshape(losses, tf.shape(scores)[:-1], name="Reshape_2")
    result.set_shape(scores.shape[:-1])
    return result


@export("nn.softmax_cross_entropy_with_logits_v2")
def softmax_cross_entropy_with_logits_v2(
    labels: TensorLike,
    logits: TensorLike,
    axis: TensorLike | None = None,
    name: str | None = None,
    dim: TensorLike | None = None,
) -> Tensor:
    """Returns the cross entropy between the distributions `labels` and `softmax(logits)` along an axis."""
    with name_scope(name, "softmax_cross_entropy_with_logits", [logits, labels]):
        return _softmax_cross_entropy(labels, logits, pick_alias("axis", axis, "dim", dim))


@export("nn.softmax_cross_entropy_with_logits")
def softmax_cross_entropy_with_logits(
    _sentinel: object = None,
    labels: TensorLike | None = None,
    logits: TensorLike | None = None,
    dim: TensorLike = -1,
    name: str | None = None,
    axis: TensorLike | None = None,
) -> Tensor:
    """Like `softmax_cross_entropy_with_logits_v2`, but no gradient flows into `labels`."""
    labels, logits = _labels_and_logits("softmax_cross_entropy_with_logits", _sentinel, labels, logits)
    is_default_dim = isinstance(dim, int) and dim == -1
    class_axis = pick_alias("axis", axis, "dim", None if is_default_dim else dim)
    with name_scope(name, "softmax_cross_entropy_with_logits_sg", [logits, labels]):
        return _softmax_cross_entropy(tf.stop_gradient(labels, name="labels_stop_gradient"), logits, class_axis)


@export("nn.sparse_softmax_cross_entropy_with_logits")
def sparse_softmax_cross_entropy_with_logits(
    _sentinel: object = None,
    labels: TensorLike | None = None,
    logits: TensorLike | None = None,
    name: str | None = None,
) -> Tensor:
    """Returns `-log_softmax(logits)` at the classes in `labels`, which has the shape of `logits` less the last axis."""
    labels, logits = _labels_and_logits("sparse_softmax_cross_entropy_with_logits", _sentinel, labels, logits)
    op_type = "SparseSoftmaxCrossEntropyWithLogits"
    with name_scope(name, op_type, [labels, logits]):
        classes, scores = convert_to_tensor(labels), convert_to_tensor(logits)
        if scores.shape.ndims == 0:
            raise ValueError("logits need at least 1 dimension, for the classes, but are a scalar.")
        if not classes.shape.is_compatible_with(scores.shape[:-1]):
            raise ValueError(
                f"labels must have the shape of logits without its last axis, but have shape {classes.shape} against "
                f"{scores.shape}. For one-hot labels, use softmax_cross_entropy_with_logits_v2."
            )
        _core.review_logits(scores, "Softmax")
        if scores.shape.ndims == 2:
            losses: Tensor = apply_op(op_type, scores, classes, name=name)[0]
            return losses
        # Flattening would hide labels that are, say, transposed. AddN refuses unequal shapes when the graph runs.
        classes = tf.add_n([classes, tf.zeros(tf.shape(scores)[:-1], classes.dtype.base_dtype)], name="matched_labels")
        losses = apply_op(op_type, _as_rows(scores), tf.reshape(classes, [-1]), name=name)[0]
        result: Tensor = tf.reshape(losses, tf.shape(classes), name="Reshape_2")
        result.set_shape(scores.shape[:-1])
        return result


def _split_softplus(x: Tensor) -> tuple[Tensor, Tensor]:
    """Returns `max(x, 0)` and `log(1 + exp(-abs(x)))`, whose sum is `softplus(x)`.

    A loss cancels the first exactly, and so keeps the second however small. Selecting gives the right slope at zero.
    """
    is_positive = x >= 0
    return tf.where(is_positive, x, tf.zeros_like(x)), tf.log1p(tf.exp(tf.where(is_positive, -x, x)))


@export("nn.sigmoid_cross_entropy_with_logits")
@old_signature("logits targets=labels name")
def sigmoid_cross_entropy_with_logits(
    _sentinel: object = None,
    labels: TensorLike | None = None,
    logits: TensorLike | None = None,
    name: str | None = None,
) -> Tensor:
    """Returns, for each element, the cross entropy between the probabilities `labels` and `sigmoid(logits)`."""
    labels, logits = _labels_and_logits("sigmoid_cross_entropy_with_logits", _sentinel, labels, logits)
    with name_scope(name, "logistic_loss", [logits, labels]) as scope:
        targets, scores = _convert_pair(labels, logits)
        _core.review_logits(scores, "Sigmoid")
        ramp, remainder = _split_softplus(scores)
        return apply_tensor_op("Add", ramp - scores * targets, remainder, name=scope)


@export("nn.weighted_cross_entropy_with_logits")
def weighted_cross_entropy_with_logits(
    labels: TensorLike | None = None,
    logits: TensorLike | None = None,
    pos_weight: TensorLike | None = None,
    name: str | None = None,
    targets: TensorLike | None = None,
) -> Tensor:
    """Like `sigmoid_cross_entropy_with_logits`, with the loss on positive labels multiplied by `pos_weight`."""
    with name_scope(name, "logistic_loss", [logits, labels, targets]) as scope:
        wanted, scores = _convert_pair(pick_alias("labels", labels, "targets", targets), logits)
        _core.review_logits(scores, "Sigmoid")
        weight = convert_to_tensor(pos_weight, dtype=scores.dtype.base_dtype, name="pos_weight")
        on_negatives = (1 - wanted) * tf.nn.softplus(scores)
        on_positives = weight * wanted * tf.nn.softplus(-scores)
        return apply_tensor_op("Add", on_negatives, on_positives, name=scope)


@export("nn.log_poisson_loss")
def log_poisson_loss(
    targets: TensorLike, log_input: TensorLike, compute_full_loss: bool = False, name: str | None = None
) -> Tensor:
    """Returns the negative log likelihood of the counts `targets` under Poisson rates of `exp(log_input)`.

    The term `log(targets!)` is left out, unless `compute_full_loss` asks for Stirling's approximation of it.
    """
    with name_scope(name, "log_poisson_loss", [log_input, targets]):
        counts, log_rates = _convert_pair(targets, log_input)
        loss: Tensor = tf.exp(log_rates) - log_rates * counts
        if compute_full_loss:
            stirling = counts * tf.log(counts) - counts + 0.5 * tf.log(2 * math.pi * counts)
            loss += tf.where(tf.logical_and(counts >= 0, counts <= 1), tf.zeros_like(counts), stirling)
        return loss


@export("nn.l2_loss")
def l2_loss(t: TensorLike, name: str | None = None) -> Tensor:
    """Returns half the sum of the squares of `t`."""
    return apply_tensor_op("L2Loss", t, name=name)
