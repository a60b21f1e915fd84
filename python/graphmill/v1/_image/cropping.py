"""Cutting a window out of images, and setting them in a larger frame of zeros."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import control_dependencies, name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._image.geometry import (
    Extent,
    as_extent,
    height_and_width,
    image_or_batch,
    in_image_rank,
)


def _require_at_least(least: int, **values: Extent) -> list[Any]:
    """Refuses a number at once, and returns the assertions that refuse tensors in the run."""
    assertions = []
    for name, value in values.items():
        if isinstance(value, Tensor):
            assertions.append(tf.Assert(value >= least, [f"{name} must be at least {least}, but is", value]))
        elif value < least:
            raise ValueError(f"{name} must be at least {least}, but is {value}.")
    return assertions


def _room_after(axis_name: str, offset: Extent, inner: Extent, outer: Extent) -> Extent:
    """Returns what is left of `outer`. Where only the run can tell that it is too small, Slice or Pad refuses."""
    room: Extent = outer - offset - inner
    if isinstance(room, int) and room < 0:
        raise ValueError(f"A {axis_name} of {inner} at offset {offset} does not fit in a {axis_name} of {outer}.")
    return room


def _window(images: Tensor, top: Extent, left: Extent, height: Extent, width: Extent) -> Tensor:
    return apply_tensor_op(
        "Slice", images, in_image_rank(images, 0, top, left, 0), in_image_rank(images, -1, height, width, -1)
    )


def _declare_size(images: Tensor, height: Extent, width: Extent) -> Tensor:
    known = [extent if isinstance(extent, int) else None for extent in (height, width)]
    images.set_shape(in_image_rank(images, None, *known, None))
    return images


def _positive_part(extent: Extent) -> Extent:
    part: Extent = max(extent, 0) if isinstance(extent, int) else tf.maximum(extent, 0)
    return part


@export("image.crop_to_bounding_box")
def crop_to_bounding_box(
    image: TensorLike,
    offset_height: TensorLike,
    offset_width: TensorLike,
    target_height: TensorLike,
    target_width: TensorLike,
) -> Tensor:
    """Cuts out the window of the target size whose top left corner is at the offsets."""
    with name_scope(None, "crop_to_bounding_box", [image]):
        images = image_or_batch(image)
        top, left, rows, columns = map(as_extent, (offset_height, offset_width, target_height, target_width))
        height, width = height_and_width(images)
        _room_after("height", top, rows, height)
        _room_after("width", left, columns, width)
        assertions = _require_at_least(0, offset_height=top, offset_width=left)
        with control_dependencies(assertions + _require_at_least(1, target_height=rows, target_width=columns)):
            return _declare_size(_window(images, top, left, rows, columns), rows, columns)


@export("image.pad_to_bounding_box")
def pad_to_bounding_box(
    image: TensorLike,
    offset_height: TensorLike,
    offset_width: TensorLike,
    target_height: TensorLike,
    target_width: TensorLike,
) -> Tensor:
    """Sets the image in zeros of the target size, with its top left corner at the offsets."""
    with name_scope(None, "pad_to_bounding_box", [image]):
        images = image_or_batch(image)
        top, left, rows, columns = map(as_extent, (offset_height, offset_width, target_height, target_width))
        height, width = height_and_width(images)
        below, right = _room_after("height", top, height, rows), _room_after("width", left, width, columns)
        with control_dependencies(_require_at_least(0, offset_height=top, offset_width=left)):
            padded = tf.pad(images, in_image_rank(images, [0, 0], [top, below], [left, right], [0, 0]))
        known = [None if images.shape.ndims == 3 else images.shape[0], None, None, images.shape[-1]]
        padded.set_shape(in_image_rank(images, *known))
        return _declare_size(padded, rows, columns)


@export("image.resize_image_with_crop_or_pad", "image.resize_with_crop_or_pad")
def resize_image_with_crop_or_pad(image: TensorLike, target_height: TensorLike, target_width: TensorLike) -> Tensor:
    """Gives each axis its target size by cropping or padding both ends evenly."""
    with name_scope(None, "resize_image_with_crop_or_pad", [image]):
        images = image_or_batch(image)
        rows, columns = as_extent(target_height), as_extent(target_width)
        height, width = height_and_width(images)
        extra_rows, extra_columns = _positive_part(height - rows), _positive_part(width - columns)
        with control_dependencies(_require_at_least(1, target_height=rows, target_width=columns)):
            kept = _window(images, extra_rows // 2, extra_columns // 2, height - extra_rows, width - extra_columns)
        top, left = _positive_part(rows - height) // 2, _positive_part(columns - width) // 2
        return pad_to_bounding_box(kept, top, left, rows, columns)


def _central_margin(extent: Extent, fraction: float) -> Extent:
    if isinstance(extent, int):
        return int((extent - extent * fraction) / 2)
    length = tf.cast(extent, dtypes.float64)
    margin: Tensor = tf.cast((length - length * fraction) / 2, dtypes.int32)
    return margin


@export("image.central_crop")
def central_crop(image: TensorLike, central_fraction: float) -> Tensor:
    """Keeps the middle of the image: that fraction of its height and of its width."""
    if not 0 < central_fraction <= 1:
        raise ValueError(f"central_fraction must be above 0 and at most 1, but is {central_fraction}.")
    with name_scope(None, "central_crop", [image]):
        if central_fraction == 1:
            return convert_to_tensor(image, name="image")
        images = image_or_batch(image)
        height, width = height_and_width(images)
        top, left = _central_margin(height, central_fraction), _central_margin(width, central_fraction)
        return _window(images, top, left, height - 2 * top, width - 2 * left)


@export("image.extract_glimpse")
def extract_glimpse(
    input: TensorLike,
    size: TensorLike,
    offsets: TensorLike,
    centered: bool = True,
    normalized: bool = True,
    uniform_noise: bool = True,
    name: str | None = None,
) -> Tensor:
    """Cuts a window around one point of each image. What lies outside the image is filled with noise."""
    return apply_tensor_op(
        "ExtractGlimpse",
        input,
        size,
        offsets,
        centered=centered,
        normalized=normalized,
        uniform_noise=uniform_noise,
        name=name,
    )
