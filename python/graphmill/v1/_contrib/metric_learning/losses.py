"""Losses that pull embeddings of one class together, and push the others apart."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._rnn.names import export_in

_public = export_in("contrib.losses.metric_learning")


@_public
def pairwise_distance(feature: Any, squared: bool = False) -> Any:
    """Returns the Euclidean distance between each pair of rows. Where it is zero, so is its gradient."""
    lengths = tf.reduce_sum(tf.square(feature), 1)
    squares = tf.nn.relu(lengths[:, None] + lengths - 2 * tf.matmul(feature, feature, transpose_b=True))
    is_apart = tf.cast(squares > 0, squares.dtype) * (1 - tf.eye(tf.size(lengths), dtype=squares.dtype))
    return is_apart * (squares if squared else tf.sqrt(squares + (1 - is_apart)))


def _pairs(labels: Any) -> tuple[Any, Any]:
    """Returns masks of the pairs of distinct examples that have one label, and of those that have two."""
    labels = tf.reshape(labels, [-1])
    alike = tf.cast(tf.equal(labels[:, None], labels), tf.float32)
    return alike - tf.eye(tf.size(labels)), 1 - alike


def _masked_max(values: Any, mask: Any) -> Any:
    """Returns the largest chosen value along the last axis, or the least of all if none is chosen."""
    least = tf.reduce_min(values, -1)
    return tf.reduce_max((values - least[..., None]) * mask, -1) + least


@_public
def contrastive_loss(labels: Any, embeddings_anchor: Any, embeddings_positive: Any, margin: float = 1.0) -> Any:
    """Pulls the pairs with the label 1 together, and the others at least `margin` apart (Hadsell et al., 2006)."""
    distances = tf.sqrt(tf.reduce_sum(tf.squared_difference(embeddings_anchor, embeddings_positive), 1))
    alike = tf.cast(labels, tf.float32)
    losses = alike * tf.square(distances) + (1 - alike) * tf.square(tf.nn.relu(margin - distances))
    return tf.reduce_mean(losses, name="contrastive_loss")


@_public
def triplet_semihard_loss(labels: Any, embeddings: Any, margin: float = 1.0) -> Any:
    """FaceNet's loss. Each positive meets the nearest negative beyond it, or else the farthest of all."""
    distances = pairwise_distance(embeddings, squared=True)
    positives, negatives = _pairs(labels)
    # The axes are the anchor, the positive and the negative.
    beyond = negatives[:, None] * tf.cast(distances[:, None] > distances[..., None], tf.float32)
    nearest_beyond = -_masked_max(-distances[:, None], beyond)
    farthest = _masked_max(distances, negatives)[:, None]
    rivals = tf.where_v2(tf.reduce_max(beyond, 2) > 0, nearest_beyond, farthest)
    total = tf.reduce_sum(tf.nn.relu(margin + distances - rivals) * positives)
    return tf.truediv(total, tf.reduce_sum(positives), name="triplet_semihard_loss")


@_public
def lifted_struct_loss(labels: Any, embeddings: Any, margin: float = 1.0) -> Any:
    """Compares each positive pair with all negatives of both its members (Song et al., 2016)."""
    distances = pairwise_distance(embeddings)
    positives, negatives = _pairs(labels)
    closeness = tf.reduce_logsumexp(margin - distances + tf.log(negatives), 1)
    either = tf.maximum(closeness[:, None], closeness) + tf.nn.softplus(-tf.abs(closeness[:, None] - closeness))
    total = tf.reduce_sum(tf.square(tf.nn.relu((either + distances) * positives)))
    return tf.truediv(total, 2 * tf.reduce_sum(positives), name="liftedstruct_loss")


def _npairs(likeness: Any, anchors: Any, positives: Any, reg_lambda: float, print_losses: bool) -> Any:
    lengths = tf.reduce_mean(tf.reduce_sum(tf.square(anchors) + tf.square(positives), 1))
    targets = likeness / tf.reduce_sum(likeness, 1, keepdims=True)
    logits = tf.matmul(anchors, positives, transpose_b=True)
    entropy = tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits_v2(targets, logits), name="xentropy")
    penalty = 0.25 * reg_lambda * lengths
    if print_losses:
        entropy = tf.Print(entropy, ["cross entropy:", entropy, "l2loss:", penalty])
    return penalty + entropy


@_public
def npairs_loss(
    labels: Any, embeddings_anchor: Any, embeddings_positive: Any, reg_lambda: float = 0.002, print_losses: bool = False
) -> Any:
    """The cross-entropy of picking each anchor's positives out of the whole batch (Sohn, 2016)."""
    return _npairs(1 - _pairs(labels)[1], embeddings_anchor, embeddings_positive, reg_lambda, print_losses)


@_public
def npairs_loss_multilabel(
    sparse_labels: Any,
    embeddings_anchor: Any,
    embeddings_positive: Any,
    reg_lambda: float = 0.002,
    print_losses: bool = False,
) -> Any:
    """`npairs_loss` in which a pair counts by the classes that it shares. Each example has a [1, classes] tensor."""
    if not isinstance(sparse_labels, list) or not all(isinstance(each, tf.SparseTensor) for each in sparse_labels):
        raise TypeError(f"sparse_labels must be a list of SparseTensors, but is {sparse_labels!r}.")
    classes = tf.cast(tf.concat([tf.sparse_tensor_to_dense(each) for each in sparse_labels], 0), tf.float32)
    shared = tf.matmul(classes, classes, transpose_b=True)
    return _npairs(shared, embeddings_anchor, embeddings_positive, reg_lambda, print_losses)
