"""Tensors made of one or two repeated values."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import constant, convert_to_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor, TensorOperators
from graphmill.v1._framework.tensor_shape import TensorShape, as_shape
from graphmill.v1._framework.typing import DTypeLike, TensorLike

# Below this many elements a constant costs little, and lets tf.get_static_value and shape rules see the value.
_LARGEST_CONSTANT = 1000


def _element(dtype: dtypes.DType, is_one: bool) -> Any:
    if dtype == dtypes.string:
        if is_one:
            raise TypeError("A tensor of strings has no ones; tf.fill repeats any string.")
        return ""
    return is_one if dtype == dtypes.bool_ else int(is_one)


def _static_shape(shape: Any) -> TensorShape:
    """Returns what a shape argument says without running anything."""
    items = shape if isinstance(shape, (list, tuple)) else [shape]
    if any(isinstance(item, TensorOperators) for item in items):
        return TensorShape(None)
    try:
        return as_shape(shape)
    except (TypeError, ValueError):
        return TensorShape(None)  # Fill says what is wrong with it.


def _filled(shape: Any, dtype: DTypeLike, is_one: bool, name: str | None) -> Tensor:
    dtype = dtypes.as_dtype(dtype).base_dtype
    element = _element(dtype, is_one)
    with name_scope(name, "ones" if is_one else "zeros", [shape]) as scope:
        static_shape = _static_shape(shape)
        count = static_shape.num_elements()
        if count is not None and count < _LARGEST_CONSTANT:
            return constant(element, dtype, static_shape.as_list(), name=scope)
        dims = convert_to_tensor(shape if count is None else static_shape, preferred_dtype=dtypes.int32)
        if dims.shape.ndims == 0:
            dims = tf.reshape(dims, [1])
        return fill(dims, constant(element, dtype), name=scope)


def _filled_like(tensor: TensorLike, dtype: DTypeLike | None, is_one: bool, name: str | None, optimize: bool) -> Tensor:
    with name_scope(name, "ones_like" if is_one else "zeros_like", [tensor]) as scope:
        x = convert_to_tensor(tensor, name="tensor")
        wanted = dtypes.as_dtype(x.dtype if dtype is None else dtype).base_dtype
        if optimize and x.shape.is_fully_defined() and wanted != dtypes.variant:
            return _filled(x.shape, wanted, is_one, scope)
        if wanted == x.dtype.base_dtype:
            return apply_tensor_op("OnesLike" if is_one else "ZerosLike", x, name=scope)
        return _filled(apply_tensor_op("Shape", x), wanted, is_one, scope)


@export("fill")
def fill(dims: TensorLike, value: TensorLike, name: str | None = None) -> Tensor:
    """Returns a tensor of shape `dims` whose every element is the scalar `value`."""
    return apply_tensor_op("Fill", dims, value, name=name)


@export("zeros")
def zeros(shape: TensorLike, dtype: DTypeLike = dtypes.float32, name: str | None = None) -> Tensor:
    """Returns a tensor of zeros, which for bool are False and for strings are empty."""
    return _filled(shape, dtype, False, name)


@export("ones")
def ones(shape: TensorLike, dtype: DTypeLike = dtypes.float32, name: str | None = None) -> Tensor:
    """Returns a tensor of ones, which for bool are True."""
    return _filled(shape, dtype, True, name)


@export("zeros_like")
def zeros_like(
    tensor: TensorLike, dtype: DTypeLike | None = None, name: str | None = None, optimize: bool = True
) -> Tensor:
    """Returns zeros in the shape of `tensor`. With `optimize`, a fully known shape spares computing `tensor`."""
    return _filled_like(tensor, dtype, False, name, optimize)


@export("ones_like")
def ones_like(
    tensor: TensorLike, dtype: DTypeLike | None = None, name: str | None = None, optimize: bool = True
) -> Tensor:
    """Returns ones in the shape of `tensor`. With `optimize`, a fully known shape spares computing `tensor`."""
    return _filled_like(tensor, dtype, True, name, optimize)


@export("one_hot")
def one_hot(
    indices: TensorLike,
    depth: TensorLike,
    on_value: TensorLike | None = None,
    off_value: TensorLike | None = None,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    name: str | None = None,
) -> Tensor:
    """Turns each index into `depth` elements along a new axis, by default the last.

    The element at the index is `on_value` (1) and the others are `off_value` (0), so an index outside [0, depth) gives
    off values alone. The dtype is that of the values, or float32 if neither they nor `dtype` are given.
    """
    with name_scope(name, "one_hot", [indices, depth, on_value, off_value]) as scope:
        given = {
            key: convert_to_tensor(value, name=key, preferred_dtype=dtype)
            for key, value in [("on_value", on_value), ("off_value", off_value)]
            if value is not None
        }
        if dtype is None:
            dtype = next(iter(given.values())).dtype if given else dtypes.float32
        dtype = dtypes.as_dtype(dtype).base_dtype
        for key, is_one in [("on_value", True), ("off_value", False)]:
            if key not in given:
                given[key] = constant(_element(dtype, is_one), dtype, name=key)
            elif given[key].dtype.base_dtype != dtype:
                raise TypeError(f"tf.one_hot makes {dtype.name}, but {key} is {given[key].dtype.name}.")
        return apply_tensor_op("OneHot", indices, depth, given["on_value"], given["off_value"], axis=axis, name=scope)


@export("sequence_mask")
def sequence_mask(
    lengths: TensorLike, maxlen: TensorLike | None = None, dtype: DTypeLike = dtypes.bool_, name: str | None = None
) -> Tensor:
    """Marks the first `lengths[...]` of `maxlen` positions along a new last axis. `maxlen` defaults to the longest."""
    with name_scope(name, "SequenceMask", [lengths, maxlen]):
        lengths = convert_to_tensor(lengths)
        if maxlen is None:
            maxlen = tf.maximum(tf.reduce_max(lengths), 0)
        maxlen = convert_to_tensor(maxlen)
        if maxlen.shape.ndims not in (None, 0):
            raise ValueError(f"maxlen must be a scalar, but has shape {maxlen.shape}.")
        positions = tf.range(constant(0, maxlen.dtype.base_dtype), maxlen)
        mask = apply_tensor_op("Less", positions, tf.cast(tf.expand_dims(lengths, -1), positions.dtype))
        return mask if dtype is None else convert_to_tensor(tf.cast(mask, dtype))
