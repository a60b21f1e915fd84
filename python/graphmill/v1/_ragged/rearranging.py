"""Indexing, gathering and joining ragged tensors. The arguments are those of the dense functions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._ragged.functions import ragged_range, shared_splits, with_ragged_rank
from graphmill.v1._ragged.tensor import RaggedTensor, as_ragged_or_dense


def gather(
    params: Any, indices: Any, validate_indices: Any = None, name: str | None = None, axis: Any = 0, batch_dims: int = 0
) -> Any:
    """Picks rows."""
    if axis not in (None, 0) or batch_dims != 0:
        raise ValueError(f"A ragged gather picks rows only, but axis is {axis} and batch_dims is {batch_dims}.")
    with name_scope(name, "RaggedGather"):
        params, indices = as_ragged_or_dense(params, "params"), as_ragged_or_dense(indices, "indices")
        if isinstance(indices, RaggedTensor):
            return indices.with_values(gather(params, indices.values))
        if not isinstance(params, RaggedTensor):
            return tf.gather(params, indices)
        if indices.shape.ndims is None:
            raise ValueError("The rank of indices must be known to pick rows of a ragged tensor.")
        if indices.shape.ndims != 1:
            return (
                gather(params, RaggedTensor.from_tensor(indices))
                if indices.shape.ndims
                else gather(params, [indices]).values
            )
        starts, limits = tf.gather(params.row_starts(), indices), tf.gather(params.row_limits(), indices)
        return _take(params, starts, limits, 1)


def _take(rows: RaggedTensor, starts: Tensor, limits: Tensor, step: Any) -> Any:
    places = ragged_range(starts, limits, step, row_splits_dtype=rows.row_splits.dtype)
    places.row_splits.set_shape([starts.shape[0] + 1])
    return places.with_values(gather(rows.values, places.values))


def _slice_each_row(rows: RaggedTensor, key: slice) -> Any:
    lengths = rows.row_lengths()
    step = tf.cast(1 if key.step is None else key.step, lengths.dtype)
    backwards = tf.cast(step < 0, lengths.dtype)

    def place(bound: Any, default: Any) -> Any:
        if bound is None:
            return rows.row_starts() + default - backwards
        bound = tf.cast(bound, lengths.dtype)
        from_start = bound + lengths * tf.cast(bound < 0, lengths.dtype)
        return rows.row_starts() + tf.clip_by_value(from_start, -backwards, lengths - backwards)

    return _take(rows, place(key.start, lengths * backwards), place(key.stop, lengths * (1 - backwards)), step)


def _index_inside(rows: Any, keys: list[Any]) -> Any:
    """Applies keys to the axes after the first."""
    if not keys or not isinstance(rows, RaggedTensor):
        return rows[(slice(None), *keys)] if keys else rows
    if keys[0] is None:
        return expand_dims(_index_inside(rows, keys[1:]), 1)
    if not isinstance(keys[0], slice):
        raise ValueError("A ragged axis can only be sliced, since an index may lie outside some of its rows.")
    rows = rows if keys[0] == slice(None) else _slice_each_row(rows, keys[0])
    return rows.with_values(_index_inside(rows.values, keys[1:]))


def get_item(rows: RaggedTensor, key: Any) -> Any:
    """Indexes as Python does nested lists, axis by axis."""
    keys = list(key) if isinstance(key, (list, tuple)) else [key]
    if any(each is Ellipsis for each in keys):
        if rows.shape.ndims is None:
            raise ValueError("An index with ... needs a ragged tensor of known rank.")
        place = [each is Ellipsis for each in keys].index(True)
        keys[place : place + 1] = [slice(None)] * (rows.shape.ndims + 1 - sum(each is not None for each in keys))
    if not keys:
        return rows
    with name_scope(None, "RaggedGetItem"):
        first, *others = keys
        if first is None:
            return expand_dims(get_item(rows, others), 0)
        if isinstance(first, slice):
            return _index_inside(rows if first == slice(None) else gather(rows, tf.range(rows.nrows())[first]), others)
        row = rows.values[rows.row_starts()[first] : rows.row_limits()[first]]
        return row[tuple(others)] if others else row


def expand_dims(input: Any, axis: int, name: str | None = None) -> Any:
    """Adds an axis of length 1, which among the ragged levels is ragged too."""
    if not isinstance(input, RaggedTensor):
        return tf.expand_dims(input, axis, name)
    with name_scope(name, "RaggedExpandDims"):
        axis = axis if axis >= 0 else input._axis(axis) + 1
        if axis > 1:
            return input.with_values(expand_dims(input.values, axis - 1))
        count = input.nrows()
        return RaggedTensor.from_row_splits(input, tf.range(count + 1) if axis else [0, count], validate=False)


def concat(values: Sequence[Any], axis: int, name: str | None = None) -> Any:
    """Joins along an axis. The axes before it must agree."""
    parts = [as_ragged_or_dense(part) for part in values]
    ragged = [part for part in parts if isinstance(part, RaggedTensor)]
    if not ragged:
        return tf.concat(parts, axis, name or "concat")
    with name_scope(name, "RaggedConcat"):
        dtype, levels = ragged[0].row_splits.dtype, max(part.ragged_rank for part in ragged)
        parts = [with_ragged_rank(part, levels).with_row_splits_dtype(dtype) for part in parts]
        axis = ragged[0]._axis(axis)
        inner = [part.values for part in parts]
        if axis > 1:
            splits = shared_splits([part.row_splits for part in parts])
            return RaggedTensor.from_row_splits(concat(inner, axis - 1), splits, validate=False)
        lengths = [part.row_lengths() for part in parts]
        stacked = RaggedTensor.from_row_lengths(concat(inner, 0), tf.concat(lengths, 0), validate=False)
        if axis == 0:
            return stacked
        in_turn = tf.reshape(tf.transpose(tf.reshape(tf.range(stacked.nrows()), [len(parts), -1])), [-1])
        totals = tf.reduce_sum(tf.stack(lengths), 0)  # Stacking refuses different numbers of rows.
        return RaggedTensor.from_row_lengths(gather(stacked, in_turn).values, totals, validate=False)


@entry_point
def stack(values: Sequence[Any], axis: int = 0, name: str | None = None) -> Any:
    """Stacks tensors, which may differ in length, along a new axis."""
    with name_scope(name, "RaggedStack"):
        parts = [expand_dims(as_ragged_or_dense(part), axis) for part in values]
        dense_ranks = [part.shape.ndims or 0 for part in parts if not isinstance(part, RaggedTensor)]
        return concat([with_ragged_rank(part, max(dense_ranks, default=0) - 1) for part in parts], axis)
