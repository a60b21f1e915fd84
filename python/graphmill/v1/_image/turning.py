"""Flipping, turning and transposing images."""

from __future__ import annotations

from typing import Callable

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._image.geometry import (
    as_extent,
    image_or_batch,
    is_batch,
)

_ROWS, _COLUMNS = -3, -2


def _reversed(images: Tensor, *axes: int) -> Tensor:
    return apply_tensor_op("ReverseV2", images, list(axes))


def _transposed(images: Tensor, name: str | None = "transpose") -> Tensor:
    return apply_tensor_op("Transpose", images, [0, 2, 1, 3] if is_batch(images) else [1, 0, 2], name=name)


@export("image.flip_left_right")
def flip_left_right(image: TensorLike) -> Tensor:
    """Reverses the order of the columns."""
    with name_scope(None, "flip_left_right", [image]):
        return _reversed(image_or_batch(image), _COLUMNS)


@export("image.flip_up_down")
def flip_up_down(image: TensorLike) -> Tensor:
    """Reverses the order of the rows."""
    with name_scope(None, "flip_up_down", [image]):
        return _reversed(image_or_batch(image), _ROWS)


def _flipped_at_random(image: TensorLike, axis: int, seed: int | None, scope: str) -> Tensor:
    with name_scope(None, scope, [image]):
        images = image_or_batch(image)
        # For a seed to give TensorFlow's flips, a batch flips on high draws and a single image on low ones.
        if is_batch(images):
            flips = tf.random_uniform(tf.shape(images)[:1], seed=seed) > 0.5
        else:
            flips = tf.random_uniform([], seed=seed) < 0.5
        return apply_tensor_op("Select", flips, _reversed(images, axis), images)


@export("image.random_flip_left_right")
def random_flip_left_right(image: TensorLike, seed: int | None = None) -> Tensor:
    """Reverses the columns of each image with a chance of one half."""
    return _flipped_at_random(image, _COLUMNS, seed, "random_flip_left_right")


@export("image.random_flip_up_down")
def random_flip_up_down(image: TensorLike, seed: int | None = None) -> Tensor:
    """Reverses the rows of each image with a chance of one half."""
    return _flipped_at_random(image, _ROWS, seed, "random_flip_up_down")


@export("image.transpose", "image.transpose_image")
def transpose(image: TensorLike, name: str | None = None) -> Tensor:
    """Exchanges rows and columns."""
    with name_scope(name, "transpose", [image]):
        return _transposed(image_or_batch(image))


@export("image.rot90")
def rot90(image: TensorLike, k: TensorLike = 1, name: str | None = None) -> Tensor:
    """Turns anticlockwise by `k` quarter turns."""
    with name_scope(name, "rot90", [image, k]):
        images = image_or_batch(image)
        count = convert_to_tensor(k, dtypes.int32, name="k")
        count.shape.assert_has_rank(0)
        turns = as_extent(count) % 4
        turned: list[Callable[[], Tensor]] = [
            lambda: tf.identity(images),
            lambda: _transposed(_reversed(images, _COLUMNS)),
            lambda: _reversed(images, _ROWS, _COLUMNS),
            lambda: _transposed(_reversed(images, _ROWS)),
        ]
        if isinstance(turns, int):
            return turned[turns]()
        result: Tensor = tf.cond(
            turns < 2,
            lambda: tf.cond(turns < 1, turned[0], turned[1]),
            lambda: tf.cond(turns < 3, turned[2], turned[3]),
        )
        return result
