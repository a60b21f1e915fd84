"""Rarer activations, and the dropout that suits SELU."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._rnn.names import export_in

_SELU_FLOOR = -1.7580993408473766  # SELU's limit at minus infinity.


@export_in("contrib.nn")
def alpha_dropout(x: Any, keep_prob: Any, noise_shape: Any = None, seed: Any = None, name: str | None = None) -> Any:
    """Drops values to SELU's floor, and keeps a mean of 0 and a variance of 1 (Klambauer et al., 2017)."""
    if isinstance(keep_prob, (int, float)) and not 0 < keep_prob <= 1:
        raise ValueError(f"keep_prob must be in the range (0, 1], but is {keep_prob}.")
    with tf.name_scope(name, "alpha_dropout", [x]):
        x = tf.convert_to_tensor(x, name="x")
        keep = tf.cast(keep_prob, x.dtype)
        shape = tf.shape(x) if noise_shape is None else noise_shape
        kept = tf.floor(keep + tf.random_uniform(shape, dtype=x.dtype, seed=seed))
        scale = tf.rsqrt(keep * (1 + (1 - keep) * _SELU_FLOOR**2))
        result = scale * (x * kept + _SELU_FLOOR * (keep - kept))
        result.set_shape(x.shape)
        return result


@export_in("contrib.nn")
def scaled_softplus(x: Any, alpha: Any, clip: Any = None, name: str | None = None) -> Any:
    """Returns `alpha * softplus(x / alpha)`, which nears ReLU as alpha nears 0, but at most `clip`."""
    with tf.name_scope(name, "scaled_softplus", [x, alpha]):
        x = tf.convert_to_tensor(x, name="x")
        result = alpha * tf.nn.softplus(x / alpha)
        return result if clip is None else tf.minimum(result, clip)


@export_in("contrib.nn")
def nth_element(input: Any, n: Any, reverse: bool = False, name: str | None = None) -> Any:
    """Returns the n-th smallest value along the last axis, counting from 0, or with `reverse` the n-th largest."""
    return apply_tensor_op("NthElement", input, n, reverse=reverse, name=name)


@export_in("contrib.sparsemax")
def sparsemax(logits: Any, name: str | None = None) -> Any:
    """Projects each row onto the probability simplex, which leaves many zeros (Martins and Astudillo, 2016)."""
    with tf.name_scope(name, "sparsemax", [logits]):
        logits = tf.convert_to_tensor(logits, name="logits")
        classes = tf.shape(logits)[-1]
        ranked = tf.nn.top_k(logits, classes).values
        # The k largest would sum to 1 after subtracting the k-th of these, and the right k gives the largest.
        thresholds = (tf.cumsum(ranked, -1) - 1) / tf.cast(tf.range(1, classes + 1), logits.dtype)
        return tf.nn.relu(logits - tf.reduce_max(thresholds, -1, keepdims=True))


@export_in("contrib.sparsemax")
def sparsemax_loss(logits: Any, sparsemax: Any, labels: Any, name: str | None = None) -> Any:
    """Returns each row's loss, whose gradient is `sparsemax - labels`."""
    with tf.name_scope(name, "sparsemax_loss", [logits, sparsemax, labels]):
        logits = tf.convert_to_tensor(logits, name="logits")

        def score(shares: Any) -> Any:
            shares = tf.convert_to_tensor(shares, logits.dtype)
            finite = tf.where(tf.equal(shares, 0), tf.zeros_like(logits), logits)
            return tf.reduce_sum(shares * (finite - shares / 2), -1)

        return score(sparsemax) - score(labels)
