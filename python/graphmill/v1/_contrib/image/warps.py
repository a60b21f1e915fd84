"""Samples images at arbitrary positions, with gradients for both the pixels and the positions."""

from __future__ import annotations

import itertools
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._contrib.image import public
from graphmill.v1._rnn.names import export_in

_LEAST_SQUARED_DISTANCE = 1e-10


def _mix_corners(images: Any, top: Any, left: Any, down: Any, right: Any) -> Any:
    """Interpolates at `down` and `right` of the [batch, ...] pixels (`top`, `left`). What is outside counts as 0."""
    batch, height, width, channels = tf.unstack(tf.shape(images), 4)
    pixels = tf.reshape(images, [-1, images.shape[3].value or channels])
    first_rows = tf.reshape(tf.range(batch) * height, [-1] + [1] * (top.shape.ndims - 1))
    terms = []
    for (dy, row_share), (dx, column_share) in itertools.product(
        enumerate([1 - down, down]), enumerate([1 - right, right])
    ):
        y, x = tf.cast(top, tf.int32) + dy, tf.cast(left, tf.int32) + dx
        is_inside = (y >= 0) & (y < height) & (x >= 0) & (x < width)
        corner = tf.gather(pixels, ((first_rows + y) * width + x) * tf.cast(is_inside, tf.int32))
        terms.append(
            corner * tf.cast(row_share * column_share * tf.cast(is_inside, down.dtype), images.dtype)[..., None]
        )
    return tf.add_n(terms)


@export_in("contrib.resampler")
def resampler(data: Any, warp: Any, name: str = "resampler") -> Any:
    """Samples [batch, height, width, channels] data at the [batch, ..., 2] positions (x, y), with zeros around it."""
    with tf.name_scope(name, "resampler", [data, warp]):
        x, y = tf.unstack(warp, 2, axis=-1)
        top, left = tf.floor(y), tf.floor(x)
        return _mix_corners(tf.convert_to_tensor(data), top, left, y - top, x - left)


def _grid(image: Any, dtype: Any) -> Any:
    """Returns each pixel's (y, x)."""
    sides = (tf.range(tf.shape(image)[axis]) for axis in (1, 2))
    return tf.cast(tf.stack(tf.meshgrid(*sides, indexing="ij"), 2), dtype)


@public
def dense_image_warp(image: Any, flow: Any, name: str = "dense_image_warp") -> Any:
    """Takes pixel (y, x) from (y, x) - flow. Positions outside the image take its nearest edge."""
    with tf.name_scope(name):
        image, flow = tf.convert_to_tensor(image), tf.convert_to_tensor(flow)
        positions = _grid(image, flow.dtype) - flow
        positions.set_shape(image.shape[:3].concatenate([2]))
        corners = tf.minimum(tf.maximum(tf.floor(positions), 0), tf.cast(tf.shape(image)[1:3] - 2, flow.dtype))
        shares = tf.minimum(tf.maximum(tf.zeros([], flow.dtype), positions - corners), 1)
        return _mix_corners(image, *tf.unstack(corners, axis=3), *tf.unstack(shares, axis=3))


def _radial_basis(points: Any, centres: Any, order: int) -> Any:
    """Returns r^order for an odd order and r^order log r for an even one, for each pair's distance r."""
    squared = tf.reduce_sum(tf.squared_difference(points[:, :, None], centres[:, None]), 3)
    squared = tf.maximum(squared, _LEAST_SQUARED_DISTANCE)
    power = squared ** (order / 2)
    return power if order % 2 else 0.5 * power * tf.log(squared)


def _with_ones(points: Any) -> Any:
    return tf.concat([points, tf.ones_like(points[..., :1])], 2)


@public
def interpolate_spline(
    train_points: Any,
    train_values: Any,
    query_points: Any,
    order: int,
    regularization_weight: float = 0.0,
    name: str = "interpolate_spline",
) -> Any:
    """Fits a polyharmonic spline to [batch, n, k] values at [batch, n, d] points, and evaluates it at others."""
    with tf.name_scope(name):
        centres, values, queries = map(tf.convert_to_tensor, (train_points, train_values, query_points))
        linear = _with_ones(centres)
        extra = tf.shape(linear)[2]
        smoothing = regularization_weight * tf.eye(tf.shape(centres)[1], dtype=centres.dtype)
        fitting = tf.concat([_radial_basis(centres, centres, order) + smoothing, linear], 2)
        balancing = tf.pad(tf.matrix_transpose(linear), [[0, 0], [0, 0], [0, extra]])
        weights = tf.matrix_solve(tf.concat([fitting, balancing], 1), tf.pad(values, [[0, 0], [0, extra], [0, 0]]))
        result = tf.matmul(tf.concat([_radial_basis(queries, centres, order), _with_ones(queries)], 2), weights)
        result.set_shape(queries.shape[:2].concatenate(values.shape[2:]))
        return result


def _boundary_points(image: Any, per_edge: int, dtype: Any) -> Any:
    """Returns the four corners, and `per_edge` - 1 more points along each edge."""
    steps = range(per_edge + 1)
    shares = [(y / per_edge, x / per_edge) for y in steps for x in steps if {y, x} & {0, per_edge}]
    points = tf.constant(shares, dtype) * tf.cast(tf.shape(image)[1:3] - 1, dtype)
    return tf.tile(points[None], [tf.shape(image)[0], 1, 1])


@public
def sparse_image_warp(
    image: Any,
    source_control_point_locations: Any,
    dest_control_point_locations: Any,
    interpolation_order: int = 2,
    regularization_weight: float = 0.0,
    num_boundary_points: int = 0,
    name: str = "sparse_image_warp",
) -> tuple[Any, Any]:
    """Moves [batch, n, 2] points (y, x) to others, and the pixels smoothly with them. Returns the image and flow."""
    with tf.name_scope(name):
        image, targets = tf.convert_to_tensor(image), tf.convert_to_tensor(dest_control_point_locations)
        moves = targets - source_control_point_locations
        if num_boundary_points > 0:
            pinned = _boundary_points(image, num_boundary_points, targets.dtype)
            targets, moves = tf.concat([targets, pinned], 1), tf.concat([moves, tf.zeros_like(pinned)], 1)
        pixels = tf.tile(tf.reshape(_grid(image, targets.dtype), [1, -1, 2]), [tf.shape(image)[0], 1, 1])
        flow = interpolate_spline(targets, moves, pixels, interpolation_order, regularization_weight)
        flow = tf.reshape(flow, tf.concat([tf.shape(image)[:3], [2]], 0))
        return dense_image_warp(image, flow), flow
