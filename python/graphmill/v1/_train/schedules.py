"""Learning rates that follow the global step. Each has the dtype of its initial rate."""

from __future__ import annotations

import math
from collections.abc import Iterable

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import (
    convert_to_tensor,
)
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike


def _in_dtype_of_rate(learning_rate: TensorLike, global_step: TensorLike, *others: TensorLike) -> list[Tensor]:
    if global_step is None:
        raise ValueError("A learning-rate schedule needs a global_step, but it is None.")
    rate = convert_to_tensor(learning_rate, name="learning_rate")
    return [rate, *(tf.cast(value, rate.dtype.base_dtype) for value in (global_step, *others))]


def _periods(step: Tensor, decay_steps: Tensor, staircase: bool) -> Tensor:
    periods: Tensor = tf.floor(step / decay_steps) if staircase else step / decay_steps
    return periods


def _falling_cosine(half_turns: Tensor) -> Tensor:
    """Goes from 1 to 0 as its argument goes from 0 to 1."""
    height: Tensor = 0.5 * (1 + tf.cos(math.pi * half_turns))
    return height


@export("train.exponential_decay")
def exponential_decay(
    learning_rate: TensorLike,
    global_step: TensorLike,
    decay_steps: TensorLike,
    decay_rate: TensorLike,
    staircase: bool = False,
    name: str | None = None,
) -> Tensor:
    """Multiplies the rate by `decay_rate` over every `decay_steps`: smoothly, or with `staircase` all at once."""
    with name_scope(name, "ExponentialDecay", [learning_rate, global_step]) as scope:
        rate, step, period, factor = _in_dtype_of_rate(learning_rate, global_step, decay_steps, decay_rate)
        return apply_tensor_op("Mul", rate, factor ** _periods(step, period, staircase), name=scope)


@export("train.natural_exp_decay")
def natural_exp_decay(
    learning_rate: TensorLike,
    global_step: TensorLike,
    decay_steps: TensorLike,
    decay_rate: TensorLike,
    staircase: bool = False,
    name: str | None = None,
) -> Tensor:
    """Like `exponential_decay`, with the factor `exp(-decay_rate)`."""
    return exponential_decay(learning_rate, global_step, decay_steps, tf.exp(tf.negative(decay_rate)), staircase, name)


@export("train.inverse_time_decay")
def inverse_time_decay(
    learning_rate: TensorLike,
    global_step: TensorLike,
    decay_steps: TensorLike,
    decay_rate: TensorLike,
    staircase: bool = False,
    name: str | None = None,
) -> Tensor:
    """Returns `learning_rate / (1 + decay_rate * global_step / decay_steps)`; `staircase` rounds that ratio down."""
    with name_scope(name, "InverseTimeDecay", [learning_rate, global_step]) as scope:
        rate, step, period, slope = _in_dtype_of_rate(learning_rate, global_step, decay_steps, decay_rate)
        return apply_tensor_op("RealDiv", rate, 1 + slope * _periods(step, period, staircase), name=scope)


@export("train.polynomial_decay")
def polynomial_decay(
    learning_rate: TensorLike,
    global_step: TensorLike,
    decay_steps: TensorLike,
    end_learning_rate: TensorLike = 0.0001,
    power: TensorLike = 1.0,
    cycle: bool = False,
    name: str | None = None,
) -> Tensor:
    """Falls to `end_learning_rate` at `decay_steps`, or with `cycle` at the next multiple of it."""
    with name_scope(name, "PolynomialDecay", [learning_rate, global_step]) as scope:
        rate, step, last_step, end, exponent = _in_dtype_of_rate(
            learning_rate, global_step, decay_steps, end_learning_rate, power
        )
        if cycle:
            last_step *= tf.maximum(tf.ceil(step / last_step), 1)
        remaining = 1 - tf.minimum(step, last_step) / last_step
        return apply_tensor_op("Add", (rate - end) * remaining**exponent, end, name=scope)


@export("train.piecewise_constant", "train.piecewise_constant_decay")
def piecewise_constant(
    x: TensorLike, boundaries: Iterable[TensorLike], values: Iterable[TensorLike], name: str | None = None
) -> Tensor:
    """Returns `values[i]` while `boundaries[i - 1] < x <= boundaries[i]`. Boundaries must ascend."""
    with name_scope(name, "PiecewiseConstant", [x]) as scope:
        position = convert_to_tensor(x, name="x")
        limits = [convert_to_tensor(boundary) for boundary in boundaries]
        levels = [convert_to_tensor(value) for value in values]
        if len(levels) != len(limits) + 1:
            raise ValueError(f"{len(limits)} boundaries need {len(limits) + 1} values, but there are {len(levels)}.")
        level_dtypes = sorted({level.dtype.base_dtype.name for level in levels})
        if len(level_dtypes) > 1:
            raise ValueError(f"The values must have one dtype, but have {' and '.join(level_dtypes)}.")
        dtype = position.dtype.base_dtype
        result = levels[0]
        for limit, level in zip(limits, levels[1:]):
            limit_dtype = limit.dtype.base_dtype
            if limit_dtype != dtype and (limit_dtype, dtype) != (dtypes.int32, dtypes.int64):
                raise ValueError(f"The boundaries must be {dtype.name} like x, but one is {limit_dtype.name}.")
            result = tf.where(position > tf.cast(limit, dtype), level, result)
        return apply_tensor_op("Identity", result, name=scope)


