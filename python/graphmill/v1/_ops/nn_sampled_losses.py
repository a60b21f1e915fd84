"""Losses over very many classes, which score only the true classes and a sample of the others."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike


def _without_earlier_repeats(candidates: Tensor, num_classes: int) -> Tensor:
    """Replaces all but the last occurrence of each class with -1, since TensorFlow counts only that one as a hit."""
    positions = tf.range(tf.size(candidates))
    last_positions = tf.gather(tf.unsorted_segment_max(positions, candidates, num_classes), candidates)
    result: Tensor = tf.where(tf.equal(positions, last_positions), candidates, -tf.ones_like(candidates))
    return result


def _penalty_for_hits(labels: Tensor, candidates: Tensor, dtype: dtypes.DType) -> Tensor:
    # Unlike compute_accidental_hits, a mask has one shape for every batch, and so needs one plan.
    is_hit = tf.reduce_any(tf.equal(tf.expand_dims(labels, 2), candidates), 1)
    penalty: Tensor = tf.cast(tf.cast(is_hit, dtypes.float32) * dtypes.float32.min, dtype)
    return penalty


def logits_and_targets(
    weights: Any,
    biases: Any,
    labels: TensorLike,
    inputs: TensorLike,
    num_sampled: int,
    num_classes: int,
    num_true: int,
    sampled_values: Sequence[TensorLike] | None,
    remove_accidental_hits: bool,
    partition_strategy: str,
    seed: int | None = None,
    subtract_log_q: bool = True,
) -> tuple[Tensor, Tensor]:
    """Returns two matrices with a column for each true class and then one for each candidate."""
    features = convert_to_tensor(inputs, name="inputs")
    if features.dtype.is_integer:  # TensorFlow 0.x took the inputs first.
        features, labels = convert_to_tensor(labels, name="inputs"), features
    dtype = features.dtype.base_dtype
    classes = tf.cast(labels, dtypes.int64)
    samples = sampled_values
    if samples is None:
        samples = tf.nn.log_uniform_candidate_sampler(classes, num_true, num_sampled, True, num_classes, seed=seed)
    candidates, true_counts, candidate_counts = (tf.stop_gradient(part) for part in samples)
    candidates = tf.cast(candidates, dtypes.int64)
    true_ids = tf.reshape(classes, [-1])
    ids, true_count = tf.concat([true_ids, candidates], 0), tf.size(true_ids)
    rows, offsets = (
        tf.cast(tf.nn.embedding_lookup(table, ids, partition_strategy), dtype) for table in (weights, biases)
    )

    true_rows = tf.reshape(rows[:true_count], [-1, num_true, tf.shape(rows)[1]])
    true_logits = tf.reduce_sum(tf.expand_dims(features, 1) * true_rows, 2)
    true_logits += tf.reshape(offsets[:true_count], [-1, num_true])

    candidate_logits = tf.matmul(features, rows[true_count:], transpose_b=True) + offsets[true_count:]
    if remove_accidental_hits:
        distinct = candidates if sampled_values is None else _without_earlier_repeats(candidates, num_classes)
        candidate_logits += _penalty_for_hits(tf.reshape(classes, [-1, num_true]), distinct, dtype)
    if subtract_log_q:
        true_logits -= tf.cast(tf.log(true_counts), dtype)
        candidate_logits -= tf.cast(tf.log(candidate_counts), dtype)

    targets = tf.concat([tf.ones_like(true_logits) / num_true, tf.zeros_like(candidate_logits)], 1)
    return tf.concat([true_logits, candidate_logits], 1), targets


@export("nn.nce_loss")
def nce_loss(
    weights: Any,
    biases: Any,
    labels: TensorLike,
    inputs: TensorLike,
    num_sampled: int,
    num_classes: int,
    num_true: int = 1,
    sampled_values: Sequence[TensorLike] | None = None,
    remove_accidental_hits: bool = False,
    partition_strategy: str = "mod",
    name: str | None = "nce_loss",
) -> Tensor:
    """Returns each example's noise-contrastive loss: the logistic loss of telling its classes from sampled ones.

    `weights` is [num_classes, depth], whole or in shards, `inputs` is [batch, depth] and `labels` [batch, num_true].
    `sampled_values` is what a candidate sampler returns; by default the log-uniform one is used.
    """
    problem = weights, biases, labels, inputs, num_sampled, num_classes, num_true
    with name_scope(name, "nce_loss", [labels, inputs]):
        logits, targets = logits_and_targets(*problem, sampled_values, remove_accidental_hits, partition_strategy)
        losses: Tensor = tf.reduce_sum(tf.nn.sigmoid_cross_entropy_with_logits(labels=targets, logits=logits), 1)
        return losses


@export("nn.sampled_softmax_loss")
def sampled_softmax_loss(
    weights: Any,
    biases: Any,
    labels: TensorLike,
    inputs: TensorLike,
    num_sampled: int,
    num_classes: int,
    num_true: int = 1,
    sampled_values: Sequence[TensorLike] | None = None,
    remove_accidental_hits: bool = True,
    partition_strategy: str = "mod",
    name: str | None = "sampled_softmax_loss",
    seed: int | None = None,
) -> Tensor:
    """Returns each example's softmax cross entropy over its classes and sampled ones. See `nce_loss` for the shapes."""
    problem = weights, biases, labels, inputs, num_sampled, num_classes, num_true
    with name_scope(name, "sampled_softmax_loss", [labels, inputs]):
        logits, targets = logits_and_targets(*problem, sampled_values, remove_accidental_hits, partition_strategy, seed)
        losses: Tensor = tf.nn.softmax_cross_entropy_with_logits(labels=targets, logits=logits)
        return losses
