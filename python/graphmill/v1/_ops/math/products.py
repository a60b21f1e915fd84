"""Products of matrices and vectors, and norms."""

from __future__ import annotations

import math
import numbers
from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.arguments import pick_alias
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._ops.math.reductions import reduce_max, reduce_sum


@export("matmul", "linalg.matmul")
def matmul(
    a: TensorLike,
    b: TensorLike,
    transpose_a: bool = False,
    transpose_b: bool = False,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    name: str | None = None,
) -> Tensor:
    """Multiplies the matrices in the last two axes; the axes before them broadcast.

    `a_is_sparse` and `b_is_sparse` are hints that cannot change the result.
    """
    if (transpose_a and adjoint_a) or (transpose_b and adjoint_b):
        raise ValueError("An operand of matmul can be transposed or adjoint, but not both.")
    with name_scope(name, "MatMul", [a, b]) as scope:
        a, b = convert_to_tensor(a, name="a"), convert_to_tensor(b, name="b")
        flips_a, flips_b = bool(transpose_a or adjoint_a), bool(transpose_b or adjoint_b)
        # The batched op flips by taking the adjoint and the plain one by transposing; a conjugate makes up for that.
        if any(rank is None or rank > 2 for rank in (a.shape.ndims, b.shape.ndims)):
            a, b = tf.conj(a) if transpose_a else a, tf.conj(b) if transpose_b else b
            return apply_tensor_op("BatchMatMulV2", a, b, adj_x=flips_a, adj_y=flips_b, name=scope)
        a, b = tf.conj(a) if adjoint_a else a, tf.conj(b) if adjoint_b else b
        return apply_tensor_op("MatMul", a, b, transpose_a=flips_a, transpose_b=flips_b, name=scope)


@export("batch_matmul")
def batch_matmul(
    x: TensorLike, y: TensorLike, adj_x: bool = False, adj_y: bool = False, name: str | None = None
) -> Tensor:
    """Multiplies two equally shaped batches of matrices, as TensorFlow 0.x spelled it."""
    return apply_tensor_op("BatchMatMul", x, y, adj_x=bool(adj_x), adj_y=bool(adj_y), name=name)


@export("linalg.matvec")
def matvec(
    a: TensorLike,
    b: TensorLike,
    transpose_a: bool = False,
    adjoint_a: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    name: str | None = None,
) -> Tensor:
    """Multiplies the matrices in a's last two axes by the vectors in b's last axis."""
    with name_scope(name, "MatVec", [a, b]):
        columns = matmul(a, tf.expand_dims(b, -1), transpose_a=transpose_a, adjoint_a=adjoint_a)
        return apply_tensor_op("Squeeze", columns, squeeze_dims=[-1])


@export("cross", "linalg.cross")
def cross(a: TensorLike, b: TensorLike, name: str | None = None) -> Tensor:
    """Returns the cross products of the 3-vectors in the last axis."""
    return apply_tensor_op("Cross", a, b, name=name)


@export("trace", "linalg.trace")
def trace(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the sum of the diagonal of each matrix in the last two axes."""
    with name_scope(name, "Trace", [x]) as scope:
        return reduce_sum(apply_tensor_op("MatrixDiagPart", x), -1, name=scope)


def _norm_axes(axis: Any) -> list[int] | None:
    if axis is None:
        return None
    axes = list(axis) if isinstance(axis, (list, tuple)) else [axis]
    if not all(isinstance(each, numbers.Integral) for each in axes) or len(axes) not in (1, 2) or axes[:1] == axes[1:]:
        raise ValueError(f"axis must be None, an integer or two different integers, but is {axis!r}.")
    return axes


def _check_order(order: Any, is_matrix: bool) -> None:
    if is_matrix and order not in ("euclidean", "fro", 1, 2, math.inf):
        raise ValueError(f"The ord of a matrix norm must be 'euclidean', 'fro', 1, 2 or inf, but is {order!r}.")
    if not is_matrix and order != "euclidean" and not (isinstance(order, numbers.Real) and float(order) > 0):
        raise ValueError(f"The ord of a vector norm must be 'euclidean' or a positive number, but is {order!r}.")


def _norm_of_magnitudes(magnitudes: Tensor, order: float, axes: list[int] | None, keepdims: bool) -> Tensor:
    if axes is not None and len(axes) == 2:
        sums = reduce_sum(magnitudes, axes[0] if order == 1 else axes[1], keepdims=True)
        return reduce_max(sums, axes, keepdims)
    if order == 1:
        return reduce_sum(magnitudes, axes, keepdims)
    if order == math.inf:
        return reduce_max(magnitudes, axes, keepdims)
    return apply_tensor_op("Pow", reduce_sum(tf.pow(magnitudes, order), axes, keepdims), 1 / order)


def _spectral_norm(x: Tensor, axes: list[int], keepdims: bool) -> Tensor:
    every_axis = tf.range(tf.rank(x))
    matrix_axes = tf.floormod(axes, tf.rank(x))
    is_batch = tf.reduce_all(tf.not_equal(every_axis[:, None], matrix_axes), 1)
    matrices = tf.transpose(x, tf.concat([tf.boolean_mask(every_axis, is_batch), matrix_axes], 0))
    largest = tf.svd(matrices, compute_uv=False)[..., 0]
    kept = apply_tensor_op("Reshape", largest, tf.shape(reduce_sum(x, axes, keepdims)))
    result: Tensor = tf.cast(kept, x.dtype.base_dtype)
    return result


@export("norm", "linalg.norm")
def norm(
    tensor: TensorLike,
    ord: Any = "euclidean",
    axis: int | Sequence[int] | None = None,
    keepdims: bool | None = None,
    name: str | None = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """Returns the norm of the vectors along one axis, of the matrices in two, or of all elements as one vector."""
    keepdims = bool(pick_alias("keepdims", keepdims, "keep_dims", keep_dims))
    axes = _norm_axes(axis)
    _check_order(ord, is_matrix=axes is not None and len(axes) == 2)
    with name_scope(name, "norm", [tensor]):
        x = convert_to_tensor(tensor, name="tensor")
        if ord == 2 and axes is not None and len(axes) == 2:
            return _spectral_norm(x, axes, keepdims)
        if ord in ("euclidean", "fro", 2):
            return apply_tensor_op("Sqrt", reduce_sum(tf.multiply(x, tf.conj(x)), axes, keepdims))
        return _norm_of_magnitudes(tf.abs(x), ord, axes, keepdims)


@export("math.l2_normalize", "linalg.l2_normalize", "nn.l2_normalize")
def l2_normalize(
    x: TensorLike,
    axis: TensorLike | None = None,
    epsilon: TensorLike = 1e-12,
    name: str | None = None,
    dim: TensorLike | None = None,
) -> Tensor:
    """Scales x to unit length over `axis`. A squared length below `epsilon` counts as `epsilon`."""
    with name_scope(name, "l2_normalize", [x]) as scope:
        x = convert_to_tensor(x, name="x")
        squared_length = reduce_sum(tf.square(x), pick_alias("axis", axis, "dim", dim), keepdims=True)
        return apply_tensor_op("Mul", x, tf.rsqrt(tf.maximum(squared_length, epsilon)), name=scope)
