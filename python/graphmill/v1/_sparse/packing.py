"""A sparse tensor as a dense one that queues and datasets can batch: three strings or variants."""

from __future__ import annotations

from typing import Any

from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.sparse_tensor import SparseLike, SparseTensor, as_sparse
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import DTypeLike, TensorLike


def _with_rank(parts: Any, rank: int | None) -> SparseTensor:
    indices, values, shape = parts
    indices.set_shape([None, rank])
    shape.set_shape([rank])
    return SparseTensor(indices, values, shape)


@entry_point
def serialize_sparse(sp_input: SparseLike, name: str | None = None, out_type: DTypeLike = dtypes.string) -> Tensor:
    """Returns a vector of three strings or variants: the indices, the values and the shape."""
    return apply_tensor_op("SerializeSparse", *as_sparse(sp_input)._components(), out_type=out_type, name=name)


@entry_point
def serialize_many_sparse(sp_input: SparseLike, name: str | None = None, out_type: DTypeLike = dtypes.string) -> Tensor:
    """Returns a row of what serialize_sparse gives for each slice along the first axis."""
    return apply_tensor_op("SerializeManySparse", *as_sparse(sp_input)._components(), out_type=out_type, name=name)


@entry_point
def deserialize_sparse(
    serialized_sparse: TensorLike, dtype: DTypeLike, rank: int | None = None, name: str | None = None
) -> SparseTensor:
    """Undoes serialize_sparse. The axes before the last become the first axes of the result, whose rank is `rank`."""
    return _with_rank(apply_op("DeserializeSparse", serialized_sparse, dtype=dtype, name=name), rank)


@entry_point
def deserialize_many_sparse(
    serialized_sparse: TensorLike, dtype: DTypeLike, rank: int | None = None, name: str | None = None
) -> SparseTensor:
    """Stacks the sparse tensor of each row into one of rank `rank`, whose axes are as long as in the longest."""
    return _with_rank(apply_op("DeserializeManySparse", serialized_sparse, dtype=dtype, name=name), rank)