@export("train.cosine_decay")
def cosine_decay(
    learning_rate: TensorLike,
    global_step: TensorLike,
    decay_steps: TensorLike,
    alpha: TensorLike = 0.0,
    name: str | None = None,
) -> Tensor:
    """Falls along half a cosine to `alpha * learning_rate` at `decay_steps`, and stays there."""
    with name_scope(name, "CosineDecay", [learning_rate, global_step]) as scope:
        rate, step, last_step, floor = _in_dtype_of_rate(learning_rate, global_step, decay_steps, alpha)
        height = _falling_cosine(tf.minimum(step, last_step) / last_step)
        return apply_tensor_op("Mul", rate, (1 - floor) * height + floor, name=scope)


@export("train.cosine_decay_restarts")
def cosine_decay_restarts(
    learning_rate: TensorLike,
    global_step: TensorLike,
    first_decay_steps: TensorLike,
    t_mul: TensorLike = 2.0,
    m_mul: TensorLike = 1.0,
    alpha: TensorLike = 0.0,
    name: str | None = None,
) -> Tensor:
    """Repeats `cosine_decay`, each time `t_mul` times as long and `m_mul` times as high as before."""
    with name_scope(name, "SGDRDecay", [learning_rate, global_step]) as scope:
        rate, step, first_length, stretch, damping, floor = _in_dtype_of_rate(
            learning_rate, global_step, first_decay_steps, t_mul, m_mul, alpha
        )
        elapsed = step / first_length
        # The rounds' lengths form a geometric series, whose closed form is 0 / 0 when they are all equal.
        is_even = tf.equal(stretch, 1)
        restarts = tf.floor(tf.where(is_even, elapsed, tf.log(1 - elapsed * (1 - stretch)) / tf.log(stretch)))
        round_length = stretch**restarts
        round_start = tf.where(is_even, restarts, (1 - round_length) / (1 - stretch))
        height = damping**restarts * _falling_cosine((elapsed - round_start) / round_length)
        return apply_tensor_op("Mul", rate, (1 - floor) * height + floor, name=scope)


def _linear_cosine(step: Tensor, last_step: Tensor, periods: Tensor, offset: Tensor) -> Tensor:
    """A cosine under a straight line that falls from `1 + offset` to `offset`."""
    progress = tf.minimum(step, last_step) / last_step
    height: Tensor = (offset + (1 - progress)) * _falling_cosine(2 * periods * progress)
    return height


@export("train.linear_cosine_decay")
def linear_cosine_decay(
    learning_rate: TensorLike,
    global_step: TensorLike,
    decay_steps: TensorLike,
    num_periods: TensorLike = 0.5,
    alpha: TensorLike = 0.0,
    beta: TensorLike = 0.001,
    name: str | None = None,
) -> Tensor:
    """Scales the rate by `(alpha + line) * cosine + beta`, where the line falls from 1 to 0 over `decay_steps`."""
    with name_scope(name, "LinearCosineDecay", [learning_rate, global_step]) as scope:
        rate, step, last_step, periods, offset, floor = _in_dtype_of_rate(
            learning_rate, global_step, decay_steps, num_periods, alpha, beta
        )
        return apply_tensor_op("Mul", rate, _linear_cosine(step, last_step, periods, offset) + floor, name=scope)


@export("train.noisy_linear_cosine_decay")
def noisy_linear_cosine_decay(
    learning_rate: TensorLike,
    global_step: TensorLike,
    decay_steps: TensorLike,
    initial_variance: TensorLike = 1.0,
    variance_decay: TensorLike = 0.55,
    num_periods: TensorLike = 0.5,
    alpha: TensorLike = 0.0,
    beta: TensorLike = 0.001,
    name: str | None = None,
) -> Tensor:
    """Like `linear_cosine_decay`, with noise of variance `initial_variance / (1 + step)**variance_decay`."""
    with name_scope(name, "NoisyLinearCosineDecay", [learning_rate, global_step]) as scope:
        rate, step, last_step, variance, fading, periods, offset, floor = _in_dtype_of_rate(
            learning_rate, global_step, decay_steps, initial_variance, variance_decay, num_periods, alpha, beta
        )
        spread = tf.sqrt(variance / (1 + tf.minimum(step, last_step)) ** fading)
        noise = tf.random_normal(tf.shape(step), stddev=spread, dtype=rate.dtype.base_dtype)
        return apply_tensor_op(
            "Mul", rate, _linear_cosine(step, last_step, periods, offset + noise) + floor, name=scope
        )
