"""Diagonals other than the main one. A range of them is a matrix with the highest first, each padded at its end."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.tensor import Tensor


def _bounds(k: Any) -> tuple[int, int]:
    value = tf.get_static_value(tf.convert_to_tensor(k))
    if value is None or value.size not in (1, 2) or value.flat[0] > value.flat[-1]:
        raise ValueError(f"k must be a constant: one diagonal's number, or the lowest and the highest. It is {k!r}.")
    return int(value.flat[0]), int(value.flat[-1])


def _longest(matrices: Any, low: int, high: int) -> Any:
    shape = tf.shape(matrices)
    return tf.minimum(shape[-2] + min(high, 0), shape[-1] - max(low, 0))


def _picked(matrices: Any, rows: Any, columns: Any, is_inside: Any, others: Any) -> Tensor:
    """Returns `matrices[..., rows, columns]` where `is_inside` holds, and elsewhere `others`."""
    shape = tf.shape(matrices)
    flat = tf.reshape(matrices, tf.concat([shape[:-2], [shape[-2] * shape[-1]]], 0))
    places = tf.where_v2(is_inside, rows * shape[-1] + columns, 0)
    result: Tensor = tf.where_v2(is_inside, tf.gather(flat, places, axis=-1), others)
    return result


def diagonals_of(matrices: Any, k: Any, padding_value: Any) -> Tensor:
    """Returns one diagonal of each matrix, or a range of them."""
    low, high = _bounds(k)
    offsets = tf.constant(low) if low == high else tf.range(high, low - 1, -1)[:, None]
    steps, shape = tf.range(_longest(matrices, low, high)), tf.shape(matrices)
    rows, columns = steps + tf.maximum(-offsets, 0), steps + tf.maximum(offsets, 0)
    is_inside = (rows < shape[-2]) & (columns < shape[-1])
    return _picked(matrices, rows, columns, is_inside, tf.cast(padding_value, matrices.dtype.base_dtype))


def with_diagonals(matrices: Any, diagonals: Any, k: Any) -> Tensor:
    """Returns the matrices with one diagonal, or a range of them, replaced."""
    low, high = _bounds(k)
    band = tf.expand_dims(diagonals, -2) if low == high else diagonals
    wanted, shape = [high - low + 1, _longest(matrices, low, high)], tf.shape(matrices)
    fits = tf.assert_equal(tf.shape(band)[-2:], wanted, message="The diagonals' number or length does not fit k.")
    with tf.control_dependencies([fits]):
        rows, columns = tf.range(shape[-2])[:, None], tf.range(shape[-1])
        offsets = columns - rows
        return _picked(band, high - offsets, tf.minimum(rows, columns), (offsets >= low) & (offsets <= high), matrices)


def matrices_of(diagonals: Any, k: Any, num_rows: int, num_cols: int, padding_value: Any) -> Tensor:
    """Returns matrices that hold the diagonals. A side of -1 is as short as can be, and with both they are square."""
    low, high = _bounds(k)
    shape = tf.shape(diagonals)
    least = [shape[-1] - min(high, 0), shape[-1] + max(low, 0)]
    if (num_rows, num_cols) == (-1, -1):
        least = [tf.maximum(*least)] * 2
    sides = [fewest if given == -1 else given for fewest, given in zip(least, (num_rows, num_cols))]
    batch = shape[: -1 if low == high else -2]
    background = tf.fill(tf.concat([batch, sides], 0), tf.cast(padding_value, diagonals.dtype.base_dtype))
    return with_diagonals(background, diagonals, k)
