"""Projective transforms. Eight numbers [a0, a1, a2, b0, b1, b2, c0, c1] map an output pixel to an input pixel."""

from __future__ import annotations

import functools
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._contrib.image import public
from graphmill.v1._framework.apply import apply_tensor_op

# By an input's rank: the indices that give it a batch and channels, and those that take them away again.
_BATCHING: dict[int | None, Any] = {
    2: ((None, ..., None), (0, ..., 0)),
    3: ((None, ...), (0, ...)),
    4: ((...,), (...,)),
}


def _as_batch(images: Any) -> tuple[Any, Any]:
    images = tf.convert_to_tensor(images, name="images")
    if images.shape.ndims not in _BATCHING:
        raise TypeError(f"Images should have a known rank between 2 and 4, but have the shape {images.shape}.")
    adding, removing = _BATCHING[images.shape.ndims]
    return images[adding], removing


def _as_rows(value: Any, name: str, rank: int) -> Any:
    """Returns float32 values with a row for each image, or one for all."""
    tensor = tf.cast(tf.convert_to_tensor(value, name=name), tf.float32)
    if tensor.shape.ndims not in (rank - 1, rank):
        raise TypeError(f"{name} should have rank {rank - 1} or {rank}, but has the shape {tensor.shape}.")
    return tensor if tensor.shape.ndims == rank else tensor[None]


@public
def transform(
    images: Any, transforms: Any, interpolation: str = "NEAREST", output_shape: Any = None, name: str | None = None
) -> Any:
    """Samples (x, y) from ((a0 x + a1 y + a2) / k, (b0 x + b1 y + b2) / k), where k = c0 x + c1 y + 1."""
    with tf.name_scope(name, "transform"):
        batch, removing = _as_batch(images)
        size = tf.shape(batch)[1:3] if output_shape is None else tf.convert_to_tensor(output_shape, tf.int32)
        rows = _as_rows(transforms, "transforms", 2)
        result = apply_tensor_op("ImageProjectiveTransformV2", batch, rows, size, interpolation=interpolation.upper())
        return result[removing]


@public
def angles_to_projective_transforms(angles: Any, image_height: Any, image_width: Any, name: str | None = None) -> Any:
    """Returns the transforms that turn images anticlockwise about their centres, by angles in radians."""
    with tf.name_scope(name, "angles_to_projective_transforms"):
        angles = _as_rows(angles, "angles", 1)
        cos, sin, zero = tf.cos(angles), tf.sin(angles), tf.zeros_like(angles)
        y, x = ((tf.cast(size, tf.float32) - 1) / 2 for size in (image_height, image_width))
        return tf.stack([cos, -sin, x - (cos * x - sin * y), sin, cos, y - (sin * x + cos * y), zero, zero], 1)


@public
def translations_to_projective_transforms(translations: Any, name: str | None = None) -> Any:
    """Returns the transforms that move images by [dx, dy]."""
    with tf.name_scope(name, "translations_to_projective_transforms"):
        dx, dy = tf.unstack(_as_rows(translations, "translations", 2), 2, axis=1)
        one, zero = tf.ones_like(dx), tf.zeros_like(dx)
        return tf.stack([one, zero, -dx, zero, one, -dy, zero, zero], 1)


@public
def rotate(images: Any, angles: Any, interpolation: str = "NEAREST", name: str | None = None) -> Any:
    """Turns images anticlockwise by angles in radians, with zeros in the corners."""
    with tf.name_scope(name, "rotate"):
        shape = tf.shape(_as_batch(images)[0])
        return transform(images, angles_to_projective_transforms(angles, shape[1], shape[2]), interpolation)


@public
def translate(images: Any, translations: Any, interpolation: str = "NEAREST", name: str | None = None) -> Any:
    """Moves images by [dx, dy], with zeros in the space that they leave."""
    with tf.name_scope(name, "translate"):
        return transform(images, translations_to_projective_transforms(translations), interpolation)


@public
def flat_transforms_to_matrices(transforms: Any) -> Any:
    """Returns the [count, 3, 3] matrices of one or more transforms."""
    rows = tf.reshape(transforms, [-1, 8])
    return tf.reshape(tf.concat([rows, tf.ones_like(rows[:, :1])], 1), [-1, 3, 3])


@public
def matrices_to_flat_transforms(transform_matrices: Any) -> Any:
    """Returns the [count, 8] transforms of one or more matrices."""
    rows = tf.reshape(transform_matrices, [-1, 9])
    return rows[:, :8] / rows[:, 8:]


@public
def compose_transforms(*transforms: Any) -> Any:
    """Returns the transform that does all of these, from the first to the last."""
    if not transforms:
        raise ValueError("compose_transforms needs at least one transform.")
    with tf.name_scope("compose_transforms"):
        return matrices_to_flat_transforms(functools.reduce(tf.matmul, map(flat_transforms_to_matrices, transforms)))
