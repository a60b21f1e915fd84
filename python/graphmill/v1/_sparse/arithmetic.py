"""Sums, products and other functions of the values of sparse tensors."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.arguments import pick_alias
from graphmill.v1._framework.conversion import convert
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.sparse_tensor import SparseLike, SparseTensor, SparseTensorValue, as_sparse
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import TensorLike


@entry_point
def sparse_add(a: Any, b: Any, threshold: TensorLike | None = None, thresh: TensorLike | None = None) -> Any:
    """Returns a + b, which is sparse if both are and dense if only one is.

    Where two entries meet, a sum whose magnitude is below `threshold` is dropped.
    """
    threshold = pick_alias("threshold", threshold, "thresh", thresh)
    a_is_sparse, b_is_sparse = (isinstance(operand, (SparseTensor, SparseTensorValue)) for operand in (a, b))
    if not a_is_sparse and not b_is_sparse:
        raise TypeError("sparse_add needs at least one SparseTensor. Use tf.add for two dense tensors.")
    if a_is_sparse != b_is_sparse:
        sparse, dense = (a, b) if a_is_sparse else (b, a)
        return apply_tensor_op("SparseTensorDenseAdd", *as_sparse(sparse)._components(), dense)
    a, b = as_sparse(a), as_sparse(b)
    with name_scope(None, "SparseAdd", [a, b]) as scope:
        limit = convert(0 if threshold is None else threshold, a.dtype.real_dtype, "thresh")
        return SparseTensor(*apply_op("SparseAdd", *a._components(), *b._components(), limit, name=scope))


def _extremum(op_type: str, sp_a: SparseLike, sp_b: SparseLike, name: str | None) -> SparseTensor:
    a, b = as_sparse(sp_a), as_sparse(sp_b)
    indices, values = apply_op(op_type, *a._components(), *b._components(), name=name)
    return SparseTensor(indices, values, a.dense_shape)


@entry_point
def sparse_maximum(sp_a: SparseLike, sp_b: SparseLike, name: str | None = None) -> SparseTensor:
    """Returns the larger of two sparse tensors of one shape, with an entry wherever either has one."""
    return _extremum("SparseSparseMaximum", sp_a, sp_b, name)


@entry_point
def sparse_minimum(sp_a: SparseLike, sp_b: SparseLike, name: str | None = None) -> SparseTensor:
    """Returns the smaller of two sparse tensors of one shape, with an entry wherever either has one."""
    return _extremum("SparseSparseMinimum", sp_a, sp_b, name)


@entry_point
def sparse_softmax(sp_input: SparseLike, name: str | None = None) -> SparseTensor:
    """Returns the softmax of the entries along the last axis. Absent ones take no part."""
    x = as_sparse(sp_input)
    return x._with_values(apply_tensor_op("SparseSoftmax", *x._components(), name=name))


@entry_point
def sparse_tensor_dense_matmul(
    sp_a: SparseLike, b: TensorLike, adjoint_a: bool = False, adjoint_b: bool = False, name: str | None = None
) -> Tensor:
    """Returns the dense product of a sparse matrix and a dense one. Entries may be in any order, and repeats add up."""
    a = as_sparse(sp_a)
    with name_scope(name, "SparseTensorDenseMatMul", [a, b]):
        return apply_tensor_op("SparseTensorDenseMatMul", *a._components(), b, adjoint_a=adjoint_a, adjoint_b=adjoint_b)


@entry_point
def sparse_matmul(
    a: TensorLike,
    b: TensorLike,
    transpose_a: bool = False,
    transpose_b: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    name: str | None = None,
) -> Tensor:
    """Multiplies dense float32 matrices. That one of them is mostly zeros is a hint that cannot change the result."""
    left, right = (tf.convert_to_tensor(matrix, tf.float32) for matrix in (a, b))
    product: Tensor = tf.matmul(left, right, transpose_a, transpose_b, name=name or "SparseMatMul")
    return product
