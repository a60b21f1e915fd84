"""How alike two images are: PSNR, and the structural similarity of Wang et al. (2003, 2004)."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.scopes import control_dependencies, name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._image.colour_spaces import convert_image_dtype
from graphmill.v1._image.geometry import (
    as_images,
    extent_of,
    height_and_width,
)

_SCALE_WEIGHTS = (0.0448, 0.2856, 0.3001, 0.2363, 0.1333)


def _comparable(a: TensorLike, b: TensorLike, max_val: TensorLike) -> tuple[Tensor, Tensor, Tensor]:
    """Returns both images and their largest value in float32. Only the batch axes may broadcast."""
    first, second = as_images(a), as_images(b)
    if first.shape.ndims and second.shape.ndims and not first.shape[-3:].is_compatible_with(second.shape[-3:]):
        raise ValueError(f"The images must have one size, but their shapes are {first.shape} and {second.shape}.")
    peak = convert_image_dtype(tf.cast(max_val, first.dtype.base_dtype), dtypes.float32)
    assertions = []
    if not (first.shape[-3:].is_fully_defined() and second.shape[-3:].is_fully_defined()):
        message = "The images must have one size."
        assertions.append(tf.assert_equal(tf.shape(first)[-3:], tf.shape(second)[-3:], message=message))
    with control_dependencies(assertions):
        return convert_image_dtype(first, dtypes.float32), convert_image_dtype(second, dtypes.float32), peak


@export("image.psnr")
def psnr(a: TensorLike, b: TensorLike, max_val: TensorLike, name: str | None = None) -> Tensor:
    """Returns the peak signal-to-noise ratio of each pair of images, in decibels."""
    with name_scope(name, "PSNR", [a, b]):
        first, second, peak = _comparable(a, b, max_val)
        error = tf.reduce_mean(tf.squared_difference(first, second), [-3, -2, -1])
        return apply_tensor_op("Mul", 2 * tf.log(peak) - tf.log(error), 10 / math.log(10), name="psnr")


def _as_one_batch(images: Tensor, transform: Callable[[Tensor], Any]) -> Any:
    """Applies a function that resizes a batch to images with any number of batch axes."""
    leading, depth = tf.shape(images)[:-3], extent_of(images, -1)
    batch = transform(tf.reshape(images, [tf.reduce_prod(leading), *height_and_width(images), depth]))
    result = tf.reshape(batch, tf.concat([leading, tf.shape(batch)[1:]], 0))
    result.set_shape(images.shape[:-3].concatenate(batch.shape[1:]))
    return result


def _blurred(images: Tensor, size: int, sigma: float) -> Any:
    """Averages under a Gaussian window wherever it fits, one axis after the other."""
    offsets = tf.range(size, dtype=dtypes.float32) - (size - 1) / 2
    bell = tf.nn.softmax(-0.5 * tf.square(offsets / sigma))
    weights = tf.tile(tf.reshape(bell, [size, 1, 1, 1]), [1, 1, extent_of(images, -1), 1])

    def blur(batch: Tensor) -> Any:
        down = tf.nn.depthwise_conv2d(batch, weights, [1, 1, 1, 1], "VALID")
        return tf.nn.depthwise_conv2d(down, tf.transpose(weights, [1, 0, 2, 3]), [1, 1, 1, 1], "VALID")

    return _as_one_batch(images, blur)


def _halved(batch: Tensor) -> Any:
    """Averages blocks of 2 by 2. A block cut by the edge averages the pixels that it has."""
    return tf.nn.avg_pool(batch, [1, 2, 2, 1], [1, 2, 2, 1], "SAME")


def _channel_similarity(
    a: Tensor, b: Tensor, peak: Tensor, size: int, sigma: float, k1: float, k2: float
) -> tuple[Any, Any]:
    """Returns each channel's structural similarity, and the same without the term for luminance."""
    height, width = height_and_width(a)
    assertions = []
    if not (isinstance(height, int) and isinstance(width, int) and min(height, width) >= size):
        fits = tf.minimum(height, width) >= size
        assertions.append(tf.Assert(fits, [f"A window of {size} pixels does not fit in images of", height, width]))
    with control_dependencies(assertions):
        mean_a, mean_b, products, squares = (_blurred(x, size, sigma) for x in (a, b, a * b, a * a + b * b))
    mean_products, mean_squares = mean_a * mean_b, mean_a * mean_a + mean_b * mean_b
    luminance_floor, contrast_floor = tf.square(k1 * peak), tf.square(k2 * peak)
    luminance = (2 * mean_products + luminance_floor) / (mean_squares + luminance_floor)
    structure = (2 * (products - mean_products) + contrast_floor) / (squares - mean_squares + contrast_floor)
    return tf.reduce_mean(luminance * structure, [-3, -2]), tf.reduce_mean(structure, [-3, -2])


@export("image.ssim")
def ssim(
    img1: TensorLike,
    img2: TensorLike,
    max_val: TensorLike,
    filter_size: int = 11,
    filter_sigma: float = 1.5,
    k1: float = 0.01,
    k2: float = 0.03,
) -> Tensor:
    """Returns the structural similarity of each pair of images, which is 1 for equal ones."""
    similarity, _ = _channel_similarity(*_comparable(img1, img2, max_val), filter_size, filter_sigma, k1, k2)
    return apply_tensor_op("Mean", similarity, [-1])


@export("image.ssim_multiscale")
def ssim_multiscale(
    img1: TensorLike,
    img2: TensorLike,
    max_val: TensorLike,
    power_factors: Sequence[float] = _SCALE_WEIGHTS,
    filter_size: int = 11,
    filter_sigma: float = 1.5,
    k1: float = 0.01,
    k2: float = 0.03,
) -> Tensor:
    """Returns the structural similarity over several scales, one for each power factor, each half the last."""
    with name_scope(None, "MS-SSIM", [img1, img2]):
        a, b, peak = _comparable(img1, img2, max_val)
        terms = []
        for scale in range(len(power_factors)):
            if scale > 0:
                a, b = _as_one_batch(a, _halved), _as_one_batch(b, _halved)
            similarity, structure = _channel_similarity(a, b, peak, filter_size, filter_sigma, k1, k2)
            terms.append(similarity if scale == len(power_factors) - 1 else structure)
        weighted = tf.pow(tf.nn.relu(tf.stack(terms, -1)), list(power_factors))
        return apply_tensor_op("Mean", tf.reduce_prod(weighted, -1), [-1])
