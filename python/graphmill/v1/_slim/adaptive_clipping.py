"""Clipping gradients whose norm is far above its recent values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._slim.names import layers_export
from graphmill.v1._slim.training import multiply_gradients

_Pairs = Sequence[tuple[Any, Any]]


@layers_export("optimizers")
def adaptive_clipping_fn(
    std_factor: float = 2.0,
    decay: float = 0.95,
    static_max_norm: float | None = None,
    global_step: Any = None,
    report_summary: bool = False,
    epsilon: float = 1e-8,
    name: str | None = None,
) -> Callable[[_Pairs], _Pairs]:
    """Returns a function for `optimize_loss`'s `clip_gradients`, which follows the logarithm of the global norm.

    A norm that is `std_factor` deviations above the moving mean is brought down to that mean.
    """

    def moving_mean(role: str, value: Any) -> Any:
        steps = None if global_step is None else tf.cast(global_step, tf.float32)
        rate = decay if steps is None else tf.minimum(decay, steps / (steps + 1))
        mean = tf.get_variable(role, [], value.dtype, tf.zeros_initializer(), trainable=False)
        return tf.assign_sub(mean, (mean - value) * (1 - rate))

    def clip(grads_and_vars: _Pairs) -> _Pairs:
        pairs = list(grads_and_vars)
        norm = tf.global_norm([gradient for gradient, _ in pairs])
        with tf.variable_scope(name, "AdaptiveMaxNorm", [norm]):
            logarithm = tf.log(norm + epsilon)
            mean = moving_mean("mean", logarithm)
            variance = moving_mean("sq_mean", tf.square(logarithm)) - tf.square(mean)
            limit = tf.exp(mean + std_factor * tf.sqrt(tf.maximum(epsilon, variance)))
        if report_summary:
            tf.summary.scalar("global_norm/adaptive_max_gradient_norm", limit)
        factor = tf.where(norm < limit, tf.ones_like(norm), tf.exp(mean) / norm)
        if static_max_norm is not None:
            factor = tf.minimum(static_max_norm / norm, factor)
        factors = {variable: factor for gradient, variable in pairs if gradient is not None}
        return multiply_gradients(pairs, factors)

    return clip
