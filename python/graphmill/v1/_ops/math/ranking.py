"""Sorting, the largest elements of rows, and counts of values."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.conversion import constant_value, convert_to_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import DTypeLike, TensorLike


@export("math.top_k", "nn.top_k")
def top_k(input: TensorLike, k: TensorLike = 1, sorted: bool = True, name: str | None = None) -> Any:
    """Returns (values, indices) of the k largest elements along the last axis. Of equal ones the first comes first."""
    return apply_op("TopKV2", input, k, sorted=sorted, name=name)


@export("math.in_top_k", "nn.in_top_k")
def in_top_k(predictions: TensorLike, targets: TensorLike, k: TensorLike, name: str | None = None) -> Tensor:
    """Returns, for each row, whether fewer than k classes score higher than its target."""
    with name_scope(name, "in_top_k", [predictions, targets]) as scope:
        return apply_tensor_op("InTopKV2", predictions, targets, k, name=scope if name else None)


def _swap_with_last(x: Tensor, axis: int) -> Tensor:
    rank = x.shape.ndims
    if axis == -1 or axis + 1 == rank:
        return x
    if rank is None:
        axes, last = tf.range(tf.rank(x)), tf.rank(x) - 1
        position = axis if axis >= 0 else last + (axis + 1)
        shift = tf.cast(tf.equal(axes, position), dtypes.int32) - tf.cast(tf.equal(axes, last), dtypes.int32)
        return apply_tensor_op("Transpose", x, axes + shift * (last - position))
    order = list(range(rank))
    order[axis], order[-1] = order[-1], order[axis]
    return apply_tensor_op("Transpose", x, order)


def _reverse_order(x: Tensor) -> Tensor:
    """Undoes itself. Flipping an integer's bits, unlike negating it, cannot overflow."""
    return apply_tensor_op("Invert" if x.dtype.is_integer else "Neg", x)


def _sort(values: TensorLike, axis: TensorLike, direction: str, *, gives_indices: bool) -> Tensor:
    if direction not in ("ASCENDING", "DESCENDING"):
        raise ValueError(f"direction must be 'ASCENDING' or 'DESCENDING', but is {direction!r}.")
    x = convert_to_tensor(values, name="values")
    known_axis = constant_value(convert_to_tensor(axis, name="axis"))
    if known_axis is None or known_axis.ndim != 0:
        raise ValueError("The axis to sort along must be a constant scalar.")
    position, rank = int(known_axis), x.shape.ndims
    if rank is not None and not -rank <= position < rank:
        raise ValueError(f"axis {position} is out of range for '{x.name}', which has {rank} dimensions.")
    rows = _swap_with_last(x, position)
    count = None if rank is None else rows.shape.as_list()[-1]
    ascends = direction == "ASCENDING"
    largest, indices = top_k(_reverse_order(rows) if ascends else rows, tf.shape(rows)[-1] if count is None else count)
    if gives_indices:
        return _swap_with_last(indices, position)
    return _swap_with_last(_reverse_order(largest) if ascends else largest, position)


@export("sort")
def sort(values: TensorLike, axis: TensorLike = -1, direction: str = "ASCENDING", name: str | None = None) -> Tensor:
    """Sorts along `axis`, in "ASCENDING" or "DESCENDING" direction."""
    with name_scope(name, "sort", [values]):
        return _sort(values, axis, direction, gives_indices=False)


@export("argsort")
def argsort(
    values: TensorLike,
    axis: TensorLike = -1,
    direction: str = "ASCENDING",
    stable: bool = False,
    name: str | None = None,
) -> Tensor:
    """Returns the int32 positions that would sort along `axis`. Equal values always keep their order."""
    with name_scope(name, "argsort", [values]):
        return _sort(values, axis, direction, gives_indices=True)


@export("bincount", "math.bincount")
def bincount(
    arr: TensorLike,
    weights: TensorLike | None = None,
    minlength: TensorLike | None = None,
    maxlength: TensorLike | None = None,
    dtype: DTypeLike = dtypes.int32,
) -> Tensor:
    """Counts how often each of 0, 1, ... occurs in an int32 tensor, or sums the `weights` at its places."""
    with name_scope(None, "bincount", [arr, weights]):
        arr = convert_to_tensor(arr, dtypes.int32, name="arr")
        size = tf.maximum(tf.reduce_max(arr) + 1, 0 if minlength is None else minlength)
        size = tf.maximum(size if maxlength is None else tf.minimum(size, maxlength), 0)
        if weights is None:
            return apply_tensor_op("Bincount", arr, size, tf.zeros([0], dtype))
        return apply_tensor_op("UnsortedSegmentSum", weights, arr, size)


def _without_unit_axis(x: Tensor, other: Tensor) -> Tensor:
    """Drops a last axis that the other tensor lacks."""
    rank, other_rank = x.shape.ndims, other.shape.ndims
    if rank is None or other_rank is None:
        return apply_tensor_op("Reshape", x, [-1])
    return apply_tensor_op("Squeeze", x, squeeze_dims=[-1]) if rank == other_rank + 1 else x


@export("confusion_matrix", "math.confusion_matrix")
def confusion_matrix(
    labels: TensorLike,
    predictions: TensorLike,
    num_classes: TensorLike | None = None,
    dtype: DTypeLike = dtypes.int32,
    name: str | None = None,
    weights: TensorLike | None = None,
) -> Tensor:
    """Counts each pair of a label (the row) and a prediction (the column), or sums their `weights`."""
    with name_scope(name, "confusion_matrix", [labels, predictions, num_classes, weights]):
        given = convert_to_tensor(labels, name="labels"), convert_to_tensor(predictions, name="predictions")
        rows = tf.cast(_without_unit_axis(given[0], given[1]), dtypes.int64)
        columns = tf.cast(_without_unit_axis(given[1], given[0]), dtypes.int64)
        if num_classes is None:
            num_classes = tf.maximum(tf.reduce_max(rows), tf.reduce_max(columns)) + 1
        size = tf.cast(num_classes, dtypes.int64)
        amounts = tf.ones_like(rows, dtype) if weights is None else tf.cast(weights, dtype)
        return apply_tensor_op("ScatterNd", tf.stack([rows, columns], -1), amounts, tf.stack([size, size]))
