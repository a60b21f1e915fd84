"""Small functions on dense and sparse tensors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.sparse_tensor import SparseTensor
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import TensorLike


@entry_point
def required_space_to_batch_paddings(
    input_shape: TensorLike, block_shape: TensorLike, base_paddings: TensorLike | None = None, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """Returns the paddings that make each extent a multiple of its block, and the crops that undo the added part."""
    with name_scope(name, "required_space_to_batch_paddings", [input_shape, block_shape]):
        extents = convert_to_tensor(input_shape, dtypes.int32, name="input_shape")
        blocks = convert_to_tensor(block_shape, dtypes.int32, name="block_shape")
        extents.shape.with_rank(1).assert_is_compatible_with(blocks.shape)
        zeros = tf.zeros_like(blocks)
        before, after = (zeros, zeros) if base_paddings is None else tf.unstack(tf.cast(base_paddings, tf.int32), 2, 1)
        added = -(extents + before + after) % blocks
        return tf.stack([before, after + added], 1, name="paddings"), tf.stack([zeros, added], 1, name="crops")


@entry_point
def normalize(
    tensor: TensorLike, ord: Any = "euclidean", axis: int | Sequence[int] | None = None, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """Returns the tensor over its `tf.norm`, and that norm with the reduced axes kept."""
    with name_scope(name, "normalize", [tensor]):
        x = convert_to_tensor(tensor, name="tensor")
        norm = tf.cast(tf.norm(x, ord, axis, keepdims=True), x.dtype.base_dtype)
        return x / norm, norm


@entry_point
def sparse_from_dense(tensor: TensorLike, name: str | None = None) -> SparseTensor:
    """Returns the elements that are not zero, as a sparse tensor."""
    with name_scope(name, "dense_to_sparse", [tensor]):
        dense = convert_to_tensor(tensor, name="tensor")
        indices = tf.where(tf.not_equal(dense, tf.zeros_like(dense)))
        return SparseTensor(indices, tf.gather_nd(dense, indices), tf.shape(dense, out_type=dtypes.int64))
