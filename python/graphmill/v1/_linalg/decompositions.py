"""Decompositions and functions of the matrices in the last two axes."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import DTypeLike, TensorLike


@entry_point
def adjoint(matrix: TensorLike, name: str | None = None) -> Tensor:
    """Returns the conjugate transpose."""
    with name_scope(name, "adjoint", [matrix]):
        result: Tensor = tf.matrix_transpose(convert_to_tensor(matrix, name="matrix"), conjugate=True)
        return result


@entry_point
def cholesky(input: TensorLike, name: str | None = None) -> Tensor:
    """Returns the lower triangular `l` for which `l @ adjoint(l)` is the input, of which the lower triangle is read."""
    return apply_tensor_op("Cholesky", input, name=name)


@entry_point
def lu(input: TensorLike, output_idx_type: DTypeLike = dtypes.int32, name: str | None = None) -> Any:
    """Returns `(lu, p)`. `lu` holds an upper factor and a lower one with a unit diagonal, and `l @ u` is `input[p]`."""
    return apply_op("Lu", input, output_idx_type=output_idx_type, name=name)


@entry_point
def qr(input: TensorLike, full_matrices: bool = False, name: str | None = None) -> Any:
    """Returns `(q, r)`: orthonormal columns and an upper triangle. With `full_matrices`, `q` is square."""
    return apply_op("Qr", input, full_matrices=bool(full_matrices), name=name)


@entry_point
def eigh(tensor: TensorLike, name: str | None = None) -> tuple[Tensor, Tensor]:
    """Returns a self-adjoint matrix's ascending eigenvalues, and its eigenvectors as columns."""
    values, vectors = apply_op("SelfAdjointEigV2", tensor, compute_v=True, name=name)
    return values, vectors


@entry_point
def eigvalsh(tensor: TensorLike, name: str | None = None) -> Tensor:
    """Returns a self-adjoint matrix's ascending eigenvalues."""
    values: Tensor = apply_op("SelfAdjointEigV2", tensor, compute_v=False, name=name).e
    return values


@entry_point
def svd(tensor: TensorLike, full_matrices: bool = False, compute_uv: bool = True, name: str | None = None) -> Any:
    """Returns `(s, u, v)`, or `s` alone, such that the input is `u @ diag(s) @ adjoint(v)`."""
    s, u, v = apply_op("Svd", tensor, compute_uv=bool(compute_uv), full_matrices=bool(full_matrices), name=name)
    return (tf.real(s), u, v) if compute_uv else tf.real(s)


@entry_point
def det(input: TensorLike, name: str | None = None) -> Tensor:
    """Returns the determinant."""
    return apply_tensor_op("MatrixDeterminant", input, name=name)


@entry_point
def slogdet(input: TensorLike, name: str | None = None) -> Any:
    """Returns `(sign, log_abs_determinant)`, which do not overflow where the determinant would."""
    return apply_op("LogMatrixDeterminant", input, name=name)


@entry_point
def logdet(matrix: TensorLike, name: str | None = None) -> Tensor:
    """Returns the logarithm of a positive definite matrix's determinant."""
    with name_scope(name, "logdet", [matrix]):
        result: Tensor = 2.0 * tf.reduce_sum(tf.log(tf.real(tf.matrix_diag_part(cholesky(matrix)))), -1)
        return result


@entry_point
def expm(input: TensorLike, name: str | None = None) -> Tensor:
    """Returns the matrix exponential."""
    return apply_tensor_op("MatrixExponential", input, name="matrix_exponential" if name is None else name)


@entry_point
def logm(input: TensorLike, name: str | None = None) -> Tensor:
    """Returns the principal logarithm of a complex matrix."""
    return apply_tensor_op("MatrixLogarithm", input, name=name)


@entry_point
def sqrtm(input: TensorLike, name: str | None = None) -> Tensor:
    """Returns the principal square root. That of a real matrix with a negative eigenvalue is NaN."""
    return apply_tensor_op("MatrixSquareRoot", input, name=name)
