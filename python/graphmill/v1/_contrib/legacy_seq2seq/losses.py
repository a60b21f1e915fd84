"""Losses over lists of steps, and a model for each bucket of lengths."""

from __future__ import annotations

import inspect
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._contrib.legacy_seq2seq import public


def _step_loss(function: Any, logits: Any, targets: Any) -> Any:
    if function is None:
        return tf.nn.sparse_softmax_cross_entropy_with_logits(labels=tf.reshape(targets, [-1]), logits=logits)
    # Before 1.2 the call was by position: the logits came first until 1.0, and the labels in 1.0 and 1.1.
    names = list(inspect.signature(function).parameters)
    if {"labels", "logits"} <= set(names) or len(names) < 2:
        return function(labels=targets, logits=logits)
    labels_come_first = "label" in names[0] or "target" in names[0]
    return function(targets, logits) if labels_come_first else function(logits, targets)


@public
def sequence_loss_by_example(
    logits: Any,
    targets: Any,
    weights: Any,
    average_across_timesteps: bool = True,
    softmax_loss_function: Any = None,
    name: str | None = None,
) -> Any:
    """Returns each sequence's weighted cross-entropy."""
    if not len(logits) == len(targets) == len(weights):
        raise ValueError(
            f"Lengths of logits, weights, and targets must be the same, but are "
            f"{len(logits)}, {len(weights)} and {len(targets)}."
        )
    with tf.name_scope(name, "sequence_loss_by_example"):
        total = tf.add_n(
            [
                _step_loss(softmax_loss_function, scores, ids) * weight
                for scores, ids, weight in zip(logits, targets, weights)
            ]
        )
        return total / (tf.add_n(list(weights)) + 1e-12) if average_across_timesteps else total


@public
def sequence_loss(
    logits: Any,
    targets: Any,
    weights: Any,
    average_across_timesteps: bool = True,
    average_across_batch: bool = True,
    softmax_loss_function: Any = None,
    name: str | None = None,
) -> Any:
    """Returns the sum or the mean of `sequence_loss_by_example`."""
    with tf.name_scope(name, "sequence_loss"):
        total = tf.reduce_sum(
            sequence_loss_by_example(logits, targets, weights, average_across_timesteps, softmax_loss_function)
        )
        return total / tf.cast(tf.shape(targets[0])[0], total.dtype) if average_across_batch else total


@public
def model_with_buckets(
    encoder_inputs: Any,
    decoder_inputs: Any,
    targets: Any,
    weights: Any,
    buckets: Any,
    seq2seq: Any,
    softmax_loss_function: Any = None,
    per_example_loss: bool = False,
    name: str | None = None,
) -> tuple[list[Any], list[Any]]:
    """Builds `seq2seq` on shared variables for each (source, target) pair of lengths. Returns outputs and losses."""
    longest_source, longest_target = buckets[-1]
    for label, steps, needed in (
        ("encoder_inputs", encoder_inputs, longest_source),
        ("targets", targets, longest_target),
        ("weights", weights, longest_target),
    ):
        if len(steps) < needed:
            raise ValueError(f"Length of {label} ({len(steps)}) is less than the last bucket's ({needed}).")
    loss_of: Any = sequence_loss_by_example if per_example_loss else sequence_loss
    outputs: list[Any] = []
    losses = []
    with tf.name_scope(name, "model_with_buckets"):
        for source, target in buckets:
            with tf.variable_scope(tf.get_variable_scope(), reuse=True if outputs else None):
                logits, _ = seq2seq(encoder_inputs[:source], decoder_inputs[:target])
                outputs.append(logits)
                losses.append(
                    loss_of(logits, targets[:target], weights[:target], softmax_loss_function=softmax_loss_function)
                )
    return outputs, losses
