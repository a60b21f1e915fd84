"""Pooling by a ratio that is not whole, over regions of random sizes (Graham, 2014)."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any, Callable, NamedTuple

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike

_PRIME = 2**31 - 1


class FractionalPool(NamedTuple):
    """The pooled images, and the edges of the regions."""

    output: Tensor
    row_pooling_sequence: Tensor
    col_pooling_sequence: Tensor


class _Draws(NamedTuple):
    deterministic: bool
    seed: int
    seed2: int

    def uniform(self, count: Any, axis: int) -> Any:
        """Returns numbers in [0, 1). Random ops move on with each run, so deterministic ones are a hash instead."""
        if not self.deterministic:
            seed2 = self.seed2 + axis if self.seed or self.seed2 else 0
            return apply_tensor_op("RandomUniform", [count], dtype=tf.float64, seed=self.seed, seed2=seed2)
        mixed = tf.cast(tf.range(count), tf.int64)
        for key in (48271, self.seed, self.seed2, axis, 69621):
            mixed = tf.square((mixed * 16807 + key % _PRIME) % _PRIME) % _PRIME
        return tf.cast(mixed, tf.float64) / _PRIME


def _edges(extent: Any, count: Any, pseudo_random: bool, draws: _Draws, axis: int) -> Any:
    """Cuts `extent` pixels into `count` regions whose sizes differ by one at most."""
    if pseudo_random:
        offset = tf.cast(draws.uniform(1, axis) * tf.cast(count, tf.float64), tf.int32)
        return (tf.range(count + 1) * extent + offset) // count
    is_larger = tf.argsort(draws.uniform(count, axis)) < extent % count
    return tf.pad(tf.cumsum(extent // count + tf.cast(is_larger, tf.int32)), [[1, 0]])


def _count(extent: int, ratio: float) -> int:
    """The quotient is rounded to float32 first, so that 33 / 1.1 is 30."""
    return int(np.float32(extent) / np.float32(ratio))


def _largest(pixels: list[Any], sizes: Any) -> Any:
    return functools.reduce(tf.maximum, pixels)


def _mean(pixels: list[Any], sizes: Any) -> Any:
    dtype = pixels[0].dtype
    return tf.add_n([pixel * tf.cast(sizes > step, dtype) for step, pixel in enumerate(pixels)]) / tf.cast(sizes, dtype)


def _pool(
    combine: Callable[[list[Any], Any], Any],
    value: TensorLike,
    ratios: Sequence[float],
    pseudo_random: bool,
    overlapping: bool,
    draws: _Draws,
    scope: str,
) -> FractionalPool:
    if len(ratios) != 4 or ratios[0] != 1 or ratios[3] != 1 or min(ratios) < 1:
        raise ValueError(f"pooling_ratio must be [1, rows, columns, 1] with no ratio below 1, but is {ratios}.")
    images = tf.ensure_shape(value, [None] * 4)
    if not images.dtype.is_floating:
        raise TypeError(f"Fractional pooling needs floating-point images, but they are {images.dtype.name}.")
    sequences = []
    for axis in (1, 2):
        known, ratio = images.shape.as_list()[axis], ratios[axis]
        if known is not None and known < ratio:
            raise ValueError(f"The pooling ratio is {ratio} on axis {axis}, but the input has only {known} pixels.")
        extent = tf.shape(images)[axis]
        count = tf.cast(tf.cast(extent, tf.float32) / ratio, tf.int32) if known is None else _count(known, ratio)
        edges = _edges(extent, count, pseudo_random, draws, axis)
        edges.set_shape([None if known is None else count + 1])
        first, last = edges[:-1], tf.minimum(edges[1:] - (0 if overlapping else 1), extent - 1)
        # Rounding the count down makes a region up to twice the ratio long. Shorter ones repeat their last pixel.
        longest = math.ceil(2 * ratio if known is None else known / count) + overlapping
        pixels = [tf.gather(images, tf.minimum(first + step, last), axis=axis) for step in range(longest)]
        images = combine(pixels, tf.reshape(last - first + 1, [-1] + [1] * (3 - axis)))
        sequences.append(tf.cast(edges, tf.int64))
    return FractionalPool(tf.identity(images, name=scope), *sequences)


@export("nn.fractional_max_pool")
def fractional_max_pool(
    value: TensorLike,
    pooling_ratio: Sequence[float],
    pseudo_random: bool = False,
    overlapping: bool = False,
    deterministic: bool = False,
    seed: int = 0,
    seed2: int = 0,
    name: str | None = None,
) -> FractionalPool:
    """Takes each region's maximum. `overlapping` regions share their edges; `deterministic` ones never change."""
    with name_scope(name, "FractionalMaxPool", [value]) as scope:
        return _pool(
            _largest, value, pooling_ratio, pseudo_random, overlapping, _Draws(deterministic, seed, seed2), scope
        )


@export("nn.fractional_avg_pool")
def fractional_avg_pool(
    value: TensorLike,
    pooling_ratio: Sequence[float],
    pseudo_random: bool = False,
    overlapping: bool = False,
    deterministic: bool = False,
    seed: int = 0,
    seed2: int = 0,
    name: str | None = None,
) -> FractionalPool:
    """Takes the mean of each region, which is chosen as in `fractional_max_pool`."""
    with name_scope(name, "FractionalAvgPool", [value]) as scope:
        return _pool(_mean, value, pooling_ratio, pseudo_random, overlapping, _Draws(deterministic, seed, seed2), scope)
