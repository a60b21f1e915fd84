"""Between ragged tensors and dense or sparse ones. These are methods of RaggedTensor."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_op
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.sparse_tensor import SparseLike, SparseTensor, as_sparse
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import DTypeLike, TensorLike
from graphmill.v1._ragged import partitions


def _unpadded_lengths(rows: Tensor, padding: TensorLike) -> Any:
    differs = tf.not_equal(rows, convert_to_tensor(padding, rows.dtype.base_dtype, name="padding"))
    counts = tf.cast(tf.reduce_any(differs, tf.range(2, tf.rank(rows))), dtypes.int32)
    return tf.maximum(tf.reduce_max(counts * tf.range(1, tf.shape(rows)[1] + 1), 1), 0)


def from_tensor(
    tensor: TensorLike,
    lengths: TensorLike | None = None,
    padding: TensorLike | None = None,
    ragged_rank: int = 1,
    name: str | None = None,
    row_splits_dtype: DTypeLike = dtypes.int64,
) -> Any:
    """Takes a dense tensor, whose innermost ragged rows end at `lengths`, or before any `padding` at their ends."""
    if lengths is not None and padding is not None:
        raise ValueError("Give lengths or padding, not both.")
    if ragged_rank < 1:
        raise ValueError(f"ragged_rank must be at least 1, but is {ragged_rank}.")
    with name_scope(name, "RaggedFromTensor", [tensor, lengths, padding]):
        rows = convert_to_tensor(tensor, name="tensor")
        rows.shape.with_rank_at_least(ragged_rank + 1)
        extents = tf.shape(rows, out_type=row_splits_dtype)
        if ragged_rank > 1 or (lengths is None and padding is None):
            values = tf.reshape(rows, tf.concat([[extents[0] * extents[1]], extents[2:]], 0))
            if ragged_rank > 1:
                values = from_tensor(values, lengths, padding, ragged_rank - 1, None, row_splits_dtype)
            return tf.RaggedTensor.from_row_splits(values, tf.range(extents[0] + 1) * extents[1], validate=False)
        wanted = _unpadded_lengths(rows, padding) if lengths is None else partitions.as_partition(lengths, "lengths")
        kept = tf.clip_by_value(tf.cast(wanted, row_splits_dtype), 0, extents[1])
        kept.set_shape(rows.shape[:1])
        values = tf.boolean_mask(rows, tf.sequence_mask(kept, extents[1]))
        return tf.RaggedTensor.from_row_lengths(values, kept, validate=False)


def to_tensor(self: Any, default_value: TensorLike | None = None, name: str | None = None) -> Any:
    """Returns a dense tensor, in which the rows are padded with `default_value`, or else with zeros."""
    with name_scope(name, "RaggedToTensor", [self.row_splits]):
        values = self.values if self.ragged_rank == 1 else self.values.to_tensor(default_value)
        filler = tf.zeros([], values.dtype) if default_value is None else convert_to_tensor(default_value, values.dtype)
        supply = tf.concat([values, tf.broadcast_to(filler, tf.shape(values)[1:])[None]], 0)
        lengths = self.row_lengths()
        columns = tf.range(tf.maximum(tf.reduce_max(lengths), 0))
        places = tf.where_v2(columns < lengths[:, None], self.row_starts()[:, None] + columns, self.row_splits[-1])
        dense = tf.gather(supply, places)
        dense.set_shape(self.shape)
        return dense


def from_sparse(st_input: SparseLike, name: str | None = None, row_splits_dtype: DTypeLike = dtypes.int64) -> Any:
    """Takes a sparse matrix whose entries are in order and fill each row from the left."""
    with name_scope(name, "RaggedFromSparse"):
        sparse = as_sparse(st_input)
        if sparse.shape.ndims not in (None, 2):
            raise ValueError(f"st_input must be a matrix, but has shape {sparse.shape}.")
        rows, columns = tf.unstack(tf.cast(sparse.indices, row_splits_dtype), 2, 1)
        ragged = tf.RaggedTensor.from_value_rowids(sparse.values, rows, sparse.dense_shape[0])
        rule = "The entries must fill each row from the left, without gaps. The rows' splits are"
        splits = partitions.checked(ragged.row_splits, tf.equal(columns, ragged._columns()), rule)
        return tf.RaggedTensor.from_row_splits(sparse.values, splits, validate=False)


def to_sparse(self: Any, name: str | None = None) -> SparseTensor:
    """Returns a sparse tensor with the same elements."""
    with name_scope(name, "RaggedToSparse", [self.row_splits]):
        indices, _, shape = apply_op("RaggedTensorToSparse", list(self.nested_row_splits), self.flat_values)
        return SparseTensor(indices, tf.reshape(self.flat_values, [-1]), shape)
