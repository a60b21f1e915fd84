"""PNG, GIF and BMP files, and files of whichever format."""

from __future__ import annotations

from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import DTypeLike, TensorLike
from graphmill.v1._media.jpeg import decode_jpeg, is_jpeg, starts_with


@export("image.decode_png", "io.decode_png")
def decode_png(
    contents: TensorLike, channels: int | None = 0, dtype: DTypeLike = dtypes.uint8, name: str | None = None
) -> Tensor:
    """Returns uint8 or uint16 [height, width, channels]. It also takes a JPEG, or a GIF of one frame.

    `channels` is 1, 3 or 4, or 0 for the file's own.
    """
    return apply_tensor_op("DecodePng", contents, channels=channels, dtype=dtype, name=name)


@export("image.encode_png", "io.encode_png")
def encode_png(image: TensorLike, compression: int = -1, name: str | None = None) -> Tensor:
    """Returns the bytes of a PNG file for uint8 or uint16 [height, width, 1 to 4]. `compression` is zlib's level."""
    return apply_tensor_op("EncodePng", image, compression=compression, name=name)


@export("image.decode_gif", "io.decode_gif")
def decode_gif(contents: TensorLike, name: str | None = None) -> Tensor:
    """Returns uint8 [frames, height, width, 3]. A JPEG or PNG gives one frame."""
    return apply_tensor_op("DecodeGif", contents, name=name)


@export("image.decode_bmp", "io.decode_bmp")
def decode_bmp(contents: TensorLike, channels: int | None = 0, name: str | None = None) -> Tensor:
    """Returns uint8 [height, width, channels] for an uncompressed BMP file."""
    return apply_tensor_op("DecodeBmp", contents, channels=channels, name=name)


@export("image.decode_image", "io.decode_image")
def decode_image(
    contents: TensorLike,
    channels: int | None = None,
    dtype: DTypeLike = dtypes.uint8,
    name: str | None = None,
    expand_animations: bool = True,
) -> Any:
    """Decodes a JPEG, PNG, GIF or BMP file, and converts it as `convert_image_dtype` does.

    A GIF has a first axis of frames, so the rank is unknown. Without `expand_animations` it gives its first frame.
    """
    if channels not in (None, 0, 1, 3, 4):
        raise ValueError(f"channels must be 1, 3 or 4, or None for as many as the file has, but is {channels}.")

    def converted(decode: Callable[..., Any], *options: Any) -> Callable[[], Any]:
        return lambda: tf.image.convert_image_dtype(decode(file, channels, *options), dtype)

    def png_or_unknown() -> Any:
        return converted(decode_png, dtypes.uint8 if tf.as_dtype(dtype) == dtypes.uint8 else dtypes.uint16)()

    def gif_or_other() -> Any:
        is_gif = starts_with(file, b"GIF", "is_gif")
        return tf.cond(is_gif, converted(_gif_frames, expand_animations), png_or_unknown, name="cond_gif")

    def bmp_or_other() -> Any:
        return tf.cond(starts_with(file, b"BM", "is_bmp"), converted(decode_bmp), gif_or_other, name="cond_bmp")

    with name_scope(name, "decode_image", [contents]):
        file = convert_to_tensor(contents, dtypes.string, name="contents")
        return tf.cond(is_jpeg(file), converted(decode_jpeg), bmp_or_other, name="cond_jpeg")


def _gif_frames(file: Tensor, channels: int | None, keeps_all: bool) -> Any:
    checks = [] if channels in (None, 0, 3) else [tf.Assert(False, [f"A GIF has 3 channels, not {channels}."])]
    with tf.control_dependencies(checks):
        frames = decode_gif(file)
    return frames if keeps_all else frames[0]
