"""Differences between neighbouring pixels."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._image.geometry import (
    image_or_batch,
)


def _as_batch(image: TensorLike) -> Any:
    batch = convert_to_tensor(image, name="image")
    if batch.shape.ndims not in (None, 4):
        raise ValueError(f"Expected a batch of shape [batch, height, width, channels], but the shape is {batch.shape}.")
    return batch


def _steps(images: Any) -> tuple[Tensor, Tensor]:
    return images[..., 1:, :, :] - images[..., :-1, :, :], images[..., 1:, :] - images[..., :-1, :]


@export("image.total_variation")
def total_variation(images: TensorLike, name: str | None = None) -> Tensor:
    """Sums, for each image, the absolute differences between neighbouring pixels."""
    with name_scope(name, "total_variation", [images]):
        down, across = (tf.reduce_sum(tf.abs(steps), [-3, -2, -1]) for steps in _steps(image_or_batch(images)))
        return apply_tensor_op("Add", down, across, name="add")


@export("image.image_gradients")
def image_gradients(image: TensorLike) -> tuple[Tensor, Tensor]:
    """Returns the step to the next row and to the next column for each pixel of a batch, with zeros at the far edge."""
    down, across = _steps(_as_batch(image))
    return tf.pad(down, [[0, 0], [0, 1], [0, 0], [0, 0]]), tf.pad(across, [[0, 0], [0, 0], [0, 1], [0, 0]])


@export("image.sobel_edges")
def sobel_edges(image: TensorLike) -> Tensor:
    """Applies Sobel's filters to a batch with mirrored edges. A new last axis holds the vertical and horizontal one."""
    padded = tf.pad(_as_batch(image), [[0, 0], [1, 1], [1, 1], [0, 0]], "REFLECT")
    down = padded[:, 2:] - padded[:, :-2]
    across = padded[:, :, 2:] - padded[:, :, :-2]
    vertical = down[:, :, :-2] + 2 * down[:, :, 1:-1] + down[:, :, 2:]
    horizontal = across[:, :-2] + 2 * across[:, 1:-1] + across[:, 2:]
    return apply_tensor_op("Pack", [vertical, horizontal], axis=-1)
