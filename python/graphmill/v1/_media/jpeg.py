"""JPEG files."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import DTypeLike, TensorLike


def starts_with(contents: TensorLike, signature: bytes, name: str | None = None) -> Tensor:
    """Returns whether each file starts with these bytes."""
    return apply_tensor_op("Equal", apply_tensor_op("Substr", contents, 0, len(signature)), signature, name=name)


@export("image.is_jpeg", "io.is_jpeg")
def is_jpeg(contents: TensorLike, name: str | None = None) -> Tensor:
    """Returns whether the bytes start as a JPEG file's do."""
    with name_scope(name, "is_jpeg", [contents]):
        return starts_with(contents, b"\xff\xd8\xff", name)


@export("image.decode_jpeg", "io.decode_jpeg")
def decode_jpeg(
    contents: TensorLike,
    channels: int | None = 0,
    ratio: int = 1,
    fancy_upscaling: bool = True,
    try_recover_truncated: bool = False,
    acceptable_fraction: float = 1,
    dct_method: str = "",
    name: str | None = None,
) -> Tensor:
    """Returns uint8 [height, width, channels], shrunk by `ratio`. It also takes a PNG, or a GIF of one frame.

    `channels` is 1 or 3, or 0 for the file's own. `dct_method` is "INTEGER_FAST", the default, or "INTEGER_ACCURATE".
    """
    attrs = dict(locals())
    return apply_tensor_op("DecodeJpeg", attrs.pop("contents"), **attrs)


@export("image.decode_and_crop_jpeg", "io.decode_and_crop_jpeg")
def decode_and_crop_jpeg(
    contents: TensorLike,
    crop_window: TensorLike,
    channels: int | None = 0,
    ratio: int = 1,
    fancy_upscaling: bool = True,
    try_recover_truncated: bool = False,
    acceptable_fraction: float = 1,
    dct_method: str = "",
    name: str | None = None,
) -> Tensor:
    """Like `decode_jpeg`, but decodes only the window [top, left, height, width]."""
    attrs = dict(locals())
    return apply_tensor_op("DecodeAndCropJpeg", attrs.pop("contents"), attrs.pop("crop_window"), **attrs)


@export("image.extract_jpeg_shape", "io.extract_jpeg_shape")
def extract_jpeg_shape(contents: TensorLike, output_type: DTypeLike = dtypes.int32, name: str | None = None) -> Tensor:
    """Returns [height, width, channels] from a JPEG file's header."""
    return apply_tensor_op("ExtractJpegShape", contents, output_type=output_type, name=name)


@export("image.encode_jpeg", "io.encode_jpeg")
def encode_jpeg(
    image: TensorLike,
    format: str = "",
    quality: int = 95,
    progressive: bool = False,
    optimize_size: bool = False,
    chroma_downsampling: bool = True,
    density_unit: str = "in",
    x_density: int = 300,
    y_density: int = 300,
    xmp_metadata: str = "",
    name: str | None = None,
) -> Tensor:
    """Returns the bytes of a JPEG file for uint8 [height, width, 1 or 3]."""
    attrs = dict(locals())
    return apply_tensor_op("EncodeJpeg", attrs.pop("image"), **attrs)


@export("image.adjust_jpeg_quality")
def adjust_jpeg_quality(image: TensorLike, jpeg_quality: TensorLike, name: str | None = None) -> Any:
    """Returns the image as it looks after being saved as a JPEG of a quality from 0 to 100."""
    with name_scope(name, "adjust_jpeg_quality", [image]):
        pixels = convert_to_tensor(image, name="image")
        as_bytes = tf.image.convert_image_dtype(pixels, dtypes.uint8)
        decoded = decode_jpeg(apply_tensor_op("EncodeJpegVariableQuality", as_bytes, jpeg_quality))
        decoded.set_shape(pixels.shape)
        return tf.image.convert_image_dtype(decoded, pixels.dtype.base_dtype)


@export("image.random_jpeg_quality")
def random_jpeg_quality(
    image: TensorLike, min_jpeg_quality: int, max_jpeg_quality: int, seed: int | None = None
) -> Any:
    """Like `adjust_jpeg_quality`, with a quality drawn from the minimum up to, but without, the maximum."""
    if not 0 <= min_jpeg_quality < max_jpeg_quality <= 100:
        raise ValueError(
            f"The qualities must be 0 <= min < max <= 100, but are {min_jpeg_quality} and {max_jpeg_quality}."
        )
    return adjust_jpeg_quality(image, tf.random_uniform([], min_jpeg_quality, max_jpeg_quality, dtypes.int32, seed))
