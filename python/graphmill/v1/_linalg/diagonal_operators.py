"""Operators that have nothing off their diagonal."""

from __future__ import annotations

import abc
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.extents import as_extent, extent_of
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import DTypeLike, TensorLike
from graphmill.v1._linalg.dense_operators import assert_no_zeros, log_abs_product
from graphmill.v1._linalg.operator import LinearOperator, adjoint_if
from graphmill.v1._linalg.sized_operator import Batch, Hint, SizedOperator, as_part, batch_of, implied


class _Diagonal(SizedOperator):
    """A square operator that is known by its diagonal."""

    @abc.abstractmethod
    def _diag_part(self) -> Any: ...

    def _column(self, adjoint: bool) -> Any:
        return (tf.conj(self.diag_part()) if adjoint else self.diag_part())[..., None]

    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Any:
        return self._column(adjoint) * adjoint_if(adjoint_arg, x)

    def _solve(self, rhs: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Any:
        return adjoint_if(adjoint_arg, rhs) / self._column(adjoint)

    def _to_dense(self) -> Any:
        return tf.matrix_diag(self.diag_part())

    def _determinant(self) -> Any:
        return tf.reduce_prod(self.diag_part(), -1)

    def _log_abs_determinant(self) -> Any:
        return log_abs_product(self.diag_part())

    def _assert_non_singular(self) -> Any:
        return assert_no_zeros(self.diag_part())

    def _assert_positive_definite(self) -> Any:
        return tf.assert_positive(tf.real(self.diag_part()), message="The operator is not positive definite.")

    def _compose(self, right: LinearOperator) -> Any:
        if not isinstance(right, _Diagonal):
            return super()._compose(right)
        is_non_singular = (self.is_non_singular and right.is_non_singular) or None
        return LinearOperatorDiag(self.diag_part() * right.diag_part(), is_non_singular)

    def _inverse(self) -> Any:
        hints = self.is_non_singular, self.is_self_adjoint, self.is_positive_definite
        return LinearOperatorDiag(tf.reciprocal(self.diag_part()), *hints)

    def _cholesky(self) -> Any:
        return LinearOperatorDiag(tf.sqrt(self.diag_part()), is_self_adjoint=True, is_positive_definite=True)


class LinearOperatorDiag(_Diagonal):
    """Matrices with the diagonals `diag`, of shape [..., rows]."""

    def __init__(
        self,
        diag: TensorLike,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str = "LinearOperatorDiag",
    ) -> None:
        with name_scope(name, values=[diag]):
            self.diag = as_part(diag, "diag", 1)
            self._set_shape(extent_of(self.diag, -1), extent_of(self.diag, -1), batch_of(self.diag, 1))
        is_self_adjoint = implied(is_self_adjoint, "is_self_adjoint", not self.diag.dtype.is_complex)
        is_square = implied(is_square, "is_square", True)
        super().__init__(
            self.diag.dtype, [self.diag], is_non_singular, is_self_adjoint, is_positive_definite, is_square, name
        )

    def _diag_part(self) -> Any:
        return self.diag


def _size(value: TensorLike, name: str, is_checked: bool) -> Any:
    size = as_extent(value, name)
    if isinstance(size, int) and size < 0:
        raise ValueError(f"{name} must not be negative, but is {size}.")
    if isinstance(size, int) or not is_checked:
        return size
    checks = [tf.assert_rank(size, 0, message=name), tf.assert_non_negative(size, message=name)]
    with tf.control_dependencies(checks):
        return tf.identity(size)


def _given_batch(batch_shape: TensorLike | None, is_checked: bool) -> Batch:
    extents = convert_to_tensor([] if batch_shape is None else batch_shape, dtypes.int32, name="batch_shape")
    extents.shape.with_rank(1)
    checks = [tf.assert_rank(extents, 1), tf.assert_non_negative(extents, message="batch_shape")] if is_checked else []
    with tf.control_dependencies(checks):
        return Batch(tf.zeros(extents).shape, tf.identity(extents))


class LinearOperatorScaledIdentity(_Diagonal):
    """Multiples of the identity matrix. The shape of `multiplier` is the batch."""

    def __init__(
        self,
        num_rows: TensorLike,
        multiplier: TensorLike,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = True,
        assert_proper_shapes: bool = False,
        name: str = "LinearOperatorScaledIdentity",
    ) -> None:
        with name_scope(name, values=[multiplier, num_rows]):
            self.multiplier = as_part(multiplier, "multiplier", 0)
            rows = _size(num_rows, "num_rows", assert_proper_shapes)
            self._set_shape(rows, rows, batch_of(self.multiplier, 0))
        is_self_adjoint = implied(is_self_adjoint, "is_self_adjoint", not self.multiplier.dtype.is_complex)
        is_square = implied(is_square, "is_square", True)
        super().__init__(
            self.multiplier.dtype, [], is_non_singular, is_self_adjoint, is_positive_definite, is_square, name
        )

    def _diag_part(self) -> Any:
        return self.multiplier[..., None] * tf.ones(self._sizes[:1], self.dtype)


class LinearOperatorIdentity(_Diagonal):
    """Identity matrices."""

    def __init__(
        self,
        num_rows: TensorLike,
        batch_shape: TensorLike | None = None,
        dtype: DTypeLike | None = None,
        is_non_singular: Hint = True,
        is_self_adjoint: Hint = True,
        is_positive_definite: Hint = True,
        is_square: Hint = True,
        assert_proper_shapes: bool = False,
        name: str = "LinearOperatorIdentity",
    ) -> None:
        if not (is_non_singular and is_self_adjoint and is_positive_definite and is_square):
            raise ValueError("An identity matrix is non-singular, self-adjoint, positive definite and square.")
        with name_scope(name):
            rows = _size(num_rows, "num_rows", assert_proper_shapes)
            self._set_shape(rows, rows, _given_batch(batch_shape, assert_proper_shapes))
        super().__init__(
            dtype or dtypes.float32, [], is_non_singular, is_self_adjoint, is_positive_definite, is_square, name
        )

    def _diag_part(self) -> Any:
        return tf.ones(self.shape_tensor()[:-1], self.dtype)

    def _compose(self, right: LinearOperator) -> Any:
        return right if self.batch_shape.ndims == 0 else super()._compose(right)


class LinearOperatorZeros(SizedOperator):
    """Matrices of zeros."""

    def __init__(
        self,
        num_rows: TensorLike,
        num_columns: TensorLike | None = None,
        batch_shape: TensorLike | None = None,
        dtype: DTypeLike | None = None,
        is_non_singular: Hint = False,
        is_self_adjoint: Hint = True,
        is_positive_definite: Hint = False,
        is_square: Hint = True,
        assert_proper_shapes: bool = False,
        name: str = "LinearOperatorZeros",
    ) -> None:
        if is_non_singular or is_positive_definite:
            raise ValueError("A matrix of zeros is neither non-singular nor positive definite.")
        with name_scope(name):
            rows = _size(num_rows, "num_rows", assert_proper_shapes)
            columns = rows if num_columns is None else _size(num_columns, "num_columns", assert_proper_shapes)
            self._set_shape(rows, columns, _given_batch(batch_shape, assert_proper_shapes))
        if is_square and isinstance(rows, int) and isinstance(columns, int) and rows != columns:
            raise ValueError(f"is_square is True, but num_rows is {rows} and num_columns is {columns}.")
        super().__init__(
            dtype or dtypes.float32, [], is_non_singular, is_self_adjoint, is_positive_definite, is_square, name
        )

    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Any:
        row = tf.reduce_sum(tf.zeros_like(adjoint_if(adjoint_arg, x)), -2, keepdims=True)
        return row + tf.zeros([self._sizes[adjoint], 1], self.dtype) + self._batch_zeros(2)
