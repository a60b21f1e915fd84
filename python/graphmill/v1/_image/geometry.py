"""The ranks and extents of images: [height, width, channels], with or without a batch axis before them."""

from __future__ import annotations

from typing import Any, Union

from graphmill import v1 as tf
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.conversion import constant_value, convert_to_tensor
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike

# A Python integer where the graph knows it, so that static shapes and checks can use it.
Extent = Union[int, Tensor]


def as_images(images: TensorLike) -> Tensor:
    """Converts to a tensor whose last three axes are an image's."""
    tensor = convert_to_tensor(images, name="image")
    if tensor.shape.ndims is not None and tensor.shape.ndims < 3:
        raise ValueError(f"An image needs at least 3 axes (height, width, channels), but has shape {tensor.shape}.")
    return tensor


def image_or_batch(images: TensorLike) -> Tensor:
    """Converts to a tensor of rank 3 or 4. One of unknown rank is taken for a single image."""
    tensor = convert_to_tensor(images, name="image")
    if tensor.shape.ndims is None:
        tensor = tf.ensure_shape(tensor, [None] * 3)
    elif tensor.shape.ndims not in (3, 4):
        raise ValueError(f"Expected an image of 3 axes or a batch of 4, but the shape is {tensor.shape}.")
    return tensor


def is_batch(images: Tensor) -> bool:
    """Tells a batch from a single image."""
    return images.shape.ndims == 4


def in_image_rank(images: Tensor, for_batch: Any, *for_image: Any) -> list[Any]:
    """Returns a list with an entry for each axis of `images`."""
    return [for_batch, *for_image] if is_batch(images) else list(for_image)


def as_extent(value: TensorLike) -> Extent:
    """Returns an integer scalar as a Python number if the graph knows it, and otherwise as an int32 tensor."""
    tensor = convert_to_tensor(value, preferred_dtype=dtypes.int32)
    if not tensor.dtype.is_integer:
        raise TypeError(f"Sizes and offsets in an image must be integers, but got {value!r}.")
    known = constant_value(tensor)
    extent: Extent = tf.cast(tensor, dtypes.int32) if known is None else int(known)
    return extent


def extent_of(images: Tensor, axis: int) -> Extent:
    """Returns the extent of one axis."""
    known = None if images.shape.ndims is None else images.shape.as_list()[axis]
    extent: Extent = tf.shape(images)[axis] if known is None else known
    return extent


def height_and_width(images: Tensor) -> tuple[Extent, Extent]:
    """Returns the extents of the two spatial axes."""
    return extent_of(images, -3), extent_of(images, -2)
