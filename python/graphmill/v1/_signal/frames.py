"""Overlapping frames of a signal, and windows to taper them."""

from __future__ import annotations

import math
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.extents import as_extent, at_least_zero, extent_of, pad_axis
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import DTypeLike, TensorLike


def positive_extent(value: TensorLike, name: str) -> Any:
    """Returns an argument that must be one positive integer."""
    extent = as_extent(value, name)
    if isinstance(extent, int) and extent < 1:
        raise ValueError(f"{name} must be positive, but is {extent}.")
    return extent


def _positions(count: Any, length: Any, step: Any) -> Any:
    """Returns, as [count, length], where in the signal each sample of each frame lies."""
    return tf.range(count)[:, None] * step + tf.range(length)


@entry_point
def frame(
    signal: TensorLike,
    frame_length: TensorLike,
    frame_step: TensorLike,
    pad_end: bool = False,
    pad_value: TensorLike = 0,
    axis: int = -1,
    name: str | None = None,
) -> Tensor:
    """Replaces an axis with [frames, frame_length]. With `pad_end`, frames that reach past the end are kept."""
    with name_scope(name, "frame", [signal, frame_length, frame_step, pad_value]):
        x = convert_to_tensor(signal, name="signal")
        x.shape.with_rank_at_least(1)
        length, step = positive_extent(frame_length, "frame_length"), positive_extent(frame_step, "frame_step")
        axis = as_extent(axis, "axis")
        samples = extent_of(x, axis)
        if pad_end:
            count = (samples + step - 1) // step
            x = pad_axis(x, axis, 0, at_least_zero((count - 1) * step + length - samples), pad_value)
        else:
            count = at_least_zero((samples - length) // step + 1)
        return apply_tensor_op("GatherV2", x, _positions(count, length, step), axis)


@entry_point
def overlap_and_add(signal: TensorLike, frame_step: TensorLike, name: str | None = None) -> Tensor:
    """Sums the [frames, frame_length] of the last two axes into one signal, each `frame_step` after the one before."""
    with name_scope(name, "overlap_and_add", [signal, frame_step]):
        x = convert_to_tensor(signal, name="signal")
        x.shape.with_rank_at_least(2)
        step = positive_extent(frame_step, "frame_step")
        count, length, batch = extent_of(x, -2), extent_of(x, -1), tf.shape(x)[:-2]
        samples = at_least_zero((count - 1) * step + length)
        columns = tf.transpose(tf.reshape(x, [tf.reduce_prod(batch), count * length]))
        sums = tf.unsorted_segment_sum(columns, tf.reshape(_positions(count, length, step), [-1]), samples)
        return apply_tensor_op("Reshape", tf.transpose(sums), tf.concat([batch, [samples]], 0))


def _raised_cosine(window_length: TensorLike, periodic: TensorLike, dtype: DTypeLike, mean: float) -> Tensor:
    dtype = dtypes.as_dtype(dtype)
    if not dtype.is_floating:
        raise ValueError(f"A window's dtype must be a float, but is {dtype.name}.")
    length = as_extent(window_length, "window_length")
    period = tf.cast(length - 1 + tf.cast(periodic, dtypes.int32) * (1 - length % 2), dtypes.float64)
    # A window of one sample is its peak.
    turns = tf.div_no_nan(tf.cast(tf.range(length), dtypes.float64), period) + tf.cast(period < 1, dtypes.float64) / 2
    window: Tensor = tf.cast(mean - (1 - mean) * tf.cos(2 * math.pi * turns), dtype)
    return window


@entry_point
def hann_window(
    window_length: TensorLike, periodic: TensorLike = True, dtype: DTypeLike = dtypes.float32, name: str | None = None
) -> Tensor:
    """Returns a Hann window. As in TensorFlow, one of odd length is symmetric even if it is `periodic`."""
    with name_scope(name, "hann_window", [window_length, periodic]):
        return _raised_cosine(window_length, periodic, dtype, 0.5)


@entry_point
def hamming_window(
    window_length: TensorLike, periodic: TensorLike = True, dtype: DTypeLike = dtypes.float32, name: str | None = None
) -> Tensor:
    """Returns a Hamming window. As in TensorFlow, one of odd length is symmetric even if it is `periodic`."""
    with name_scope(name, "hamming_window", [window_length, periodic]):
        return _raised_cosine(window_length, periodic, dtype, 0.54)
