"""Extents for composite functions: Python integers where they are known, so that static shapes follow, else tensors."""

from __future__ import annotations

import numbers
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.constants import constant_value
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike


def extent_of(x: Tensor, axis: int) -> Any:
    """Returns the length of one axis."""
    known = x.shape[axis].value if x.shape.ndims is not None else None
    return tf.shape(x)[axis] if known is None else known


def as_extent(value: TensorLike, name: str) -> Any:
    """Returns an argument that must be one integer."""
    if isinstance(value, numbers.Integral):
        return int(value)
    tensor = convert_to_tensor(value, name=name)
    if tensor.shape.ndims not in (None, 0):
        raise ValueError(f"{name} must be a scalar, but has shape {tensor.shape}.")
    if not tensor.dtype.is_integer:
        raise TypeError(f"{name} must be an integer, but is {value!r}.")
    known = constant_value(tensor)
    return tf.cast(tensor, dtypes.int32) if known is None else int(known)


def at_least_zero(extent: Any) -> Any:
    """Returns the extent, or 0 in place of a negative one."""
    return max(extent, 0) if isinstance(extent, int) else tf.maximum(extent, 0)


def pad_axis(x: Tensor, axis: int, before: Any, after: Any, value: TensorLike = 0) -> Tensor:
    """Pads the two ends of one axis, whether or not the rank is known."""
    if isinstance(before, int) and isinstance(after, int) and before == after == 0:
        return x
    if x.shape.ndims is None:
        rank = tf.rank(x)
        paddings = tf.one_hot(axis % rank, rank, dtype=dtypes.int32)[:, None] * [before, after]
    else:
        paddings = [[before, after] if each == axis % x.shape.ndims else [0, 0] for each in range(x.shape.ndims)]
    padded: Tensor = tf.pad(x, paddings, constant_values=value)
    return padded


def fit_last_axis(x: Tensor, length: Any) -> Tensor:
    """Cuts the last axis, or pads it with zeros, to this length."""
    fitted: Tensor = pad_axis(x, -1, 0, at_least_zero(length - extent_of(x, -1)))[..., :length]
    fitted.set_shape(x.shape[:-1].concatenate([length if isinstance(length, int) else None]))
    return fitted
