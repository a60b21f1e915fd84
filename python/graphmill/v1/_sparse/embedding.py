"""Combining the embeddings of a varying number of ids for each example."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.sparse_tensor import SparseTensor, as_sparse
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._sparse.pieces import sparse_fill_empty_rows, sparse_retain
from graphmill.v1._sparse.shapes import sparse_reshape

_SEGMENT_OPS = {"sum": "SparseSegmentSum", "mean": "SparseSegmentMean", "sqrtn": "SparseSegmentSqrtN"}


def _weighted(rows: Tensor, weights: Tensor, examples: Tensor, combiner: str, name: str) -> Tensor:
    column_shape = tf.concat([tf.shape(weights), tf.ones([tf.rank(rows) - 1], dtypes.int32)], 0)
    column = tf.reshape(tf.cast(weights, rows.dtype), column_shape)
    total = tf.segment_sum(rows * column, examples)
    if combiner == "mean":
        total /= tf.segment_sum(column, examples)
    elif combiner == "sqrtn":
        total /= tf.sqrt(tf.segment_sum(tf.square(column), examples))
    result = apply_tensor_op("Identity", total, name=name)
    result.set_shape(tf.TensorShape([None]).concatenate(rows.shape[1:]))
    return result


@entry_point
def embedding_lookup_sparse(
    params: Any,
    sp_ids: SparseTensor,
    sp_weights: SparseTensor | None,
    partition_strategy: str = "mod",
    name: str | None = None,
    combiner: str | None = None,
    max_norm: TensorLike | None = None,
) -> Tensor:
    """Returns for each row of `sp_ids`, up to the last that has any, the weighted "mean", "sum" or "sqrtn" of its ids'
    embeddings. "sqrtn" divides the sum by the norm of the weights.
    """
    combiner = "mean" if combiner is None else combiner
    if combiner not in _SEGMENT_OPS:
        raise ValueError(f"combiner must be 'mean', 'sqrtn' or 'sum', but is {combiner!r}.")
    ids = as_sparse(sp_ids)
    with name_scope(name, "embedding_lookup_sparse", [ids]) as scope:
        examples = tf.cast(ids.indices[:, 0], dtypes.int32)
        if sp_weights is not None:
            weights = as_sparse(sp_weights).values
            if not weights.shape.is_compatible_with(ids.values.shape):
                raise ValueError(f"There are {ids.values.shape[0]} ids but {weights.shape[0]} weights.")
            rows = tf.nn.embedding_lookup(params, ids.values, partition_strategy, max_norm=max_norm)
            return _weighted(rows, weights, examples, combiner, scope)
        distinct_ids, places = tf.unique(ids.values)
        rows = tf.nn.embedding_lookup(params, distinct_ids, partition_strategy, max_norm=max_norm)
        return apply_tensor_op(_SEGMENT_OPS[combiner], rows, places, examples, name=scope)


@entry_point
def safe_embedding_lookup_sparse(
    embedding_weights: Any,
    sparse_ids: SparseTensor,
    sparse_weights: SparseTensor | None = None,
    combiner: str = "mean",
    default_id: int | None = None,
    name: str | None = None,
    partition_strategy: str = "div",
    max_norm: TensorLike | None = None,
) -> Tensor:
    """Like embedding_lookup_sparse, along the last axis of ids of any rank, and with a result for every row.

    Negative ids are dropped, as are those without a positive weight unless the combiner is "sum". A row that is left
    with none gets the embedding of `default_id`, or else zeros.
    """
    given = as_sparse(sparse_ids)
    with name_scope(name, "embedding_lookup", [given]):
        leading_shape = given.dense_shape[:-1]
        ids = sparse_reshape(given, [tf.reduce_prod(leading_shape), given.dense_shape[-1]])
        is_valid = ids.values >= 0
        weights = None
        if sparse_weights is not None:
            weights = SparseTensor(ids.indices, as_sparse(sparse_weights).values, ids.dense_shape)
            if combiner != "sum":
                is_valid &= weights.values > 0
            weights, _ = sparse_fill_empty_rows(sparse_retain(weights, is_valid), 1)
        ids, was_empty = sparse_fill_empty_rows(sparse_retain(ids, is_valid), default_id or 0)
        rows = embedding_lookup_sparse(embedding_weights, ids, weights, partition_strategy, None, combiner, max_norm)
        if default_id is None:
            rows = tf.where(was_empty, tf.zeros_like(rows), rows)
        result: Tensor = tf.reshape(rows, tf.concat([tf.cast(leading_shape, dtypes.int32), tf.shape(rows)[1:]], 0))
        result.set_shape(given.shape[:-1].concatenate(rows.shape[1:]))
        return result
