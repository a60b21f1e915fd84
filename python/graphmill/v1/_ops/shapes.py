"""Asking for a tensor's shape, and giving its elements another."""

from __future__ import annotations

from collections.abc import Sequence
from numbers import Integral

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.arguments import pick_alias
from graphmill.v1._framework.conversion import constant
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.sparse_tensor import SparseTensor, convert_to_tensor_or_sparse_tensor
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_shape import TensorShape
from graphmill.v1._framework.typing import DTypeLike, ShapeLike, TensorLike

_INT32_MAX = 2**31 - 1


def _fits(count: int, out_type: DTypeLike) -> bool:
    """Whether a constant can answer for the op, which otherwise words the refusal."""
    dtype = dtypes.as_dtype(out_type)
    return dtype == dtypes.int64 or (dtype == dtypes.int32 and count <= _INT32_MAX)


def extent(x: Tensor, axis: int) -> int | Tensor:
    """Returns one dimension of a tensor: a number if its static shape has it, and otherwise an int32 scalar."""
    known = None if x.shape.ndims is None else x.shape.as_list()[axis]
    return shape(x)[axis] if known is None else known


@export("shape")
def shape(input: TensorLike, name: str | None = None, out_type: DTypeLike = dtypes.int32) -> Tensor:
    """Returns the shape of a tensor as a vector, which is a constant if the static shape is fully known."""
    with name_scope(name, "Shape", [input]) as scope:
        x = convert_to_tensor_or_sparse_tensor(input)
        if isinstance(x, SparseTensor):
            return apply_tensor_op("Cast", x.dense_shape, DstT=out_type, name=scope)
        if x.shape.is_fully_defined() and _fits(max(x.shape.as_list(), default=0), out_type):
            return constant(x.shape.as_list(), out_type, name=scope)
        return apply_tensor_op("Shape", x, out_type=out_type, name=scope)


@export("shape_n")
def shape_n(input: Sequence[TensorLike], out_type: DTypeLike = dtypes.int32, name: str | None = None) -> list[Tensor]:
    """Returns the shape of each tensor."""
    return list(apply_op("ShapeN", input, out_type=out_type, name=name))


@export("size")
def size(input: TensorLike, name: str | None = None, out_type: DTypeLike = dtypes.int32) -> Tensor:
    """Returns the number of elements of a tensor."""
    with name_scope(name, "Size", [input]) as scope:
        x = convert_to_tensor_or_sparse_tensor(input)
        if isinstance(x, SparseTensor):
            return apply_tensor_op("Prod", tf.cast(x.dense_shape, out_type), 0, name=scope)
        count = x.shape.num_elements()
        if count is not None and _fits(count, out_type):
            return constant(count, out_type, name=scope)
        return apply_tensor_op("Size", x, out_type=out_type, name=scope)


@export("rank")
def rank(input: TensorLike, name: str | None = None) -> Tensor:
    """Returns the number of dimensions of a tensor."""
    with name_scope(name, "Rank", [input]) as scope:
        x = convert_to_tensor_or_sparse_tensor(input)
        if isinstance(x, SparseTensor):
            return size(x.dense_shape, name=scope)
        if x.shape.ndims is not None:
            return constant(x.shape.ndims, dtypes.int32, name=scope)
        return apply_tensor_op("Rank", x, name=scope)


@export("reshape", "manip.reshape")
def reshape(tensor: TensorLike, shape: TensorLike, name: str | None = None) -> Tensor:
    """Returns the same elements, in row-major order, in another shape. One dimension may be -1: whatever fits."""
    return apply_tensor_op("Reshape", tensor, shape, name=name)


@export("expand_dims")
def expand_dims(
    input: TensorLike, axis: TensorLike | None = None, name: str | None = None, dim: TensorLike | None = None
) -> Tensor:
    """Inserts a dimension of 1 at `axis`, whose older name is `dim`."""
    axis = pick_alias("axis", axis, "dim", dim)
    if axis is None:
        raise ValueError("tf.expand_dims needs an axis at which to insert the dimension.")
    return apply_tensor_op("ExpandDims", input, axis, name=name)


@export("squeeze")
def squeeze(
    input: TensorLike,
    axis: int | Sequence[int] | None = None,
    name: str | None = None,
    squeeze_dims: int | Sequence[int] | None = None,
) -> Tensor:
    """Removes dimensions of 1: those in `axis`, whose older name is `squeeze_dims`, or else all of them."""
    axes = pick_alias("axis", axis, "squeeze_dims", squeeze_dims)
    return apply_tensor_op("Squeeze", input, squeeze_dims=[axes] if isinstance(axes, Integral) else axes, name=name)


@export("broadcast_dynamic_shape")
def broadcast_dynamic_shape(shape_x: TensorLike, shape_y: TensorLike) -> Tensor:
    """Returns the shape, as a vector, that tensors of these two shapes broadcast to."""
    return apply_tensor_op("BroadcastArgs", shape_x, shape_y)


@export("broadcast_static_shape")
def broadcast_static_shape(shape_x: ShapeLike, shape_y: ShapeLike) -> TensorShape:
    """Returns the static shape that tensors of these two static shapes broadcast to."""
    # The engine's own rule answers, in a graph that nobody else sees.
    with tf.Graph().as_default():
        x, y = (tf.placeholder(dtypes.float32, operand) for operand in (shape_x, shape_y))
        return apply_tensor_op("Add", x, y).shape
