"""Diagonals and bands of matrices."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import DTypeLike, TensorLike


@export("diag", "linalg.tensor_diag")
def diag(diagonal: TensorLike, name: str | None = None) -> Tensor:
    """Returns a tensor of twice the rank that holds `diagonal[i]` at `[i, i]`, for any position i, and else zeros."""
    return apply_tensor_op("Diag", diagonal, name=name)


@export("diag_part", "linalg.tensor_diag_part")
def diag_part(input: TensorLike, name: str | None = None) -> Tensor:
    """Returns `input[i, i]` for each position i in half of the axes."""
    return apply_tensor_op("DiagPart", input, name=name)


def _is_zero(value: Any) -> bool:
    return isinstance(value, int) and value == 0


@export("matrix_diag", "linalg.diag")
def matrix_diag(
    diagonal: TensorLike,
    name: str | None = None,
    k: Any = 0,
    num_rows: int = -1,
    num_cols: int = -1,
    padding_value: TensorLike = 0,
) -> Tensor:
    """Turns each vector along the last axis into a matrix's diagonal, `k` above the main one."""
    if _is_zero(k) and (num_rows, num_cols) == (-1, -1) and _is_zero(padding_value):
        return apply_tensor_op("MatrixDiag", diagonal, name=name)
    from graphmill.v1._rarer import bands

    with name_scope(name, "diag", [diagonal]):
        return bands.matrices_of(convert_to_tensor(diagonal), k, num_rows, num_cols, padding_value)


@export("matrix_diag_part", "linalg.diag_part")
def matrix_diag_part(input: TensorLike, name: str | None = None, k: Any = 0, padding_value: TensorLike = 0) -> Tensor:
    """Returns the diagonal `k` above the main one, or a range of them, of each matrix in the last two axes."""
    if _is_zero(k):
        return apply_tensor_op("MatrixDiagPart", input, name=name)
    from graphmill.v1._rarer import bands

    with name_scope(name, "diag_part", [input]):
        return bands.diagonals_of(convert_to_tensor(input), k, padding_value)


@export("matrix_set_diag", "linalg.set_diag")
def matrix_set_diag(input: TensorLike, diagonal: TensorLike, name: str | None = None, k: Any = 0) -> Tensor:
    """Returns the matrices in the last two axes with the diagonal `k` above the main one, or a range, replaced."""
    if _is_zero(k):
        return apply_tensor_op("MatrixSetDiag", input, diagonal, name=name)
    from graphmill.v1._rarer import bands

    with name_scope(name, "set_diag", [input, diagonal]):
        matrices = convert_to_tensor(input)
        return bands.with_diagonals(matrices, convert_to_tensor(diagonal, matrices.dtype.base_dtype), k)


@export("matrix_band_part", "linalg.band_part")
def matrix_band_part(
    input: TensorLike, num_lower: TensorLike, num_upper: TensorLike, name: str | None = None
) -> Tensor:
    """Zeroes all but the main diagonal, `num_lower` below it and `num_upper` above it. A negative count keeps all."""
    return apply_tensor_op("MatrixBandPart", input, num_lower, num_upper, name=name)


@export("eye", "linalg.eye")
def eye(
    num_rows: TensorLike,
    num_columns: TensorLike | None = None,
    batch_shape: TensorLike | None = None,
    dtype: DTypeLike = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """Returns an identity matrix, square unless `num_columns` is given, repeated over `batch_shape`."""
    with name_scope(name, "eye", [num_rows, num_columns, batch_shape]):
        counts = [convert_to_tensor(count) for count in (num_rows, num_rows if num_columns is None else num_columns)]
        if not all(count.dtype.is_integer for count in counts):
            raise TypeError(f"num_rows and num_columns must be integers, but are {num_rows!r} and {num_columns!r}.")
        shape = tf.stack([tf.cast(count, dtypes.int32) for count in counts])
        if batch_shape is not None:
            batch = convert_to_tensor(batch_shape, preferred_dtype=dtypes.int32)
            shape = tf.concat([tf.cast(batch, dtypes.int32), shape], 0)
        return matrix_band_part(tf.ones(shape, dtype), 0, 0)
