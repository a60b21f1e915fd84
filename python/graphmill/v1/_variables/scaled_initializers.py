"""Initializers that scale random weights by how many inputs and outputs each unit of a layer has."""

from __future__ import annotations

import math
from typing import Any, cast

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.dtypes import DType
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import DTypeLike, ShapeLike
from graphmill.v1._variables.initializers import Initializer, extents_of, floating_dtype
from graphmill.v1._variables.slice_info import whole_shape

# The standard deviation of a unit normal that is cut off at -2 and 2.
_TRUNCATED_STDDEV = 0.87962566103423978
_MODES = ("fan_in", "fan_out", "fan_avg")
_DISTRIBUTIONS = ("truncated_normal", "normal", "untruncated_normal", "uniform")


def fans_of(extents: list[int]) -> tuple[int, int]:
    """The last two axes are inputs and outputs; any before them are a convolution's window."""
    if len(extents) < 2:
        return math.prod(extents), math.prod(extents)
    window = math.prod(extents[:-2])
    return window * extents[-2], window * extents[-1]


class _Scaled(Initializer):
    def __call__(self, shape: ShapeLike, dtype: DTypeLike | None = None, partition_info: Any = None) -> Tensor:
        """Returns an initial value of that shape. A part of a partitioned variable is scaled as the whole is."""
        whole = extents_of(whole_shape(shape, partition_info))
        return cast(Tensor, self._draw(shape, whole, self.dtype if dtype is None else dtypes.as_dtype(dtype)))

    def _draw(self, shape: Any, whole: list[int], dtype: DType) -> Any:
        raise NotImplementedError


@export("uniform_unit_scaling_initializer", "initializers.uniform_unit_scaling")
class UniformUnitScaling(_Scaled):
    """Draws uniform weights that scale the spread of a layer's input by `factor`."""

    def __init__(self, factor: float = 1.0, seed: int | None = None, dtype: DTypeLike = dtypes.float32) -> None:
        self.factor = factor
        self.seed = seed
        self.dtype = floating_dtype(dtype)

    def _draw(self, shape: Any, whole: list[int], dtype: DType) -> Any:
        limit = math.sqrt(3 / max(1, math.prod(whole[:-1]))) * self.factor
        return tf.random_uniform(shape, -limit, limit, dtype, self.seed)


@export("variance_scaling_initializer", "initializers.variance_scaling")
class VarianceScaling(_Scaled):
    """Draws weights with variance `scale / n`, where `mode` makes n the inputs, the outputs or their mean.

    The distribution "normal" is another name for "truncated_normal".
    """

    def __init__(
        self,
        scale: float = 1.0,
        mode: str = "fan_in",
        distribution: str = "truncated_normal",
        seed: int | None = None,
        dtype: DTypeLike = dtypes.float32,
    ) -> None:
        if scale <= 0:
            raise ValueError(f"scale must be positive, not {scale}.")
        if mode not in _MODES:
            raise ValueError(f"mode must be one of {_MODES}, not {mode!r}.")
        if distribution.lower() not in _DISTRIBUTIONS:
            raise ValueError(f"distribution must be one of {_DISTRIBUTIONS}, not {distribution!r}.")
        self.scale = scale
        self.mode = mode
        self.distribution = distribution.lower()
        self.seed = seed
        self.dtype = floating_dtype(dtype)

    def _draw(self, shape: Any, whole: list[int], dtype: DType) -> Any:
        fan_in, fan_out = fans_of(whole)
        units = {"fan_in": fan_in, "fan_out": fan_out, "fan_avg": (fan_in + fan_out) / 2}[self.mode]
        variance = self.scale / max(1, units)
        if self.distribution == "uniform":
            limit = math.sqrt(3 * variance)
            return tf.random_uniform(shape, -limit, limit, dtype, self.seed)
        if self.distribution == "untruncated_normal":
            return tf.random_normal(shape, 0.0, math.sqrt(variance), dtype, self.seed)
        return tf.truncated_normal(shape, 0.0, math.sqrt(variance) / _TRUNCATED_STDDEV, dtype, self.seed)


@export("glorot_uniform_initializer", "initializers.glorot_uniform")
class GlorotUniform(VarianceScaling):
    """Draws uniform weights with variance 2 / (inputs + outputs), after Glorot and Bengio (2010)."""

    def __init__(self, seed: int | None = None, dtype: DTypeLike = dtypes.float32) -> None:
        super().__init__(1.0, "fan_avg", "uniform", seed, dtype)


@export("glorot_normal_initializer", "initializers.glorot_normal")
class GlorotNormal(VarianceScaling):
    """Draws truncated normal weights with variance 2 / (inputs + outputs), after Glorot and Bengio (2010)."""

    def __init__(self, seed: int | None = None, dtype: DTypeLike = dtypes.float32) -> None:
        super().__init__(1.0, "fan_avg", "truncated_normal", seed, dtype)


@export("initializers.he_normal")
def he_normal(seed: int | None = None) -> VarianceScaling:
    """Returns an initializer of truncated normal weights with variance 2 / inputs, after He et al. (2015)."""
    return VarianceScaling(2.0, "fan_in", "truncated_normal", seed)


@export("initializers.he_uniform")
def he_uniform(seed: int | None = None) -> VarianceScaling:
    """Returns an initializer of uniform weights with variance 2 / inputs, after He et al. (2015)."""
    return VarianceScaling(2.0, "fan_in", "uniform", seed)


@export("initializers.lecun_normal")
def lecun_normal(seed: int | None = None) -> VarianceScaling:
    """Returns an initializer of truncated normal weights with variance 1 / inputs, after LeCun et al. (1998)."""
    return VarianceScaling(1.0, "fan_in", "truncated_normal", seed)


@export("initializers.lecun_uniform")
def lecun_uniform(seed: int | None = None) -> VarianceScaling:
    """Returns an initializer of uniform weights with variance 1 / inputs, after LeCun et al. (1998)."""
    return VarianceScaling(1.0, "fan_in", "uniform", seed)
