"""Random tensors that are a function of `seed`, a tensor of two integers: the same seed gives the same numbers."""

from __future__ import annotations

from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import DTypeLike, TensorLike
from graphmill.v1._ops.random_draws import shape_tensor


@entry_point
def stateless_uniform(
    shape: TensorLike,
    seed: TensorLike,
    minval: TensorLike = 0,
    maxval: TensorLike | None = None,
    dtype: DTypeLike = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """Draws uniformly from [minval, maxval). For floats `maxval` defaults to 1; integers need it."""
    dtype = dtypes.as_dtype(dtype)
    if not dtype.is_floating and dtype not in (dtypes.int32, dtypes.int64):
        raise ValueError(f"stateless_uniform draws floats, int32 or int64, not {dtype.name}.")
    if maxval is None and dtype.is_integer:
        raise ValueError(f"stateless_uniform needs a maxval to draw {dtype.name} numbers.")
    with name_scope(name, "stateless_random_uniform", [shape, seed, minval, maxval]) as scope:
        extents = shape_tensor(shape)
        low = convert_to_tensor(minval, dtype, name="min")
        high = convert_to_tensor(1 if maxval is None else maxval, dtype, name="max")
        if dtype.is_integer:
            return apply_tensor_op("StatelessRandomUniformInt", extents, seed, low, high, name=scope)
        unit = apply_tensor_op("StatelessRandomUniform", extents, seed, dtype=dtype)
        return apply_tensor_op("Add", unit * (high - low), low, name=scope)


@entry_point
def stateless_normal(
    shape: TensorLike,
    seed: TensorLike,
    mean: TensorLike = 0.0,
    stddev: TensorLike = 1.0,
    dtype: DTypeLike = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """Draws from a normal distribution."""
    with name_scope(name, "stateless_random_normal", [shape, seed, mean, stddev]) as scope:
        standard = apply_tensor_op("StatelessRandomNormal", shape_tensor(shape), seed, dtype=dtype)
        return apply_tensor_op("Add", standard * stddev, mean, name=scope)


@entry_point
def stateless_truncated_normal(
    shape: TensorLike,
    seed: TensorLike,
    mean: TensorLike = 0.0,
    stddev: TensorLike = 1.0,
    dtype: DTypeLike = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """Draws from a normal distribution, keeping only numbers within two standard deviations of the mean."""
    with name_scope(name, "stateless_truncated_normal", [shape, seed, mean, stddev]) as scope:
        standard = apply_tensor_op("StatelessTruncatedNormal", shape_tensor(shape), seed, dtype=dtype)
        return apply_tensor_op("Add", standard * stddev, mean, name=scope)


@entry_point
def stateless_categorical(
    logits: TensorLike,
    num_samples: TensorLike,
    seed: TensorLike,
    dtype: DTypeLike = dtypes.int64,
    name: str | None = None,
) -> Tensor:
    """Draws [batch, num_samples] class indices, given [batch, classes] unnormalised log-probabilities."""
    with name_scope(name, "stateless_categorical", [logits, seed]):
        weights = convert_to_tensor(logits, name="logits")
        return apply_tensor_op("StatelessMultinomial", weights, num_samples, seed, output_dtype=dtype)


@entry_point
def stateless_multinomial(
    logits: TensorLike,
    num_samples: TensorLike,
    seed: TensorLike,
    output_dtype: DTypeLike = dtypes.int64,
    name: str | None = None,
) -> Tensor:
    """The older name of `tf.random.stateless_categorical`."""
    return stateless_categorical(logits, num_samples, seed, output_dtype, name or "stateless_multinomial")
