"""Functions that make distributions' parameters, and percentiles of samples."""

from __future__ import annotations

import math
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.arguments import as_list

# By kind of interpolation: how a place among the values, counted from the largest, becomes whole.
_ROUNDING = {"lower": tf.ceil, "higher": tf.floor, "nearest": tf.round}


def softplus_inverse(x: Any, name: str | None = None) -> Any:
    """Returns log(exp(x) - 1), without overflow."""
    with tf.name_scope(name, "softplus_inverse", [x]):
        x = tf.convert_to_tensor(x, name="x")
        return x + tf.log(-tf.expm1(-x))


def matrix_diag_transform(matrix: Any, transform: Any = None, name: str | None = None) -> Any:
    """Applies a function to the diagonals of matrices."""
    with tf.name_scope(name, "matrix_diag_transform", [matrix]):
        matrix = tf.convert_to_tensor(matrix, name="matrix")
        return matrix if transform is None else tf.matrix_set_diag(matrix, transform(tf.matrix_diag_part(matrix)))


def fill_triangular(x: Any, upper: bool = False, name: str | None = None) -> Any:
    """Winds each vector of n (n + 1) / 2 numbers into a triangular n by n matrix."""
    with tf.name_scope(name, "fill_triangular", [x]):
        x = tf.convert_to_tensor(x, name="x")
        count = x.shape[-1].value
        side = math.isqrt(2 * (count or 0))
        if count != side * (side + 1) // 2:
            raise ValueError(f"The last size of x must be a known triangular number, but x has the shape {x.shape}.")
        halves = [x, x[..., side:][..., ::-1]] if upper else [x[..., side:], x[..., ::-1]]
        square = tf.reshape(tf.concat(halves, -1), tf.concat([tf.shape(x)[:-1], [side, side]], 0))
        square.set_shape(x.shape[:-1].concatenate([side, side]))
        return tf.matrix_band_part(square, *((0, -1) if upper else (-1, 0)))


def percentile(
    x: Any,
    q: Any,
    axis: Any = None,
    interpolation: str | None = None,
    keep_dims: bool = False,
    validate_args: bool = False,
    name: str | None = None,
) -> Any:
    """Returns the value that is "nearest" to, "lower" or "higher" than, q percent of the way up along the axes."""
    if (interpolation or "nearest") not in _ROUNDING:
        raise ValueError(f"interpolation must be one of {list(_ROUNDING)}, not {interpolation!r}.")
    with tf.name_scope(name, "percentile", [x, q]):
        x, q = tf.convert_to_tensor(x, name="x"), tf.cast(q, tf.float64)
        if axis is None:
            rows = tf.reshape(x, [-1])
        else:
            axes = [each % x.shape.ndims for each in as_list(axis)]
            others = [each for each in range(x.shape.ndims) if each not in axes]
            moved = tf.transpose(x, others + axes)
            rows = tf.reshape(moved, tf.concat([tf.shape(moved)[: len(others)], [-1]], 0))
        count = tf.shape(rows)[-1]
        checks = [tf.Assert((q >= 0) & (q <= 100), ["q must be in [0, 100]"])] if validate_args else []
        with tf.control_dependencies(checks):
            place = _ROUNDING[interpolation or "nearest"](tf.cast(count - 1, tf.float64) * (1 - q / 100))
        result = tf.nn.top_k(rows, count).values[..., tf.clip_by_value(tf.cast(place, tf.int32), 0, count - 1)]
        return tf.reshape(result, tf.shape(tf.reduce_max(x, axis, keepdims=True))) if keep_dims else result
