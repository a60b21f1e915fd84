"""Functions that TensorFlow 1.0 dropped."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._rnn.cell import known_depth


@entry_point
def linear(args: Any, output_size: int, bias: bool, bias_start: float = 0.0, scope: Any = None) -> Any:
    """Joins matrices side by side, and maps them with the variables "Linear/Matrix" and "Linear/Bias"."""
    parts = tf.nest.flatten(args)
    if args is None or not parts:
        raise ValueError("A linear map needs at least one tensor in args.")
    depth = sum(known_depth(part.shape, "A linear map") for part in parts)
    dtype = parts[0].dtype.base_dtype
    with tf.variable_scope(scope or "Linear"):
        product = tf.matmul(tf.concat(parts, 1), tf.get_variable("Matrix", [depth, output_size], dtype))
        if not bias:
            return product
        return product + tf.get_variable("Bias", [output_size], dtype, tf.constant_initializer(bias_start))
