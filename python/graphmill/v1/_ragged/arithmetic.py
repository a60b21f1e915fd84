"""Elementwise functions and reductions of ragged tensors."""

from __future__ import annotations

import functools
from typing import Any, Callable

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.constants import constant_value
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._ragged import partitions
from graphmill.v1._ragged.functions import map_flat_values, with_ragged_rank
from graphmill.v1._ragged.tensor import RaggedTensor, as_ragged_or_dense


def _spread(dense: Any, like: RaggedTensor) -> Any:
    """Returns a dense operand in a form that broadcasts against the flat values of a ragged one."""
    rank = dense.shape.ndims if tf.is_tensor(dense) else np.ndim(dense)
    if rank == 0:
        return dense
    if rank is None or like.shape.ndims is None or rank > like.shape.ndims:
        raise ValueError(f"A dense operand needs a known rank, of at most that of the ragged one's shape {like.shape}.")
    if rank < like.shape.ndims - like.ragged_rank:
        return dense
    dense = convert_to_tensor(dense, preferred_dtype=like.dtype)[(None,) * (like.shape.ndims - rank) + (...,)]
    extents = tf.shape(dense, out_type=like.row_splits.dtype)

    def places(axis: int, lengths: Any, coordinates: Any) -> Any:
        fits = tf.equal(extents[axis], 1) | tf.equal(extents[axis], lengths)
        rule = "A dense operand must have an extent of 1, or the length of every row. Its shape is"
        return tf.minimum(coordinates, partitions.checked(extents, fits, rule)[axis] - 1)

    coordinates = [places(0, like.nrows(), tf.range(like.nrows()))]
    level = like
    for axis in range(1, like.ragged_rank + 1):
        outer = [tf.gather(each, level.value_rowids()) for each in coordinates]
        coordinates = [*outer, places(axis, level.row_lengths(), level._columns())]
        level = level.values
    return tf.gather_nd(dense, tf.stack(coordinates, 1))


def combine(function: Callable[..., Any], x: Any, y: Any, name: str | None = None) -> Any:
    """Applies a binary function to ragged operands with the same rows, or to a ragged and a dense one."""
    ragged = [each for each in (x, y) if isinstance(each, RaggedTensor)]
    if len({each.shape.ndims for each in ragged} - {None}) > 1:
        raise ValueError(f"Two ragged operands must have one rank, but have the shapes {x.shape} and {y.shape}.")
    levels = max(each.ragged_rank for each in ragged)
    operands = [
        with_ragged_rank(each, levels) if isinstance(each, RaggedTensor) else _spread(each, ragged[0])
        for each in (x, y)
    ]
    if not (isinstance(x, RaggedTensor) or tf.is_tensor(operands[0])):
        operands[0] = convert_to_tensor(operands[0], ragged[0].dtype)
    return map_flat_values(functools.partial(function, name=name), *operands)


def _reduce_segments(kind: str, data: Any, ids: Tensor, count: Any) -> Any:
    """Combines the rows that have one id, position by position."""
    if not isinstance(data, RaggedTensor):
        return getattr(tf, f"unsorted_segment_{kind}")(data, ids, count)
    splits = partitions.splits_of_lengths(tf.maximum(tf.unsorted_segment_max(data.row_lengths(), ids, count), 0))
    inner_ids = tf.gather(splits, tf.gather(ids, data.value_rowids())) + data._columns()
    return RaggedTensor.from_row_splits(
        _reduce_segments(kind, data.values, inner_ids, splits[-1]), splits, validate=False
    )


def _reduce_axis(kind: str, x: Any, axis: int) -> Any:
    if not isinstance(x, RaggedTensor):
        return getattr(tf, f"reduce_{kind}")(x, axis)
    if axis == 0:
        return _reduce_segments(kind, x, tf.zeros_like(x.row_starts()), 1)[0]
    if axis == 1:
        return _reduce_segments(kind, x.values, x.value_rowids(), x.nrows())
    return x.with_values(_reduce_axis(kind, x.values, axis - 1))


def reduce(
    kind: str, input_tensor: Any, axis: Any = None, keepdims: bool | None = None, name: str | None = None
) -> Any:
    """Does what `tf.reduce_KIND` does. An empty row gives the identity of the reduction, and a mean of NaN."""
    x = as_ragged_or_dense(input_tensor)
    if keepdims:
        raise ValueError("A reduction of a ragged tensor cannot keep its axes.")
    if axis is None:
        return getattr(tf, f"reduce_{kind}")(x.flat_values, name=name)
    with name_scope(name, "RaggedReduce"):
        if kind == "mean":
            return reduce("sum", x, axis) / reduce("sum", tf.ones_like(x), axis)
        if kind in ("all", "any"):
            return reduce("min" if kind == "all" else "max", tf.cast(x, dtypes.int32), axis) > 0
        axes = constant_value(convert_to_tensor(axis))
        if axes is None:
            raise ValueError("The axis of a reduction of a ragged tensor must be a constant.")
        for each in sorted({x._axis(int(each)) for each in np.ravel(axes)}, reverse=True):
            x = _reduce_axis(kind, x, each)
        return x
