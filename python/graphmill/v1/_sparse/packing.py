"""A sparse tensor as a dense one that queues and datasets can batch: three strings, or a handle."""

from __future__ import annotations

from typing import Any

from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.operation import Operation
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


def add_sparse_to_tensors_map(
    sp_input: SparseLike, container: str | None = None, shared_name: str | None = None, name: str | None = None
) -> Tensor:
    """Keeps a sparse tensor in the session, and returns an int64 handle by which it can be taken once."""
    parts = as_sparse(sp_input)._components()
    return apply_tensor_op("AddSparseToTensorsMap", *parts, container=container, shared_name=shared_name, name=name)


def add_many_sparse_to_tensors_map(
    sp_input: SparseLike, container: str | None = None, shared_name: str | None = None, name: str | None = None
) -> Tensor:
    """Keeps each slice along the first axis, and returns a vector of handles."""
    parts = as_sparse(sp_input)._components()
    return apply_tensor_op("AddManySparseToTensorsMap", *parts, container=container, shared_name=shared_name, name=name)


def take_many_sparse_from_tensors_map(
    sparse_map_op: Operation, sparse_handles: TensorLike, rank: int | None = None, name: str | None = None
) -> SparseTensor:
    """Takes the sparse tensors that `sparse_map_op` has kept, and stacks them into one of rank `rank`."""
    parts = apply_op(
        "TakeManySparseFromTensorsMap",
        sparse_handles,
        dtype=sparse_map_op.get_attr("T"),
        container=sparse_map_op.get_attr("container"),
        shared_name=sparse_map_op.get_attr("shared_name") or sparse_map_op.name,
        name=name,
    )
    return _with_rank(parts, rank)
