"""Limiting the values or the norms of tensors, and of sparse gradients."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import (
    constant,
    convert_to_tensor,
)
from graphmill.v1._framework.indexed_slices import IndexedSlices
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike


def _values_of(t: Any, name: str | None = None) -> Tensor:
    return convert_to_tensor(t.values if isinstance(t, IndexedSlices) else t, name=name)


def _like(original: Any, values: Tensor) -> Any:
    """Gives new values the form of `original`: dense, or the same rows."""
    if isinstance(original, IndexedSlices):
        return IndexedSlices(values, original.indices, original.dense_shape)
    return values


def _require_same_shape(values: Tensor, result: Tensor, limit: str) -> None:
    if not values.shape.is_compatible_with(result.shape):
        raise ValueError(f"{limit} must broadcast to the shape of t, {values.shape}, but makes it {result.shape}.")


def _as_list(t_list: Any) -> list[Any]:
    if not isinstance(t_list, Sequence) or isinstance(t_list, str):
        raise TypeError(f"t_list must be a list or tuple of tensors, but is of type {type(t_list).__name__}.")
    return list(t_list)


@export("clip_by_value")
def clip_by_value(t: Any, clip_value_min: TensorLike, clip_value_max: TensorLike, name: str | None = None) -> Any:
    """Limits the elements of a tensor or IndexedSlices to a range."""
    with name_scope(name, "clip_by_value", [t, clip_value_min, clip_value_max]) as scope:
        values = _values_of(t, "t")
        capped = tf.minimum(values, clip_value_max)
        _require_same_shape(values, capped, "clip_value_max")
        clipped = tf.maximum(capped, clip_value_min, name=scope)
        _require_same_shape(values, clipped, "clip_value_min")
        return _like(t, clipped)


@export("clip_by_norm")
def clip_by_norm(t: Any, clip_norm: TensorLike, axes: Any = None, name: str | None = None) -> Any:
    """Scales a tensor or IndexedSlices down so that its L2 norm over `axes`, by default all, is at most `clip_norm`."""
    with name_scope(name, "clip_by_norm", [t, clip_norm]) as scope:
        values = _values_of(t, "t")
        squares = tf.reduce_sum(values * values, axes, keepdims=True)
        # The root's slope at zero is infinite, and would make the gradient NaN.
        is_positive = squares > 0
        norm = tf.where(is_positive, tf.sqrt(tf.where(is_positive, squares, tf.ones_like(squares))), squares)
        scaled = values * clip_norm
        _require_same_shape(values, scaled, "clip_norm")
        return _like(t, tf.identity(scaled / tf.maximum(norm, clip_norm), name=scope))


@export("clip_by_average_norm")
def clip_by_average_norm(t: TensorLike, clip_norm: TensorLike, name: str | None = None) -> Tensor:
    """Scales a tensor down so that its L2 norm, divided by its number of elements, is at most `clip_norm`."""
    with name_scope(name, "clip_by_average_norm", [t, clip_norm]) as scope:
        values = convert_to_tensor(t, name="t")
        limit = tf.cast(tf.size(values), values.dtype.base_dtype) * clip_norm
        return apply_tensor_op("Identity", clip_by_norm(values, limit), name=scope)


@export("global_norm", "linalg.global_norm")
def global_norm(t_list: Sequence[Any], name: str | None = None) -> Tensor:
    """Returns the L2 norm of all the tensors and IndexedSlices together. None is skipped."""
    present = [t for t in _as_list(t_list) if t is not None]
    with name_scope(name, "global_norm", present):
        halves = [tf.nn.l2_loss(_values_of(t)) for t in present]
        total = tf.add_n(halves) if halves else constant(0.0)
        return apply_tensor_op("Sqrt", total * 2, name="global_norm")


@export("clip_by_global_norm")
def clip_by_global_norm(
    t_list: Sequence[Any], clip_norm: TensorLike, use_norm: TensorLike | None = None, name: str | None = None
) -> tuple[list[Any], Any]:
    """Scales all the tensors by one factor so that their `global_norm` is at most `clip_norm`.

    Returns the scaled tensors and the norm before scaling, which `use_norm` supplies if it is known already. None
    stays None. A norm that is not finite makes everything NaN.
    """
    tensors = _as_list(t_list)
    given_norm = global_norm(tensors, name) if use_norm is None else use_norm
    with name_scope(name, "clip_by_global_norm", [*tensors, clip_norm]):
        norm = convert_to_tensor(given_norm, name="norm")
        limit = convert_to_tensor(clip_norm, dtype=norm.dtype.base_dtype, name="clip_norm")
        nonzero = tf.maximum(norm, np.finfo(limit.dtype.as_numpy_dtype).tiny)  # 1 / 0 would stop --check-numerics.
        factor = limit * tf.minimum(1 / nonzero, 1 / limit)
        factor = tf.where(tf.is_finite(norm), factor, constant(math.nan, dtype=factor.dtype))
        return [None if t is None else _like(t, _values_of(t) * factor) for t in tensors], given_norm
