"""Changing brightness, contrast and colour, by given amounts or random ones."""

from __future__ import annotations

from typing import Any, Callable

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import control_dependencies, name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._image.colour_spaces import convert_image_dtype
from graphmill.v1._image.geometry import (
    as_images,
)


def _adjusted(image: TensorLike, adjust: Callable[[Tensor], Tensor], saturate: bool = True) -> Tensor:
    """Applies `adjust` to the image as floats, and returns it in its own dtype."""
    pixels = convert_to_tensor(image, name="image")
    dtype = pixels.dtype.base_dtype
    floats = pixels if dtype in (dtypes.float16, dtypes.float32) else convert_image_dtype(pixels, dtypes.float32)
    return convert_image_dtype(adjust(floats), dtype, saturate)


@export("image.adjust_brightness")
def adjust_brightness(image: TensorLike, delta: TensorLike) -> Tensor:
    """Adds `delta` to every channel, on the scale where white is 1."""
    with name_scope(None, "adjust_brightness", [image, delta]):
        return _adjusted(image, lambda floats: floats + tf.cast(delta, floats.dtype.base_dtype))


@export("image.adjust_contrast")
def adjust_contrast(images: TensorLike, contrast_factor: TensorLike) -> Tensor:
    """Scales each pixel's distance from the mean of its image and channel."""
    with name_scope(None, "adjust_contrast", [images, contrast_factor]):
        return _adjusted(images, lambda floats: apply_tensor_op("AdjustContrastv2", floats, contrast_factor))


@export("image.adjust_gamma")
def adjust_gamma(image: TensorLike, gamma: TensorLike = 1, gain: TensorLike = 1) -> Tensor:
    """Returns `gain * image ** gamma`, on the scale where white is 1."""
    with name_scope(None, "adjust_gamma", [image, gamma, gain]):
        if isinstance(gamma, (int, float, np.floating)):
            if gamma < 0:
                raise ValueError(f"gamma cannot be negative, but is {gamma}.")
            assertions = []
        else:
            assertions = [tf.assert_non_negative(gamma, message="gamma cannot be negative.")]
        with control_dependencies(assertions):
            return _adjusted(image, lambda floats: tf.pow(floats, gamma) * gain)


@export("image.adjust_hue")
def adjust_hue(image: TensorLike, delta: TensorLike, name: str | None = None) -> Tensor:
    """Turns the hue of an RGB image by `delta` of a whole turn."""
    with name_scope(name, "adjust_hue", [image]):
        return _adjusted(image, lambda floats: apply_tensor_op("AdjustHue", floats, delta), saturate=False)


@export("image.adjust_saturation")
def adjust_saturation(image: TensorLike, saturation_factor: TensorLike, name: str | None = None) -> Tensor:
    """Scales the saturation of an RGB image, up to full saturation."""
    with name_scope(name, "adjust_saturation", [image]):
        return _adjusted(
            image, lambda floats: apply_tensor_op("AdjustSaturation", floats, saturation_factor), saturate=False
        )


def _random_delta(max_delta: float, seed: int | None) -> Any:
    if max_delta < 0:
        raise ValueError(f"max_delta cannot be negative, but is {max_delta}.")
    return tf.random_uniform([], -max_delta, max_delta, seed=seed)


def _random_factor(lower: float, upper: float, seed: int | None) -> Any:
    if not 0 <= lower < upper:
        raise ValueError(f"The factors need 0 <= lower < upper, but lower is {lower} and upper is {upper}.")
    return tf.random_uniform([], lower, upper, seed=seed)


@export("image.random_brightness")
def random_brightness(image: TensorLike, max_delta: float, seed: int | None = None) -> Tensor:
    """adjust_brightness by one uniform draw from [-max_delta, max_delta)."""
    return adjust_brightness(image, _random_delta(max_delta, seed))


@export("image.random_contrast")
def random_contrast(image: TensorLike, lower: float, upper: float, seed: int | None = None) -> Tensor:
    """adjust_contrast by one uniform draw from [lower, upper)."""
    return adjust_contrast(image, _random_factor(lower, upper, seed))


@export("image.random_hue")
def random_hue(image: TensorLike, max_delta: float, seed: int | None = None) -> Tensor:
    """adjust_hue by one uniform draw from [-max_delta, max_delta)."""
    if max_delta > 0.5:
        raise ValueError(f"max_delta can be at most 0.5, half a turn, but is {max_delta}.")
    return adjust_hue(image, _random_delta(max_delta, seed))


@export("image.random_saturation")
def random_saturation(image: TensorLike, lower: float, upper: float, seed: int | None = None) -> Tensor:
    """adjust_saturation by one uniform draw from [lower, upper)."""
    return adjust_saturation(image, _random_factor(lower, upper, seed))


@export("image.per_image_standardization")
def per_image_standardization(image: TensorLike) -> Tensor:
    """Gives each image a mean of 0 and a variance of 1, in float32. A uniform image becomes zeros."""
    with name_scope(None, "per_image_standardization", [image]) as scope:
        pixels = tf.cast(as_images(image), dtypes.float32)
        axes = [-3, -2, -1]
        centred = pixels - tf.reduce_mean(pixels, axes, keepdims=True)
        variance = tf.reduce_mean(tf.square(centred), axes, keepdims=True)
        least_variance = 1 / tf.cast(tf.reduce_prod(tf.shape(pixels)[-3:]), dtypes.float32)
        return apply_tensor_op("RealDiv", centred, tf.sqrt(tf.maximum(variance, least_variance)), name=scope)
