"""The ranges of image dtypes, and conversions between colour spaces."""

from __future__ import annotations

from typing import Callable

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import DTypeLike, TensorLike

# A row for each channel of the source.
_RGB_TO_GRAY = [[0.2989], [0.587], [0.114]]
_RGB_TO_YIQ = [[0.299, 0.5959006, 0.2115], [0.587, -0.27455667, -0.5227362], [0.114, -0.32134393, 0.31119955]]
_YIQ_TO_RGB = [[1.0, 1.0, 1.0], [0.9559863, -0.27201283, -1.1067402], [0.6208248, -0.6472042, 1.7042305]]
_RGB_TO_YUV = [[0.299, -0.14714119, 0.6149754], [0.587, -0.28886917, -0.5149651], [0.114, 0.43601036, -0.10001026]]
_YUV_TO_RGB = [[1.0, 1.0, 1.0], [0.0, -0.39464232, 2.0320618], [1.139883, -0.58062184, 0.0]]


@export("image.convert_image_dtype")
def convert_image_dtype(image: TensorLike, dtype: DTypeLike, saturate: bool = False, name: str | None = None) -> Tensor:
    """Casts and rescales: floats run from 0 to 1, and integers from 0 to their largest value."""
    pixels = convert_to_tensor(image, name="image")
    source, target = pixels.dtype.base_dtype, dtypes.as_dtype(dtype)
    if source == target:
        return apply_tensor_op("Identity", pixels, name=name)
    cast: Callable[..., Tensor] = tf.saturate_cast if saturate and target.is_integer else tf.cast
    with name_scope(name, "convert_image", [pixels]) as scope:
        if source.is_integer and target.is_integer:
            source_levels, target_levels = int(source.max) + 1, int(target.max) + 1
            if source_levels > target_levels:
                return cast(pixels // (source_levels // target_levels), target, name=scope)
            return apply_tensor_op("Mul", cast(pixels, target), target_levels // source_levels, name=scope)
        if source.is_integer:
            return apply_tensor_op("Mul", cast(pixels, target), 1 / source.max, name=scope)
        # The half gives the largest integer a share of the range although the cast truncates.
        return cast(pixels * (target.max + 0.5) if target.is_integer else pixels, target, name=scope)


def _mixed(images: TensorLike, weights: list[list[float]]) -> Tensor:
    pixels = convert_to_tensor(images, name="images")
    if pixels.shape.ndims is not None and not pixels.shape[-1:].is_compatible_with([3]):
        raise ValueError(f"The images must have 3 channels, but have shape {pixels.shape}.")
    flat = tf.matmul(tf.reshape(pixels, [tf.reduce_prod(tf.shape(pixels)[:-1]), 3]), tf.constant(weights, pixels.dtype))
    channels = len(weights[0])
    mixed = apply_tensor_op("Reshape", flat, tf.concat([tf.shape(pixels)[:-1], [channels]], 0))
    mixed.set_shape(pixels.shape[:-1].concatenate([channels]))
    return mixed


@export("image.rgb_to_grayscale")
def rgb_to_grayscale(images: TensorLike, name: str | None = None) -> Tensor:
    """Replaces the three channels by one of luminance, in the same dtype."""
    with name_scope(name, "rgb_to_grayscale", [images]) as scope:
        pixels = convert_to_tensor(images, name="images")
        gray = _mixed(convert_image_dtype(pixels, dtypes.float32), _RGB_TO_GRAY)
        return convert_image_dtype(gray, pixels.dtype.base_dtype, name=scope)


@export("image.grayscale_to_rgb")
def grayscale_to_rgb(images: TensorLike, name: str | None = None) -> Tensor:
    """Repeats the one channel three times."""
    with name_scope(name, "grayscale_to_rgb", [images]) as scope:
        gray = convert_to_tensor(images, name="images")
        if gray.shape.ndims is not None and not gray.shape[-1:].is_compatible_with([1]):
            raise ValueError(f"Grayscale images must have 1 channel, but have shape {gray.shape}.")
        return apply_tensor_op("Pack", [tf.squeeze(gray, [-1])] * 3, axis=-1, name=scope)


@export("image.rgb_to_hsv")
def rgb_to_hsv(images: TensorLike, name: str | None = None) -> Tensor:
    """Converts to hue, saturation and value, each from 0 to 1."""
    return apply_tensor_op("RGBToHSV", images, name=name)


@export("image.hsv_to_rgb")
def hsv_to_rgb(images: TensorLike, name: str | None = None) -> Tensor:
    """Converts from hue, saturation and value, each from 0 to 1."""
    return apply_tensor_op("HSVToRGB", images, name=name)


@export("image.rgb_to_yiq")
def rgb_to_yiq(images: TensorLike) -> Tensor:
    """Converts to NTSC's luminance and two chrominances."""
    return _mixed(images, _RGB_TO_YIQ)


@export("image.yiq_to_rgb")
def yiq_to_rgb(images: TensorLike) -> Tensor:
    """Converts from NTSC's luminance and two chrominances."""
    return _mixed(images, _YIQ_TO_RGB)


@export("image.rgb_to_yuv")
def rgb_to_yuv(images: TensorLike) -> Tensor:
    """Converts to PAL's luminance and two chrominances."""
    return _mixed(images, _RGB_TO_YUV)


@export("image.yuv_to_rgb")
def yuv_to_rgb(images: TensorLike) -> Tensor:
    """Converts from PAL's luminance and two chrominances."""
    return _mixed(images, _YUV_TO_RGB)
