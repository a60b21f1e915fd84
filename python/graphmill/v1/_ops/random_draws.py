"""Random tensors. An op's `seed` makes it give the same sequence of draws in every session."""

from __future__ import annotations

from typing import Any

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import DTypeLike, TensorLike
from graphmill.v1._ops.random_seeds import get_seed


def _draw(op_type: str, *inputs: TensorLike, seed: int | None, name: str | None = None, **attrs: Any) -> Tensor:
    first, second = get_seed(seed)
    return apply_tensor_op(op_type, *inputs, name=name, seed=first, seed2=second, **attrs)


def shape_tensor(shape: TensorLike) -> Tensor:
    """Converts the shape of a draw, which stays integer if it is empty."""
    is_scalar_shape = isinstance(shape, (list, tuple)) and not shape
    return convert_to_tensor(shape, dtypes.int32 if is_scalar_shape else None, name="shape")


@export("random_uniform", "random.uniform")
def random_uniform(
    shape: TensorLike,
    minval: TensorLike = 0,
    maxval: TensorLike | None = None,
    dtype: DTypeLike = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Draws uniformly from [minval, maxval). For floats `maxval` defaults to 1; integers need it."""
    dtype = dtypes.as_dtype(dtype)
    if not dtype.is_floating and dtype not in (dtypes.int32, dtypes.int64):
        raise ValueError(f"random_uniform draws floats, int32 or int64, not {dtype.name}.")
    if maxval is None:
        if dtype.is_integer:
            raise ValueError(f"random_uniform needs a maxval to draw {dtype.name} numbers.")
        maxval = 1
    with name_scope(name, "random_uniform", [shape, minval, maxval]) as scope:
        extents = shape_tensor(shape)
        low = convert_to_tensor(minval, dtype, name="min")
        high = convert_to_tensor(maxval, dtype, name="max")
        if dtype.is_integer:
            return _draw("RandomUniformInt", extents, low, high, seed=seed, name=scope)
        unit = _draw("RandomUniform", extents, seed=seed, dtype=dtype)
        scaled = apply_tensor_op("Mul", unit, apply_tensor_op("Sub", high, low, name="sub"), name="mul")
        return apply_tensor_op("Add", scaled, low, name=scope)


def _scaled_normal(
    op_type: str, shape: TensorLike, mean: TensorLike, stddev: TensorLike, dtype: DTypeLike, seed: int | None, name: str
) -> Tensor:
    extents = shape_tensor(shape)
    centre = convert_to_tensor(mean, dtype, name="mean")
    spread = convert_to_tensor(stddev, dtype, name="stddev")
    standard = _draw(op_type, extents, seed=seed, dtype=dtype)
    return apply_tensor_op("Add", apply_tensor_op("Mul", standard, spread, name="mul"), centre, name=name)


@export("random_normal", "random.normal")
def random_normal(
    shape: TensorLike,
    mean: TensorLike = 0.0,
    stddev: TensorLike = 1.0,
    dtype: DTypeLike = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Draws from a normal distribution."""
    with name_scope(name, "random_normal", [shape, mean, stddev]) as scope:
        return _scaled_normal("RandomStandardNormal", shape, mean, stddev, dtype, seed, scope)


@export("truncated_normal", "random.truncated_normal")
def truncated_normal(
    shape: TensorLike,
    mean: TensorLike = 0.0,
    stddev: TensorLike = 1.0,
    dtype: DTypeLike = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Draws from a normal distribution, keeping only numbers within two standard deviations of the mean."""
    with name_scope(name, "truncated_normal", [shape, mean, stddev]) as scope:
        return _scaled_normal("TruncatedNormal", shape, mean, stddev, dtype, seed, scope)


@export("random_gamma", "random.gamma")
def random_gamma(
    shape: TensorLike,
    alpha: TensorLike,
    beta: TensorLike | None = None,
    dtype: DTypeLike = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Draws `shape` numbers from each gamma distribution with concentration `alpha` and rate `beta`.

    The result's shape is `shape` followed by the broadcast shape of the parameters.
    """
    with name_scope(name, "random_gamma", [shape, alpha, beta]):
        extents = convert_to_tensor(shape, dtypes.int32, name="shape")
        concentration = convert_to_tensor(alpha, dtype, name="alpha")
        rate = convert_to_tensor(1 if beta is None else beta, dtype, name="beta")
        draws = _draw("RandomGamma", extents, concentration + tf.zeros_like(rate), seed=seed)
        # A small alpha underflows to 0, which is outside the distribution.
        return apply_tensor_op("Maximum", draws / rate, np.finfo(rate.dtype.as_numpy_dtype).tiny)


@export("random_poisson", "random.poisson")
def random_poisson(
    lam: TensorLike,
    shape: TensorLike,
    dtype: DTypeLike = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Draws `shape` counts for each rate in `lam`. The result's shape is `shape` followed by that of `lam`."""
    with name_scope(name, "random_poisson", [lam, shape]):
        extents = convert_to_tensor(shape, dtypes.int32, name="shape")
        return _draw("RandomPoissonV2", extents, convert_to_tensor(lam, name="rate"), seed=seed, dtype=dtype)


@export("random_shuffle", "random.shuffle")
def random_shuffle(value: TensorLike, seed: int | None = None, name: str | None = None) -> Tensor:
    """Puts the rows of `value` in a random order."""
    return _draw("RandomShuffle", value, seed=seed, name=name)


@export("random.categorical")
def categorical(
    logits: TensorLike,
    num_samples: TensorLike,
    dtype: DTypeLike | None = None,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Draws [batch, num_samples] class indices, given [batch, classes] unnormalised log-probabilities."""
    with name_scope(name, "categorical", [logits]):
        weights = convert_to_tensor(logits, name="logits")
        return _draw("Multinomial", weights, num_samples, seed=seed, output_dtype=dtype)


@export("multinomial", "random.multinomial")
def multinomial(
    logits: TensorLike,
    num_samples: TensorLike,
    seed: int | None = None,
    name: str | None = None,
    output_dtype: DTypeLike | None = None,
) -> Tensor:
    """The older name of `tf.random.categorical`."""
    return categorical(logits, num_samples, output_dtype, seed, "multinomial" if name is None else name)


@export("random_crop", "image.random_crop")
def random_crop(value: TensorLike, size: TensorLike, seed: int | None = None, name: str | None = None) -> Tensor:
    """Cuts a block of shape `size` out of `value`, at a uniformly chosen offset."""
    with name_scope(name, "random_crop", [value, size]) as scope:
        whole = convert_to_tensor(value, name="value")
        extents = convert_to_tensor(size, dtypes.int32, name="size")
        # An oversized crop gets offset 0, so that the slice refuses it and names both sizes.
        offset_counts = tf.maximum(tf.shape(whole) - extents + 1, 1)
        draws = random_uniform(tf.shape(offset_counts), maxval=dtypes.int32.max, dtype=dtypes.int32, seed=seed)
        return apply_tensor_op("Slice", whole, draws % offset_counts, extents, name=scope)
