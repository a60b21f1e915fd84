"""The ways to say which row each value belongs to. `splits` holds where each row starts, and then the total."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import DTypeLike, TensorLike


def as_partition(value: TensorLike, name: str) -> Tensor:
    """Converts a vector of integers that describes rows."""
    vector = convert_to_tensor(value, name=name, preferred_dtype=dtypes.int64)
    if vector.dtype.base_dtype not in (dtypes.int32, dtypes.int64):
        raise ValueError(f"{name} must be int32 or int64, but is {vector}.")
    vector.set_shape([None])
    return vector


def splits_of_lengths(lengths: Tensor) -> Any:
    """Returns the splits of rows that have these lengths."""
    return tf.pad(tf.cumsum(lengths), [[1, 0]])


def checked(vector: Tensor, holds: Any, rule: str) -> Any:
    """Returns the vector, whose use fails with the rule unless `holds` is true everywhere."""
    with tf.control_dependencies([tf.Assert(tf.reduce_all(holds), [rule, vector], summarize=20)]):
        return tf.identity(vector)


def rises(vector: Tensor) -> Any:
    """Returns whether no element is less than the one before."""
    return tf.reduce_all(vector[1:] >= vector[:-1])


@entry_point
def row_splits_to_segment_ids(splits: TensorLike, name: str | None = None, out_type: DTypeLike | None = None) -> Any:
    """Returns the row of each value."""
    with name_scope(name, "RaggedSplitsToSegmentIds", [splits]):
        ends = as_partition(splits, "splits")
        return tf.searchsorted(ends[1:], tf.range(ends[-1]), "right", out_type or ends.dtype)


@entry_point
def segment_ids_to_row_splits(
    segment_ids: TensorLike,
    num_segments: TensorLike | None = None,
    out_type: DTypeLike | None = None,
    name: str | None = None,
) -> Any:
    """Returns the splits of values that lie in these rows, which must be in order."""
    with name_scope(name, "SegmentIdsToRaggedSplits", [segment_ids]):
        ids = as_partition(segment_ids, "segment_ids")
        count = tf.reduce_max(tf.pad(ids + 1, [[1, 0]])) if num_segments is None else tf.cast(num_segments, ids.dtype)
        return tf.searchsorted(ids, tf.range(count + 1), "left", out_type or ids.dtype)
