"""The initializers and regularizers of tf.contrib.layers."""

from __future__ import annotations

import math
import numbers
from collections.abc import Iterable, Sequence
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._framework.typing import DTypeLike
from graphmill.v1._slim.names import layers_export
from graphmill.v1._variables.initializers import extents_of
from graphmill.v1._variables.scaled_initializers import fans_of

Regularizer = Callable[..., Any]

# Cutting a normal distribution off at two standard deviations shrinks its variance by about this factor.
_TRUNCATION_LOSS = 1.3


@layers_export("initializers")
def variance_scaling_initializer(
    factor: float = 2.0,
    mode: str = "FAN_IN",
    uniform: bool = False,
    seed: int | None = None,
    dtype: DTypeLike = tf.float32,
) -> Callable[..., Any]:
    """Returns an initializer of variance `factor / n`, where `mode` makes n the inputs, the outputs or their mean."""
    if not tf.as_dtype(dtype).is_floating:
        raise TypeError(f"This initializer draws floating-point numbers, not {tf.as_dtype(dtype).name}.")
    if mode not in ("FAN_IN", "FAN_OUT", "FAN_AVG"):
        raise TypeError(f"mode must be 'FAN_IN', 'FAN_OUT' or 'FAN_AVG', not {mode!r}.")

    def initializer(shape: Any, dtype: DTypeLike = dtype, partition_info: object = None) -> Any:
        fan_in, fan_out = fans_of(extents_of(shape))
        variance = factor / max(1, {"FAN_IN": fan_in, "FAN_OUT": fan_out, "FAN_AVG": (fan_in + fan_out) / 2}[mode])
        if uniform:
            limit = math.sqrt(3 * variance)
            return tf.random_uniform(shape, -limit, limit, dtype, seed)
        return tf.truncated_normal(shape, 0.0, math.sqrt(_TRUNCATION_LOSS * variance), dtype, seed)

    return initializer


@layers_export("initializers", "xavier_initializer", "xavier_initializer_conv2d")
def xavier_initializer(
    uniform: bool = True, seed: int | None = None, dtype: DTypeLike = tf.float32
) -> Callable[..., Any]:
    """Returns an initializer of variance 2 / (inputs + outputs), after Glorot and Bengio (2010)."""
    return variance_scaling_initializer(1.0, "FAN_AVG", uniform, seed, dtype)


XAVIER = xavier_initializer()


def _scaled_penalty(penalty: Callable[[Any], Any], scale: Any, scope: str | None, default_name: str) -> Regularizer:
    if isinstance(scale, numbers.Integral):
        raise ValueError(f"A regularizer's scale must be a float, such as {float(scale)}, not the integer {scale}.")
    if isinstance(scale, numbers.Real) and float(scale) < 0:
        raise ValueError(f"A regularizer's scale cannot be negative, but is {scale}.")

    def regularizer(weights: Any) -> Any:
        if isinstance(scale, numbers.Real) and scale == 0:
            return None
        with tf.name_scope(scope, default_name, [weights]) as name:
            factor = tf.convert_to_tensor(scale, weights.dtype.base_dtype, name="scale")
            return tf.multiply(factor, penalty(weights), name=name)

    return regularizer


@layers_export("regularizers")
def l1_regularizer(scale: Any, scope: str | None = None) -> Regularizer:
    """Returns a function that gives `scale * sum(|weights|)`, or None if `scale` is 0."""
    return _scaled_penalty(lambda weights: tf.reduce_sum(tf.abs(weights)), scale, scope, "l1_regularizer")


@layers_export("regularizers")
def l2_regularizer(scale: Any, scope: str | None = None) -> Regularizer:
    """Returns a function that gives `scale * sum(weights ** 2) / 2`, or None if `scale` is 0."""
    return _scaled_penalty(tf.nn.l2_loss, scale, scope, "l2_regularizer")


@layers_export("regularizers")
def l1_l2_regularizer(scale_l1: Any = 1.0, scale_l2: Any = 1.0, scope: str | None = None) -> Regularizer | None:
    """Returns the sum of an L1 and an L2 regularizer."""
    return sum_regularizer([l1_regularizer(scale_l1), l2_regularizer(scale_l2)], scope or "l1_l2_regularizer")


@layers_export("regularizers")
def sum_regularizer(regularizer_list: Iterable[Regularizer | None], scope: str | None = None) -> Regularizer | None:
    """Returns a regularizer that adds up the given ones, or None if there are none."""
    parts = [part for part in regularizer_list if part is not None]

    def regularizer(weights: Any) -> Any:
        with tf.name_scope(scope, "sum_regularizer", [weights]) as name:
            penalties = [penalty for penalty in (part(weights) for part in parts) if penalty is not None]
            return tf.add_n(penalties, name=name) if penalties else None

    return regularizer if parts else None


@layers_export("regularizers")
def apply_regularization(regularizer: Regularizer, weights_list: Sequence[Any] | None = None) -> Any:
    """Returns the total penalty of the weights, by default the WEIGHTS collection. It joins REGULARIZATION_LOSSES."""
    weights_list = weights_list or tf.get_collection(GraphKeys.WEIGHTS)
    if not weights_list:
        raise ValueError("There are no weights to regularize: pass a list of them, or fill the WEIGHTS collection.")
    with tf.name_scope("get_regularization_penalty", values=weights_list) as name:
        penalties = [tf.constant(0.0) if penalty is None else penalty for penalty in map(regularizer, weights_list)]
        for penalty in penalties:
            if penalty.shape.ndims != 0:
                raise ValueError(f"A regularizer must return a scalar, but returned shape {penalty.shape}.")
        total = tf.add_n(penalties, name=name)
    tf.add_to_collection(GraphKeys.REGULARIZATION_LOSSES, total)
    return total
