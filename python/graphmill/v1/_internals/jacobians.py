"""The Jacobians of tensorflow.python.ops.parallel_for. Each is one loop over the elements of the output."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._ops import jacobians


def jacobian(output: Any, inputs: Any, use_pfor: bool = True, parallel_iterations: int | None = None) -> Any:
    """Returns the derivatives of each element of `output` by each of `inputs`, which may be nested."""
    sources = tf.nest.flatten(inputs)
    found = jacobians.jacobians(output, sources, lambda seed: tf.gradients(output, sources, seed))
    return tf.nest.pack_sequence_as(inputs, found)


def batch_jacobian(output: Any, inp: Any, use_pfor: bool = True, parallel_iterations: int | None = None) -> Any:
    """Returns the derivatives of each example of `output` by the same example of `inp`."""
    return jacobians.batch_jacobian(output, inp, lambda seed: tf.gradients(output, inp, seed))
