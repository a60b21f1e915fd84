"""Operators that are stored as matrices."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.extents import extent_of
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._linalg.operator import adjoint_if, broadcast_batches
from graphmill.v1._linalg.sized_operator import Hint, SizedOperator, as_part, batch_of, implied


def log_abs_product(diagonal: Tensor) -> Any:
    """Returns the logarithm of the magnitude of the product along the last axis, in the tensor's own dtype."""
    return tf.cast(tf.reduce_sum(tf.log(tf.abs(diagonal)), -1), diagonal.dtype.base_dtype)


def assert_no_zeros(diagonal: Tensor) -> Any:
    """Returns an op that fails if a triangular matrix with this diagonal is singular."""
    return tf.assert_positive(tf.abs(diagonal), message="The operator is singular: its diagonal holds a zero.")


class LinearOperatorFullMatrix(SizedOperator):
    """Any matrices, of shape [..., rows, columns]."""

    def __init__(
        self,
        matrix: TensorLike,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str = "LinearOperatorFullMatrix",
    ) -> None:
        with name_scope(name, values=[matrix]):
            self._matrix = as_part(matrix, "matrix", 2)
            self._set_shape(extent_of(self._matrix, -2), extent_of(self._matrix, -1), batch_of(self._matrix))
        super().__init__(
            self._matrix.dtype, [self._matrix], is_non_singular, is_self_adjoint, is_positive_definite, is_square, name
        )

    def _to_dense(self) -> Any:
        return self._matrix

    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Any:
        return tf.matmul(self.to_dense(), x, adjoint_a=adjoint, adjoint_b=adjoint_arg)


class LinearOperatorLowerTriangular(LinearOperatorFullMatrix):
    """The lower triangles of square matrices. What lies above their diagonals is not read."""

    def __init__(
        self,
        tril: TensorLike,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str = "LinearOperatorLowerTriangular",
    ) -> None:
        is_square = implied(is_square, "is_square", True)
        super().__init__(tril, is_non_singular, is_self_adjoint, is_positive_definite, is_square, name)

    def _to_dense(self) -> Any:
        return tf.matrix_band_part(self._matrix, -1, 0)

    def _solve(self, rhs: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Any:
        matrix, sides = broadcast_batches(self._matrix, adjoint_if(adjoint_arg, rhs))
        return tf.linalg.triangular_solve(matrix, sides, adjoint=adjoint)

    def _determinant(self) -> Any:
        return tf.reduce_prod(self.diag_part(), -1)

    def _log_abs_determinant(self) -> Any:
        return log_abs_product(self.diag_part())

    def _assert_non_singular(self) -> Any:
        return assert_no_zeros(self.diag_part())
