"""Histograms, running log-sums, and losses that are averaged over replicas, of which there is one."""

from __future__ import annotations

import math
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.extents import extent_of, pad_axis
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import DTypeLike, TensorLike


@entry_point
def histogram_fixed_width(
    values: TensorLike,
    value_range: TensorLike,
    nbins: TensorLike = 100,
    dtype: DTypeLike = dtypes.int32,
    name: str | None = None,
) -> Tensor:
    """Counts the values in each of `nbins` equal parts of the range. Those outside count for the nearest."""
    with name_scope(name, "histogram_fixed_width", [values, value_range, nbins]) as scope:
        return apply_tensor_op("HistogramFixedWidth", values, value_range, nbins, dtype=dtype, name=scope)


@entry_point
def histogram_fixed_width_bins(
    values: TensorLike,
    value_range: TensorLike,
    nbins: TensorLike = 100,
    dtype: DTypeLike = dtypes.int32,
    name: str | None = None,
) -> Tensor:
    """Returns the bin of `histogram_fixed_width` in which each value falls."""
    with name_scope(name, "histogram_fixed_width_bins", [values, value_range, nbins]):
        x = convert_to_tensor(values, name="values")
        ends = convert_to_tensor(value_range, name="value_range", preferred_dtype=x.dtype.base_dtype)
        shares = (x - ends[0]) / (ends[1] - ends[0])
        count = tf.cast(nbins, shares.dtype)
        bins: Tensor = tf.cast(tf.clip_by_value(tf.floor(count * shares), 0, count - 1), dtype)
        return bins


def _log_add_exp(a: Tensor, b: Tensor) -> Any:
    peak = tf.stop_gradient(tf.maximum(a, b))
    peak = tf.where(tf.is_finite(peak), peak, tf.zeros_like(peak))
    total = tf.exp(a - peak) + tf.exp(b - peak)
    is_empty = tf.equal(total, 0)  # Both are -inf. The logarithm of zero would put NaN into the gradient.
    return tf.where(is_empty, a, peak + tf.log(total + tf.cast(is_empty, total.dtype)))


@entry_point
def cumulative_logsumexp(
    x: TensorLike, axis: int = 0, exclusive: bool = False, reverse: bool = False, name: str | None = None
) -> Tensor:
    """Returns `log(cumsum(exp(x)))` without overflow. An empty sum gives -inf."""
    with name_scope(name, "CumulativeLogsumexp", [x]):
        first = convert_to_tensor(x, name="x")
        length = extent_of(first, axis)

        def delayed(sums: Tensor, steps: Any) -> Tensor:
            earlier = apply_tensor_op("GatherV2", pad_axis(sums, axis, steps, 0, -math.inf), tf.range(length), axis)
            earlier.set_shape(first.shape)
            return earlier

        first = tf.reverse(first, [axis]) if reverse else first
        # Each round doubles the number of terms that every element has summed.
        _, sums = tf.while_loop(
            lambda terms, _: terms < length,
            lambda terms, sums: (2 * terms, _log_add_exp(sums, delayed(sums, terms))),
            (1, delayed(first, int(exclusive))),
        )
        result: Tensor = tf.reverse(sums, [axis]) if reverse else sums
        return result


@entry_point
def compute_average_loss(
    per_example_loss: TensorLike, sample_weight: TensorLike | None = None, global_batch_size: TensorLike | None = None
) -> Tensor:
    """Returns the weighted sum of the losses over the size of the batch."""
    losses = convert_to_tensor(per_example_loss)
    weights = 1.0 if sample_weight is None else sample_weight
    total = tf.losses.compute_weighted_loss(losses, weights, loss_collection=None, reduction=tf.losses.Reduction.SUM)
    count = tf.shape(losses)[0] if global_batch_size is None else global_batch_size
    average: Tensor = total / tf.cast(count, total.dtype)
    return average


@entry_point
def scale_regularization_loss(regularization_loss: TensorLike) -> Tensor:
    """Returns the sum of the losses over the number of replicas, which is 1."""
    total: Tensor = tf.reduce_sum(regularization_loss)
    return total
