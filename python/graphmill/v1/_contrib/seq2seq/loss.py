"""The cross-entropy of a batch of sequences."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._contrib.seq2seq import public


@public
def sequence_loss(
    logits: Any,
    targets: Any,
    weights: Any,
    average_across_timesteps: bool = True,
    average_across_batch: bool = True,
    sum_over_timesteps: bool = False,
    sum_over_batch: bool = False,
    softmax_loss_function: Any = None,
    name: str | None = None,
) -> Any:
    """Returns the weighted cross-entropy of [batch, time, classes] logits.

    An average divides by the weights' total, and a sum by the number of weights that are not zero.
    """
    logits, targets, weights = map(tf.convert_to_tensor, (logits, targets, weights))
    for label, tensor, rank in (("Logits", logits, 3), ("Targets", targets, 2), ("Weights", weights, 2)):
        if tensor.shape.ndims not in (rank, None):
            raise ValueError(f"{label} must be a tensor of rank {rank}, [batch, time] first, not {tensor.shape}.")
    averaged = [axis for axis, chosen in enumerate((average_across_batch, average_across_timesteps)) if chosen]
    summed = [axis for axis, chosen in enumerate((sum_over_batch, sum_over_timesteps)) if chosen]
    if averaged and summed:
        raise ValueError("sequence_loss cannot both average and sum. Set both average_across arguments to False.")
    with tf.name_scope(name, "sequence_loss", [logits, targets, weights]):
        rows = tf.reshape(logits, [-1, logits.shape[2].value or tf.shape(logits)[2]])
        loss_function = softmax_loss_function or tf.nn.sparse_softmax_cross_entropy_with_logits
        losses = loss_function(labels=tf.reshape(targets, [-1]), logits=rows) * tf.reshape(weights, [-1])
        losses = tf.reshape(losses, tf.shape(logits)[:2])
        if averaged:
            return tf.div_no_nan(tf.reduce_sum(losses, averaged), tf.reduce_sum(weights, averaged))
        if summed:
            return tf.div_no_nan(tf.reduce_sum(losses, summed), tf.count_nonzero(weights, summed, dtype=losses.dtype))
        return losses
