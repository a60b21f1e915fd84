"""Reductions over the slices that share a segment id."""

from __future__ import annotations

from collections.abc import Sequence

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike


@export("segment_sum", "math.segment_sum")
def segment_sum(data: TensorLike, segment_ids: TensorLike, name: str | None = None) -> Tensor:
    """Returns the sum of each run of rows with one id. Ids are sorted, and one that is skipped gives 0."""
    return apply_tensor_op("SegmentSum", data, segment_ids, name=name)


@export("segment_mean", "math.segment_mean")
def segment_mean(data: TensorLike, segment_ids: TensorLike, name: str | None = None) -> Tensor:
    """Returns the mean of each run of rows with one id. Ids are sorted, and one that is skipped gives 0."""
    return apply_tensor_op("SegmentMean", data, segment_ids, name=name)


@export("segment_prod", "math.segment_prod")
def segment_prod(data: TensorLike, segment_ids: TensorLike, name: str | None = None) -> Tensor:
    """Returns the product of each run of rows with one id. Ids are sorted, and one that is skipped gives 1."""
    return apply_tensor_op("SegmentProd", data, segment_ids, name=name)


@export("segment_max", "math.segment_max")
def segment_max(data: TensorLike, segment_ids: TensorLike, name: str | None = None) -> Tensor:
    """Returns the maximum of each run of rows with one id. Ids are sorted, and one that is skipped gives 0."""
    return apply_tensor_op("SegmentMax", data, segment_ids, name=name)


@export("segment_min", "math.segment_min")
def segment_min(data: TensorLike, segment_ids: TensorLike, name: str | None = None) -> Tensor:
    """Returns the minimum of each run of rows with one id. Ids are sorted, and one that is skipped gives 0."""
    return apply_tensor_op("SegmentMin", data, segment_ids, name=name)


@export("unsorted_segment_sum", "math.unsorted_segment_sum")
def unsorted_segment_sum(
    data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None
) -> Tensor:
    """Returns the sum of the slices with each id, or 0 if there are none. Negative ids drop out."""
    return apply_tensor_op("UnsortedSegmentSum", data, segment_ids, num_segments, name=name)


@export("unsorted_segment_prod", "math.unsorted_segment_prod")
def unsorted_segment_prod(
    data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None
) -> Tensor:
    """Returns the product of the slices with each id, or 1 if there are none. Negative ids drop out."""
    return apply_tensor_op("UnsortedSegmentProd", data, segment_ids, num_segments, name=name)


@export("unsorted_segment_max", "math.unsorted_segment_max")
def unsorted_segment_max(
    data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None
) -> Tensor:
    """Returns the maximum of the slices with each id, or the lowest number if there are none."""
    return apply_tensor_op("UnsortedSegmentMax", data, segment_ids, num_segments, name=name)


@export("unsorted_segment_min", "math.unsorted_segment_min")
def unsorted_segment_min(
    data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None
) -> Tensor:
    """Returns the minimum of the slices with each id, or the highest number if there are none."""
    return apply_tensor_op("UnsortedSegmentMin", data, segment_ids, num_segments, name=name)


def _sums_and_counts(data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike) -> tuple[Tensor, Tensor]:
    """The counts are at least 1, and broadcast against the sums."""
    ids = convert_to_tensor(segment_ids)
    sums = unsorted_segment_sum(data, ids, num_segments)
    counts = tf.maximum(unsorted_segment_sum(tf.ones_like(ids), ids, num_segments), 1)
    column = tf.concat([tf.shape(counts), tf.ones_like(tf.shape(sums)[1:])], 0)
    return sums, tf.reshape(tf.cast(counts, sums.dtype), column)


@export("unsorted_segment_mean", "math.unsorted_segment_mean")
def unsorted_segment_mean(
    data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None
) -> Tensor:
    """Returns the mean of the slices with each id, or 0 if there are none. Negative ids drop out."""
    with name_scope(name, "UnsortedSegmentMean", [data, segment_ids]):
        sums, counts = _sums_and_counts(data, segment_ids, num_segments)
        return convert_to_tensor(sums / counts)


@export("unsorted_segment_sqrt_n", "math.unsorted_segment_sqrt_n")
def unsorted_segment_sqrt_n(
    data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None
) -> Tensor:
    """Returns the sum of the slices with each id, divided by the square root of their number."""
    with name_scope(name, "UnsortedSegmentSqrtN", [data, segment_ids]):
        sums, counts = _sums_and_counts(data, segment_ids, num_segments)
        return convert_to_tensor(sums / tf.sqrt(counts))


def _sparse_segments(
    op_type: str, inputs: Sequence[TensorLike], num_segments: TensorLike | None, name: str | None
) -> Tensor:
    if num_segments is None:
        return apply_tensor_op(op_type, *inputs, name=name)
    return apply_tensor_op(op_type + "WithNumSegments", *inputs, num_segments, name=name)


@export("sparse_segment_sum", "sparse.segment_sum")
def sparse_segment_sum(
    data: TensorLike,
    indices: TensorLike,
    segment_ids: TensorLike,
    name: str | None = None,
    num_segments: TensorLike | None = None,
) -> Tensor:
    """Returns tf.segment_sum of the rows `data[indices]`, with `num_segments` rows if that is given."""
    return _sparse_segments("SparseSegmentSum", [data, indices, segment_ids], num_segments, name)


@export("sparse_segment_mean", "sparse.segment_mean")
def sparse_segment_mean(
    data: TensorLike,
    indices: TensorLike,
    segment_ids: TensorLike,
    name: str | None = None,
    num_segments: TensorLike | None = None,
) -> Tensor:
    """Returns tf.segment_mean of the rows `data[indices]`, with `num_segments` rows if that is given."""
    return _sparse_segments("SparseSegmentMean", [data, indices, segment_ids], num_segments, name)


@export("sparse_segment_sqrt_n", "sparse.segment_sqrt_n")
def sparse_segment_sqrt_n(
    data: TensorLike,
    indices: TensorLike,
    segment_ids: TensorLike,
    name: str | None = None,
    num_segments: TensorLike | None = None,
) -> Tensor:
    """Returns tf.sparse_segment_sum, with each sum divided by the square root of its number of rows."""
    return _sparse_segments("SparseSegmentSqrtN", [data, indices, segment_ids], num_segments, name)
