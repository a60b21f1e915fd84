"""Between sparse tensors and dense ones, and between ids and positions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import convert
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.sparse_tensor import SparseLike, SparseTensor, SparseTensorValue, as_sparse
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import DTypeLike, TensorLike
from graphmill.v1._sparse.shapes import sparse_reorder


@entry_point
def sparse_tensor_to_dense(
    sp_input: SparseLike, default_value: TensorLike = None, validate_indices: bool = True, name: str | None = None
) -> Tensor:
    """Returns the dense tensor, with `default_value`, or else zero, where there is no entry.

    With `validate_indices` the entries must be in row-major order, without repeats.
    """
    x = as_sparse(sp_input)
    if default_value is None:
        default_value = "" if x.dtype == dtypes.string else x.dtype.as_numpy_dtype(0)
    inputs = x.indices, x.dense_shape, x.values, default_value
    return apply_tensor_op("SparseToDense", *inputs, validate_indices=validate_indices, name=name)


def _placed_by_ids(ids: Sequence[SparseTensor], values: Tensor, vocab_sizes: Sequence[TensorLike]) -> SparseTensor:
    """Replaces the last axis of the ids with one axis for each of them, along which the id is the position."""
    columns = [tf.expand_dims(tf.cast(each.values, dtypes.int64), 1) for each in ids]
    sizes = [tf.cast(convert(size, preferred_dtype=dtypes.int64), dtypes.int64) for size in vocab_sizes]
    indices = tf.concat([ids[0].indices[:, :-1], *columns], 1)
    return SparseTensor(indices, values, tf.concat([ids[0].dense_shape[:-1], sizes], 0))


@entry_point
def sparse_merge(
    sp_ids: Any, sp_values: SparseLike, vocab_size: Any, name: str | None = None, already_sorted: bool = False
) -> SparseTensor:
    """Moves each of `sp_values` along the last axis to its id. Lists of ids and sizes give an axis for each."""
    is_one = isinstance(sp_ids, (SparseTensor, SparseTensorValue))
    if is_one == isinstance(vocab_size, (list, tuple)):
        raise TypeError(f"sp_ids and vocab_size must both be lists, or neither, but vocab_size is {vocab_size!r}.")
    ids = [as_sparse(each) for each in ([sp_ids] if is_one else sp_ids)]
    sizes = [vocab_size] if is_one else vocab_size
    if len(ids) != len(sizes):
        raise ValueError(f"sp_ids has {len(ids)} tensors but vocab_size has {len(sizes)} sizes; the two must match.")
    with name_scope(name, "SparseMerge", ids):
        merged = _placed_by_ids(ids, as_sparse(sp_values).values, sizes)
        return merged if already_sorted else sparse_reorder(merged)


@entry_point
def sparse_to_indicator(sp_input: SparseLike, vocab_size: TensorLike, name: str | None = None) -> Tensor:
    """Returns a dense bool tensor whose last axis says which of the ids each row holds."""
    ids = as_sparse(sp_input)
    with name_scope(name, "SparseToIndicator", [ids]) as scope:
        marks = _placed_by_ids([ids], tf.fill(tf.shape(ids.values), True), [vocab_size])
        return sparse_tensor_to_dense(marks, validate_indices=False, name=scope)


@entry_point
def sparse_eye(
    num_rows: TensorLike,
    num_columns: TensorLike | None = None,
    dtype: DTypeLike = dtypes.float32,
    name: str | None = None,
) -> SparseTensor:
    """Returns a sparse matrix with ones on its diagonal."""
    with name_scope(name, "eye", [num_rows, num_columns]):
        rows = tf.cast(num_rows, dtypes.int64)
        columns = rows if num_columns is None else tf.cast(num_columns, dtypes.int64)
        diagonal = tf.range(tf.minimum(rows, columns))
        return SparseTensor(tf.stack([diagonal, diagonal], 1), tf.ones_like(diagonal, dtype), [rows, columns])


@entry_point
def dense_to_sparse(
    tensor: TensorLike, eos_token: TensorLike = 0, outputs_collections: Any = None, scope: Any = None
) -> SparseTensor:
    """Returns the elements that differ from `eos_token`, as a sparse tensor."""
    with tf.variable_scope(scope, "dense_to_sparse", [tensor]):
        dense = convert(tensor)
        indices = tf.where(tf.not_equal(dense, eos_token))
        result = SparseTensor(indices, tf.gather_nd(dense, indices), tf.shape(dense, out_type=dtypes.int64))
        if outputs_collections:
            tf.add_to_collections(outputs_collections, result)
        return result
