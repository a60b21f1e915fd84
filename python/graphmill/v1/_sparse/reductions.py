"""Sums and maxima of the entries of a sparse tensor."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.apply import apply_op
from graphmill.v1._framework.arguments import pick_alias
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.sparse_tensor import SparseLike, SparseTensor, as_sparse
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import TensorLike


def _reduce(op_type: str, sp_input: SparseLike, axis: Any, keepdims: Any, reduction_axes: Any, keep_dims: Any) -> Any:
    x = as_sparse(sp_input)
    axis = pick_alias("axis", axis, "reduction_axes", reduction_axes)
    keepdims = pick_alias("keepdims", keepdims, "keep_dims", keep_dims)
    with name_scope(None, op_type, [x]) as scope:
        axes = tf.range(tf.rank(x)) if axis is None else axis
        return apply_op(op_type, *x._components(), axes, keep_dims=bool(keepdims), name=scope)


@entry_point
def sparse_reduce_sum(
    sp_input: SparseLike,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    reduction_axes: TensorLike | None = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """Returns the sums of the entries along `axis`, or along all axes, as a dense tensor: 0 where there are none."""
    result: Tensor = _reduce("SparseReduceSum", sp_input, axis, keepdims, reduction_axes, keep_dims)
    return result


@entry_point
def sparse_reduce_sum_sparse(
    sp_input: SparseLike,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    reduction_axes: TensorLike | None = None,
    keep_dims: bool | None = None,
) -> SparseTensor:
    """Returns the sums of the entries along `axis`, or along all axes, as a sparse tensor."""
    return SparseTensor(*_reduce("SparseReduceSumSparse", sp_input, axis, keepdims, reduction_axes, keep_dims))


@entry_point
def sparse_reduce_max(
    sp_input: SparseLike,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    reduction_axes: TensorLike | None = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """Returns the largest of the entries along `axis`, or along all axes, as a dense tensor: 0 where there are none."""
    result: Tensor = _reduce("SparseReduceMax", sp_input, axis, keepdims, reduction_axes, keep_dims)
    return result


@entry_point
def sparse_reduce_max_sparse(
    sp_input: SparseLike,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    reduction_axes: TensorLike | None = None,
    keep_dims: bool | None = None,
) -> SparseTensor:
    """Returns the largest of the entries along `axis`, or along all axes, as a sparse tensor."""
    return SparseTensor(*_reduce("SparseReduceMaxSparse", sp_input, axis, keepdims, reduction_axes, keep_dims))
