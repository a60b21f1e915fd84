"""Solutions of `matrix @ x = rhs`, for the matrices in the last two axes. The axes before them must be equal."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.extents import extent_of, pad_axis
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._linalg.decompositions import cholesky


@entry_point
def inv(input: TensorLike, adjoint: bool = False, name: str | None = None) -> Tensor:
    """Returns the inverse of the matrix, or of its adjoint."""
    return apply_tensor_op("MatrixInverse", input, adjoint=bool(adjoint), name=name)


@entry_point
def solve(matrix: TensorLike, rhs: TensorLike, adjoint: bool = False, name: str | None = None) -> Tensor:
    """Solves the system of a square matrix, or of its adjoint."""
    return apply_tensor_op("MatrixSolve", matrix, rhs, adjoint=bool(adjoint), name=name)


@entry_point
def triangular_solve(
    matrix: TensorLike, rhs: TensorLike, lower: bool = True, adjoint: bool = False, name: str | None = None
) -> Tensor:
    """Solves the system of the matrix's lower or upper triangle, or of that triangle's adjoint."""
    return apply_tensor_op("MatrixTriangularSolve", matrix, rhs, lower=bool(lower), adjoint=bool(adjoint), name=name)


@entry_point
def cholesky_solve(chol: TensorLike, rhs: TensorLike, name: str | None = None) -> Tensor:
    """Solves the system of the matrix whose Cholesky factor is `chol`."""
    with name_scope(name, "cholesky_solve", [chol, rhs]):
        halfway = triangular_solve(chol, rhs)
        return triangular_solve(halfway.op.inputs[0], halfway, adjoint=True)


@entry_point
def lstsq(
    matrix: TensorLike, rhs: TensorLike, l2_regularizer: TensorLike = 0.0, fast: bool = True, name: str | None = None
) -> Tensor:
    """Returns the x that minimises `|matrix @ x - rhs|^2 + l2_regularizer * |x|^2`, and of several the shortest.

    The fast way solves the normal equations, which needs full rank or a regularizer. The other takes any matrix,
    and as in TensorFlow does not use the regularizer.
    """
    if not fast:
        return apply_tensor_op("MatrixSolveLs", matrix, rhs, 0.0, fast=False, name=name)
    with name_scope(name, "matrix_solve_ls", [matrix, rhs, l2_regularizer]):
        a = convert_to_tensor(matrix, name="matrix")
        b = convert_to_tensor(rhs, a.dtype.base_dtype, name="rhs")
        ridge = tf.cast(convert_to_tensor(l2_regularizer, preferred_dtype=dtypes.float64), a.dtype.base_dtype)

        def solve_normal(gram: Tensor, sides: Tensor) -> Tensor:
            return cholesky_solve(cholesky(tf.matrix_set_diag(gram, tf.matrix_diag_part(gram) + ridge)), sides)

        def of_tall() -> Any:
            return solve_normal(tf.matmul(a, a, adjoint_a=True), tf.matmul(a, b, adjoint_a=True))

        def of_wide() -> Any:
            return tf.matmul(a, solve_normal(tf.matmul(a, a, adjoint_b=True), b), adjoint_a=True)

        a.shape.with_rank_at_least(2)
        is_tall = extent_of(a, -2) >= extent_of(a, -1)
        x: Tensor = (
            (of_tall if is_tall else of_wide)() if isinstance(is_tall, bool) else tf.cond(is_tall, of_tall, of_wide)
        )
        return x


def _compact_diagonals(diagonals: Any, diagonals_format: str) -> Tensor:
    """Returns [..., 3, rows]: what each row holds right of, on and left of the diagonal."""
    if diagonals_format == "compact":
        return convert_to_tensor(diagonals, name="diagonals")
    if diagonals_format == "matrix":
        matrix = convert_to_tensor(diagonals, name="diagonals")
        if not matrix.shape[-2].is_compatible_with(matrix.shape[-1]):
            raise ValueError(f"diagonals must hold square matrices, but has shape {matrix.shape}.")
        diagonals = [tf.matrix_diag_part(part) for part in (matrix[..., :, 1:], matrix, matrix[..., 1:, :])]
    elif diagonals_format != "sequence":
        raise ValueError(f"diagonals_format must be 'compact', 'sequence' or 'matrix', but is {diagonals_format!r}.")
    elif not isinstance(diagonals, (list, tuple)) or len(diagonals) != 3:
        raise ValueError(f"In the 'sequence' format, diagonals is (above, main, below), but it is {diagonals!r}.")
    above, main, below = (convert_to_tensor(each) for each in diagonals)
    missing = [extent_of(main, -1) - extent_of(each, -1) for each in (above, below)]
    if any(isinstance(count, int) and count not in (0, 1) for count in missing):
        raise ValueError(
            f"The outer diagonals must be as long as the main one or 1 shorter, but the shapes are {above.shape}, "
            f"{main.shape} and {below.shape}."
        )
    stacked: Tensor = tf.stack([pad_axis(above, -1, 0, missing[0]), main, pad_axis(below, -1, missing[1], 0)], -2)
    return stacked


@entry_point
def tridiagonal_solve(
    diagonals: Any,
    rhs: TensorLike,
    diagonals_format: str = "compact",
    transpose_rhs: bool = False,
    conjugate_rhs: bool = False,
    name: str | None = None,
    partial_pivoting: bool = True,
) -> Tensor:
    """Solves a tridiagonal system for a vector or a matrix.

    `diagonals` is the "matrix", a "sequence" of its diagonals from the top, or those stacked in a "compact" tensor.
    With `transpose_rhs` the solutions are rows, like the right-hand sides.
    """
    with name_scope(name, "tridiagonal_solve", [rhs]):
        compact = _compact_diagonals(diagonals, diagonals_format)
        sides = convert_to_tensor(rhs, compact.dtype.base_dtype, name="rhs")
        sides = tf.conj(sides) if conjugate_rhs else sides
        is_vector = sides.shape.ndims is not None and compact.shape.ndims == sides.shape.ndims + 1
        if is_vector or transpose_rhs:
            sides = sides[..., None] if is_vector else tf.matrix_transpose(sides)
        x = apply_tensor_op("TridiagonalSolve", compact, sides, partial_pivoting=bool(partial_pivoting))
        result: Tensor = x[..., 0] if is_vector else tf.matrix_transpose(x) if transpose_rhs else x
        return result


@entry_point
def tridiagonal_matmul(
    diagonals: Any, rhs: TensorLike, diagonals_format: str = "compact", name: str | None = None
) -> Tensor:
    """Multiplies a tridiagonal matrix, in one of the formats of `tridiagonal_solve`, by a matrix."""
    with name_scope(name, "tridiagonal_matmul", [rhs]):
        compact = _compact_diagonals(diagonals, diagonals_format)
        rows = convert_to_tensor(rhs, compact.dtype.base_dtype, name="rhs")
        above, main, below = tf.unstack(compact[..., None], 3, -3)
        from_next = pad_axis(above[..., :-1, :] * rows[..., 1:, :], -2, 0, 1)
        from_previous = pad_axis(below[..., 1:, :] * rows[..., :-1, :], -2, 1, 0)
        product: Tensor = from_next + main * rows + from_previous
        return product
