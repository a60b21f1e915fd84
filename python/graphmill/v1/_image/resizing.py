"""Resizing images with TensorFlow 1.x's sampling."""

from __future__ import annotations

import functools
from numbers import Integral
from typing import Any, Callable

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._image.cropping import pad_to_bounding_box
from graphmill.v1._image.geometry import (
    Extent,
    as_extent,
    height_and_width,
    image_or_batch,
    is_batch,
)


@export("image.ResizeMethod")
class ResizeMethod:
    """The choices for the `method` of tf.image.resize_images."""

    BILINEAR = 0
    NEAREST_NEIGHBOR = 1
    BICUBIC = 2
    AREA = 3


@export("image.resize_bilinear")
def resize_bilinear(
    images: TensorLike,
    size: TensorLike,
    align_corners: bool = False,
    name: str | None = None,
    half_pixel_centers: bool = False,
) -> Tensor:
    """Resizes a batch by interpolating between the 4 nearest pixels. The result is float32."""
    return apply_tensor_op(
        "ResizeBilinear", images, size, align_corners=align_corners, half_pixel_centers=half_pixel_centers, name=name
    )


@export("image.resize_nearest_neighbor")
def resize_nearest_neighbor(
    images: TensorLike,
    size: TensorLike,
    align_corners: bool = False,
    name: str | None = None,
    half_pixel_centers: bool = False,
) -> Tensor:
    """Resizes a batch by repeating or dropping pixels, and keeps its dtype."""
    return apply_tensor_op(
        "ResizeNearestNeighbor",
        images,
        size,
        align_corners=align_corners,
        half_pixel_centers=half_pixel_centers,
        name=name,
    )


@export("image.resize_bicubic")
def resize_bicubic(
    images: TensorLike,
    size: TensorLike,
    align_corners: bool = False,
    name: str | None = None,
    half_pixel_centers: bool = False,
) -> Tensor:
    """Resizes a batch by interpolating between the 16 nearest pixels. The result is float32."""
    return apply_tensor_op(
        "ResizeBicubic", images, size, align_corners=align_corners, half_pixel_centers=half_pixel_centers, name=name
    )


@export("image.resize_area")
def resize_area(images: TensorLike, size: TensorLike, align_corners: bool = False, name: str | None = None) -> Tensor:
    """Resizes a batch by averaging the area that each new pixel covers. The result is float32."""
    return apply_tensor_op("ResizeArea", images, size, align_corners=align_corners, name=name)


_RESIZERS: dict[int, Callable[..., Tensor]] = {
    ResizeMethod.BILINEAR: resize_bilinear,
    ResizeMethod.NEAREST_NEIGHBOR: resize_nearest_neighbor,
    ResizeMethod.BICUBIC: resize_bicubic,
    ResizeMethod.AREA: resize_area,
}


def _as_floats(*extents: Extent) -> Any:
    return tf.cast(tf.stack(extents), dtypes.float32)


def _largest_fit(extents: tuple[Extent, Extent], bounds: tuple[Extent, Extent]) -> tuple[Extent, Extent]:
    """Returns the largest size within `bounds` that has the proportions of `extents`."""
    if all(isinstance(extent, int) and extent > 0 for extent in (*extents, *bounds)):
        # The static shape has to round as the run would.
        known = np.array([extents, bounds], np.float32)
        height, width = np.round(known[0] * np.min(known[1] / known[0]))
        return int(height), int(width)
    lengths = _as_floats(*extents)
    fitted = tf.cast(tf.round(lengths * tf.reduce_min(_as_floats(*bounds) / lengths)), dtypes.int32)
    return fitted[0], fitted[1]


def _requested_size(size: TensorLike) -> tuple[Extent, Extent]:
    try:
        pair = convert_to_tensor(size, dtypes.int32, name="size")
    except (TypeError, ValueError) as error:
        raise ValueError(f"size must be two int32 numbers, a height and a width, but is {size!r}.") from error
    if not pair.shape.is_compatible_with([2]):
        raise ValueError(f"size must hold a height and a width, but has shape {pair.shape}.")
    height, width = tf.unstack(pair, 2)
    return as_extent(height), as_extent(width)


def _with_separate_sizes(resize: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """Takes TensorFlow 0.x's `(images, height, width)` too, unless the width could be a method."""

    @functools.wraps(resize)
    def call(*args: Any, **kwargs: Any) -> Tensor:
        if len(args) > 2 and all(isinstance(size, Integral) for size in args[1:3]) and args[2] > ResizeMethod.AREA:
            return resize(args[0], args[1:3], *args[3:], **kwargs)
        return resize(*args, **kwargs)

    return call


@export("image.resize_images", "image.resize")
@_with_separate_sizes
def resize_images(
    images: TensorLike,
    size: TensorLike,
    method: int = ResizeMethod.BILINEAR,
    align_corners: bool = False,
    preserve_aspect_ratio: bool = False,
    name: str | None = None,
) -> Tensor:
    """Resizes an image or a batch. One that is known to have that size already is returned as it is."""
    with name_scope(name, "resize", [images, size]):
        source = convert_to_tensor(images, name="images")
        if source.shape.ndims is None:
            raise ValueError("resize_images needs the rank of images. Declare it: images.set_shape([None, None, 3]).")
        batch = source if is_batch(image_or_batch(source)) else tf.expand_dims(source, 0)
        target = _requested_size(size)
        if preserve_aspect_ratio:
            target = _largest_fit(height_and_width(source), target)
        if list(target) != source.shape.as_list()[-3:-1]:
            if method not in _RESIZERS:
                raise ValueError(f"method must be one of tf.image.ResizeMethod, but is {method!r}.")
            batch = _RESIZERS[method](batch, list(target), align_corners=align_corners)
        return batch if is_batch(source) else apply_tensor_op("Squeeze", batch, squeeze_dims=[0])


@export("image.resize_image_with_pad")
def resize_image_with_pad(
    image: TensorLike,
    target_height: TensorLike,
    target_width: TensorLike,
    method: int = ResizeMethod.BILINEAR,
    align_corners: bool = False,
) -> Tensor:
    """Resizes without distortion to fit the target size, and fills the rest evenly with zeros."""
    with name_scope(None, "resize_image_with_pad", [image]):
        images = image_or_batch(image)
        target = as_extent(target_height), as_extent(target_width)
        if any(isinstance(extent, int) and extent < 1 for extent in target):
            raise ValueError(f"The target height and width must be positive, but are {target}.")
        lengths, bounds = _as_floats(*height_and_width(images)), _as_floats(*target)
        fitted = lengths / tf.reduce_max(lengths / bounds)
        margins = tf.cast((bounds - fitted) / 2, dtypes.int32)
        resized = resize_images(images, tf.cast(fitted, dtypes.int32), method, align_corners)
        return pad_to_bounding_box(resized, margins[0], margins[1], *target)
