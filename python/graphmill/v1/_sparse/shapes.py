"""Giving the entries of a sparse tensor another order or another shape."""

from __future__ import annotations

from graphmill import v1 as tf
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_op
from graphmill.v1._framework.conversion import convert
from graphmill.v1._framework.scopes import control_dependencies, name_scope
from graphmill.v1._framework.sparse_tensor import SparseLike, SparseTensor, as_sparse
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import TensorLike


@entry_point
def sparse_reorder(sp_input: SparseLike, name: str | None = None) -> SparseTensor:
    """Returns the same entries in row-major order."""
    x = as_sparse(sp_input)
    indices, values = apply_op("SparseReorder", *x._components(), name=name)
    return SparseTensor(indices, values, x.dense_shape)


@entry_point
def sparse_reshape(sp_input: SparseLike, shape: TensorLike, name: str | None = None) -> SparseTensor:
    """Does to a sparse tensor what tf.reshape does to a dense one."""
    x = as_sparse(sp_input)
    with name_scope(name, "SparseReshape", [x, shape]) as scope:
        wanted = tf.cast(convert(shape, preferred_dtype=dtypes.int64), dtypes.int64)
        indices, dense_shape = apply_op("SparseReshape", x.indices, x.dense_shape, wanted, name=scope)
        return SparseTensor(indices, x.values, dense_shape)


@entry_point
def sparse_transpose(sp_input: SparseLike, perm: TensorLike | None = None, name: str | None = None) -> SparseTensor:
    """Permutes the axes, by default reversing them. The entries come out in row-major order."""
    x = as_sparse(sp_input)
    with name_scope(name, "SparseTranspose", [x]):
        if perm is None:
            perm = tf.range(tf.rank(x) - 1, -1, -1)
        return sparse_reorder(
            SparseTensor(tf.gather(x.indices, perm, axis=1), x.values, tf.gather(x.dense_shape, perm))
        )


@entry_point
def sparse_expand_dims(sp_input: SparseLike, axis: TensorLike | None = None, name: str | None = None) -> SparseTensor:
    """Inserts a dimension of 1 at `axis`, by default at the end."""
    x = as_sparse(sp_input)
    axis = -1 if axis is None else axis
    rank = x.shape.ndims
    if isinstance(axis, int) and rank is not None and not -rank - 1 <= axis <= rank:
        raise ValueError(f"axis must be in [{-rank - 1}, {rank}] for a tensor of rank {rank}, but is {axis}.")
    with name_scope(name, "expand_dims", [x]):
        place = axis % ((tf.rank(x) if rank is None else rank) + 1)
        zeros = tf.zeros([tf.shape(x.indices)[0], 1], dtypes.int64)
        indices = tf.concat([x.indices[:, :place], zeros, x.indices[:, place:]], 1)
        return SparseTensor(indices, x.values, tf.concat([x.dense_shape[:place], [1], x.dense_shape[place:]], 0))


@entry_point
def sparse_reset_shape(sp_input: SparseLike, new_shape: TensorLike | None = None) -> SparseTensor:
    """Returns the same entries in a shape that is no smaller, or without `new_shape` in the tightest one."""
    x = as_sparse(sp_input)
    with name_scope(None, "SparseResetShape", [x]):
        if new_shape is None:
            return SparseTensor(x.indices, x.values, tf.maximum(tf.reduce_max(x.indices, 0), -1) + 1)
        result = SparseTensor(x.indices, x.values, tf.cast(convert(new_shape, preferred_dtype=dtypes.int64), "int64"))
        rule = "new_shape must be at least the sparse tensor's shape"
        if result.shape.is_fully_defined() and x.shape.is_fully_defined():
            if any(new < old for new, old in zip(result.shape.as_list(), x.shape.as_list())):
                raise ValueError(f"{rule}, {x.shape}, but is {result.shape}.")
            return result
        same_rank = tf.assert_equal(tf.rank(x), tf.rank(result), message="new_shape must keep the rank")
        with control_dependencies([same_rank, tf.assert_less_equal(x.dense_shape, result.dense_shape, message=rule)]):
            return SparseTensor(x.indices, x.values, tf.identity(result.dense_shape))
