"""Moving blocks of an image between its spatial axes and its depth or batch."""

from __future__ import annotations

from collections.abc import Sequence

from graphmill.v1._exports import export
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.arguments import pick_alias
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike


@export("space_to_depth", "nn.space_to_depth")
def space_to_depth(input: TensorLike, block_size: int, name: str | None = None, data_format: str = "NHWC") -> Tensor:
    """Moves each square of `block_size` by `block_size` pixels into the channels of one pixel."""
    return apply_tensor_op("SpaceToDepth", input, block_size=block_size, data_format=data_format, name=name)


@export("depth_to_space", "nn.depth_to_space")
def depth_to_space(input: TensorLike, block_size: int, name: str | None = None, data_format: str = "NHWC") -> Tensor:
    """Spreads the channels of each pixel over a square of `block_size` by `block_size` pixels."""
    return apply_tensor_op("DepthToSpace", input, block_size=block_size, data_format=data_format, name=name)


@export("space_to_batch_nd", "manip.space_to_batch_nd")
def space_to_batch_nd(
    input: TensorLike, block_shape: TensorLike, paddings: TensorLike, name: str | None = None
) -> Tensor:
    """Pads the axes after the first with zeros, and makes a batch entry of each position within a block."""
    return apply_tensor_op("SpaceToBatchND", input, block_shape, paddings, name=name)


@export("batch_to_space_nd", "manip.batch_to_space_nd")
def batch_to_space_nd(input: TensorLike, block_shape: TensorLike, crops: TensorLike, name: str | None = None) -> Tensor:
    """Undoes tf.space_to_batch_nd: interleaves batch entries into blocks, and crops the result."""
    return apply_tensor_op("BatchToSpaceND", input, block_shape, crops, name=name)


@export("space_to_batch", "nn.space_to_batch")
def space_to_batch(
    input: TensorLike,
    paddings: TensorLike,
    block_size: int | None = None,
    name: str | None = None,
    block_shape: int | None = None,
) -> Tensor:
    """tf.space_to_batch_nd for square blocks of a batch of images."""
    side = pick_alias("block_shape", block_shape, "block_size", block_size)
    return space_to_batch_nd(input, [side, side], paddings, name)


@export("batch_to_space")
def batch_to_space(
    input: TensorLike,
    crops: TensorLike,
    block_size: int | None,
    name: str | None = None,
    block_shape: int | None = None,
) -> Tensor:
    """tf.batch_to_space_nd for square blocks of a batch of images."""
    side = pick_alias("block_shape", block_shape, "block_size", block_size)
    return batch_to_space_nd(input, [side, side], crops, name)


@export("image.extract_patches")
def extract_patches(
    images: TensorLike,
    sizes: Sequence[int] | None,
    strides: Sequence[int] | None,
    rates: Sequence[int] | None,
    padding: str | None,
    name: str | None = None,
) -> Tensor:
    """Puts the pixels of each window that a convolution would see into the channels of one pixel."""
    return apply_tensor_op(
        "ExtractImagePatches", images, ksizes=sizes, strides=strides, rates=rates, padding=padding, name=name
    )


@export("extract_image_patches", "image.extract_image_patches")
def extract_image_patches(
    images: TensorLike,
    ksizes: Sequence[int] | None = None,
    strides: Sequence[int] | None = None,
    rates: Sequence[int] | None = None,
    padding: str | None = None,
    name: str | None = None,
    sizes: Sequence[int] | None = None,
) -> Tensor:
    """tf.image.extract_patches, whose `sizes` are also called `ksizes` here."""
    return extract_patches(images, pick_alias("sizes", sizes, "ksizes", ksizes), strides, rates, padding, name)
