"""Operators that take fewer numbers, and less work, than their matrices."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.extents import extent_of, pad_axis
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import DTypeLike, TensorLike
from graphmill.v1._linalg.dense_operators import log_abs_product
from graphmill.v1._linalg.diagonal_operators import LinearOperatorDiag, LinearOperatorIdentity
from graphmill.v1._linalg.operator import LinearOperator, adjoint_if, broadcast_batches
from graphmill.v1._linalg.sized_operator import Hint, SizedOperator, as_part, batch_of, implied, sizes_of


class LinearOperatorLowRankUpdate(SizedOperator):
    """`base_operator + u @ diag(diag_update) @ adjoint(v)`. By default `v` is `u`, and the diagonal is ones."""

    def __init__(
        self,
        base_operator: LinearOperator,
        u: TensorLike,
        diag_update: TensorLike | None = None,
        v: TensorLike | None = None,
        is_diag_update_positive: Hint = None,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str = "LinearOperatorLowRankUpdate",
    ) -> None:
        base = self.base_operator = base_operator
        self.is_diag_update_positive = implied(is_diag_update_positive, "is_diag_update_positive", diag_update is None)
        with name_scope(name, values=[u, diag_update, v]):
            self.u = base._operand(u, -2, base.range_dimension)
            self.v = base._operand(self.u if v is None else v, -2, base.domain_dimension)
            self.u.shape[-1:].assert_is_compatible_with(self.v.shape[-1:])
            self.diag_update = None if diag_update is None else base._operand(diag_update, -1, self.u.shape[-1])
            self.diag_operator = (
                LinearOperatorIdentity(extent_of(self.u, -1), dtype=base.dtype)
                if diag_update is None
                else LinearOperatorDiag(self.diag_update, is_positive_definite=is_diag_update_positive)
            )
            self._set_shape(*sizes_of(base), *map(batch_of, (base, self.u, self.v, self.diag_operator)))
        is_symmetric = base.is_self_adjoint and v is None and not base.dtype.is_complex
        is_positive = is_symmetric and base.is_positive_definite and self.is_diag_update_positive
        is_self_adjoint = implied(is_self_adjoint, "is_self_adjoint", is_symmetric)
        is_positive_definite = implied(is_positive_definite, "is_positive_definite", is_positive)
        is_square = implied(is_square, "is_square", base.is_square)
        parents = [*base.graph_parents, self.u, *self.diag_operator.graph_parents, self.v]
        super().__init__(base.dtype, parents, is_non_singular, is_self_adjoint, is_positive_definite, is_square, name)

    def _factors(self, adjoint: bool) -> tuple[Any, Any]:
        """Returns `left` and `right` such that the update, or its adjoint, is `left @ adjoint(right)`."""
        scaled = self.u * self.diag_operator.diag_part()[..., None, :]
        return (self.v, scaled) if adjoint else (scaled, self.v)

    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Any:
        left, right = self._factors(adjoint)
        inner = tf.matmul(right, x, adjoint_a=True, adjoint_b=adjoint_arg)
        return self.base_operator.matmul(x, adjoint, adjoint_arg) + tf.matmul(left, inner)

    def _capacitance(self, adjoint: bool = False) -> tuple[Any, Any]:
        """Returns the small matrix of Woodbury's identity, and the solution for `left` that went into it."""
        left, right = self._factors(adjoint)
        solved = self.base_operator.solve(left, adjoint)
        return tf.eye(extent_of(left, -1), dtype=self.dtype) + tf.matmul(right, solved, adjoint_a=True), solved

    def _solve(self, rhs: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Any:
        capacitance, solved = self._capacitance(adjoint)
        rough = self.base_operator.solve(rhs, adjoint, adjoint_arg)
        inner = tf.matmul(self._factors(adjoint)[1], rough, adjoint_a=True)
        return rough - tf.matmul(solved, tf.linalg.solve(*broadcast_batches(capacitance, inner)))

    def _determinant(self) -> Any:
        return self.base_operator.determinant() * tf.linalg.det(self._capacitance()[0])

    def _log_abs_determinant(self) -> Any:
        return self.base_operator.log_abs_determinant() + tf.linalg.slogdet(self._capacitance()[0])[1]


class LinearOperatorHouseholder(SizedOperator):
    """The reflection that turns `reflection_axis` into its negative."""

    def __init__(
        self,
        reflection_axis: TensorLike,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str = "LinearOperatorHouseholder",
    ) -> None:
        if is_positive_definite:
            raise ValueError("A reflection is never positive definite.")
        with name_scope(name, values=[reflection_axis]):
            axis = self.reflection_axis = as_part(reflection_axis, "reflection_axis", 1)
            self._set_shape(extent_of(axis, -1), extent_of(axis, -1), batch_of(axis, 1))
        is_self_adjoint = implied(is_self_adjoint, "is_self_adjoint", True)
        super().__init__(axis.dtype, [axis], is_non_singular, is_self_adjoint, False, is_square, name)

    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Any:
        x, axis = adjoint_if(adjoint_arg, x), self.reflection_axis[..., None]
        return x - 2 * axis * tf.matmul(axis, x, adjoint_a=True) / tf.matmul(axis, axis, adjoint_a=True)

    def _solve(self, rhs: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Any:
        return self._matmul(rhs, adjoint, adjoint_arg)

    def _determinant(self) -> Any:
        return self._batch_zeros(0) - 1

    def _log_abs_determinant(self) -> Any:
        return self._batch_zeros(0)


def _complex_like(x: Tensor) -> Any:
    return tf.cast(x, dtypes.complex128 if x.dtype.real_dtype == dtypes.float64 else dtypes.complex64)


class LinearOperatorToeplitz(SizedOperator):
    """Square matrices that are constant along each diagonal, given their first column and first row."""

    def __init__(
        self,
        col: TensorLike,
        row: TensorLike,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str = "LinearOperatorToeplitz",
    ) -> None:
        with name_scope(name, values=[col, row]):
            self.col, self.row = as_part(col, "col", 1), as_part(row, "row", 1)
            self.col.shape.assert_is_compatible_with(self.row.shape)
            self._set_shape(extent_of(self.col, -1), extent_of(self.col, -1), batch_of(self.col, 1))
        is_square = implied(is_square, "is_square", True)
        super().__init__(
            self.col.dtype,
            [self.row, self.col],
            is_non_singular,
            is_self_adjoint,
            is_positive_definite,
            is_square,
            name,
        )

    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Any:
        # It is the upper left quarter of a circulant matrix.
        size = self._sizes[0]
        kernel = tf.concat([pad_axis(self.col, -1, 0, 1), self.row[..., :0:-1]], -1)
        circulant = LinearOperatorCirculant(tf.fft(_complex_like(kernel)), self.dtype)
        return circulant.matmul(pad_axis(adjoint_if(adjoint_arg, x), -2, 0, size), adjoint)[..., :size, :]


class LinearOperatorCirculant(SizedOperator):
    """Circular convolution with the kernel whose Fourier transform is `spectrum`. A real dtype keeps real parts."""

    block_depth = 1

    def __init__(
        self,
        spectrum: TensorLike,
        input_output_dtype: DTypeLike = dtypes.complex64,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = True,
        name: str | None = None,
    ) -> None:
        with name_scope(name, type(self).__name__, [spectrum]):
            given = as_part(spectrum, "spectrum", self.block_depth)
            self.spectrum = _complex_like(given)
            self.block_shape = given.shape[-self.block_depth :]
            self._blocks = [extent_of(given, axis) for axis in range(-self.block_depth, 0)]
            self._set_shape(math.prod(self._blocks), math.prod(self._blocks), batch_of(given, self.block_depth))
        is_self_adjoint = implied(is_self_adjoint, "is_self_adjoint", not given.dtype.is_complex)
        is_square = implied(is_square, "is_square", True)
        super().__init__(
            input_output_dtype, [self.spectrum], is_non_singular, is_self_adjoint, is_positive_definite, is_square, name
        )

    def block_shape_tensor(self) -> Any:
        """Returns the shape of the axes that are convolved."""
        return tf.stack(self._blocks)

    def convolution_kernel(self, name: str = "convolution_kernel") -> Any:
        """Returns the inverse Fourier transform of the spectrum."""
        with self._name_scope(name):
            return tf.cast(self._transform("IFFT", self.spectrum), self.dtype)

    def assert_hermitian_spectrum(self, name: str = "assert_hermitian_spectrum") -> Any:
        """Returns an op that fails unless the kernel is real, within rounding."""
        with self._name_scope(name):
            rounding = np.finfo(self.dtype.real_dtype.as_numpy_dtype).eps
            imaginary = tf.abs(tf.imag(self._transform("IFFT", self.spectrum)))
            bound = tf.cast(self._sizes[0], imaginary.dtype) * float(rounding)
            return tf.assert_less(imaginary, bound, message="The spectrum is not Hermitian.")

    def _transform(self, op_type: str, x: Tensor) -> Any:
        return apply_tensor_op(op_type if self.block_depth == 1 else f"{op_type}{self.block_depth}D", x)

    def _eigenvalues(self) -> Any:
        return tf.reshape(self.spectrum, self.shape_tensor()[:-1])

    def _filter(self, gains: Tensor, x: Tensor, adjoint: bool) -> Any:
        columns = tf.cast(tf.matrix_transpose(x + self._batch_zeros(2)), gains.dtype)
        blocks = tf.reshape(columns, tf.concat([tf.shape(columns)[:-1], self._blocks], 0))
        gains = tf.expand_dims(tf.conj(gains) if adjoint else gains, -self.block_depth - 1)
        filtered = self._transform("IFFT", self._transform("FFT", blocks) * gains)
        return tf.cast(tf.matrix_transpose(tf.reshape(filtered, tf.shape(columns))), self.dtype)

    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Any:
        return self._filter(self.spectrum, adjoint_if(adjoint_arg, x), adjoint)

    def _solve(self, rhs: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Any:
        return self._filter(tf.reciprocal(self.spectrum), adjoint_if(adjoint_arg, rhs), adjoint)

    def _determinant(self) -> Any:
        return tf.cast(tf.reduce_prod(self._eigenvalues(), -1), self.dtype)

    def _log_abs_determinant(self) -> Any:
        return tf.cast(log_abs_product(self._eigenvalues()), self.dtype)

    def _assert_non_singular(self) -> Any:
        return tf.assert_positive(tf.abs(self.spectrum), message="The operator is singular: its spectrum holds a zero.")


class LinearOperatorCirculant2D(LinearOperatorCirculant):
    """Circular convolution of images, which it takes flattened, with a spectrum in the last two axes."""

    block_depth = 2


class LinearOperatorCirculant3D(LinearOperatorCirculant):
    """Circular convolution of volumes, which it takes flattened, with a spectrum in the last three axes."""

    block_depth = 3
