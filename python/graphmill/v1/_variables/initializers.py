"""Initializers: objects that build a variable's initial value once its shape and dtype are known."""

from __future__ import annotations

import inspect
import math
from typing import Any, cast

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_op
from graphmill.v1._framework.dtypes import DType
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_shape import TensorShape
from graphmill.v1._framework.typing import DTypeLike, ShapeLike, TensorLike


class Initializer:
    """Calling one with a shape, and perhaps another dtype than its own, builds a tensor."""

    dtype: DType

    def __call__(self, shape: ShapeLike, dtype: DTypeLike | None = None, partition_info: object = None) -> Tensor:
        """Returns an initial value of that shape."""
        del partition_info  # Only an initializer that scales by the shape needs the whole one.
        return cast(Tensor, self._build(shape, self.dtype if dtype is None else dtypes.as_dtype(dtype)))

    def _build(self, shape: Any, dtype: DType) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define __call__.")

    def get_config(self) -> dict[str, Any]:
        """Returns the arguments from which `from_config` makes an equal initializer."""
        names = inspect.signature(type(self)).parameters
        return {name: self.dtype.name if name == "dtype" else getattr(self, name) for name in names}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Initializer:
        """Makes an initializer from the result of `get_config`."""
        return cls(**config)


def floating_dtype(dtype: DTypeLike) -> DType:
    """Returns the dtype, after checking that it is a floating one."""
    checked = dtypes.as_dtype(dtype)
    if not checked.is_floating:
        raise ValueError(f"This initializer needs a floating dtype, not {checked.name}.")
    return checked


def extents_of(shape: Any) -> list[int]:
    """Returns a full shape as plain integers."""
    return [int(extent) for extent in shape]


class _Filler(Initializer):
    """Given a shape in place of a dtype, as in TensorFlow 0.x, such a class returns the tensor at once."""

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        initializer = super().__new__(cls)
        has_shape = "shape" in kwargs or (args and isinstance(args[0], (list, tuple, TensorShape)))
        if not has_shape or cls not in (Zeros, Ones):
            return initializer
        initializer.dtype = dtypes.float32
        return initializer(*args, **kwargs)

    def __init__(self, dtype: DTypeLike = dtypes.float32) -> None:
        self.dtype = dtypes.as_dtype(dtype)

    def get_config(self) -> dict[str, Any]:
        """Returns the arguments from which `from_config` makes an equal initializer."""
        return {"dtype": self.dtype.name}


@export("zeros_initializer", "initializers.zeros")
class Zeros(_Filler):
    """Fills a variable with 0."""

    def _build(self, shape: Any, dtype: DType) -> Any:
        return tf.zeros(shape, dtype)


@export("ones_initializer", "initializers.ones")
class Ones(_Filler):
    """Fills a variable with 1."""

    def _build(self, shape: Any, dtype: DType) -> Any:
        return tf.ones(shape, dtype)


@export("constant_initializer", "initializers.constant")
class Constant(Initializer):
    """Fills a variable with the elements of `value`, repeating the last. `verify_shape` demands equal shapes."""

    def __init__(self, value: Any = 0, dtype: DTypeLike = dtypes.float32, verify_shape: bool = False) -> None:
        if not (np.isscalar(value) or isinstance(value, (list, tuple, np.ndarray))):
            raise TypeError(
                f"constant_initializer takes a number, a list or an array, not {value!r}. "
                "To start from a tensor, pass the tensor itself as the initializer."
            )
        self.value = value
        self.dtype = dtypes.as_dtype(dtype)
        self._verify_shape = verify_shape

    def __call__(
        self,
        shape: ShapeLike,
        dtype: DTypeLike | None = None,
        partition_info: object = None,
        verify_shape: bool | None = None,
    ) -> Tensor:
        """Returns an initial value of that shape."""
        if verify_shape is None:
            return super().__call__(shape, dtype, partition_info)
        return Constant(self.value, self.dtype, verify_shape)(shape, dtype, partition_info)

    def _build(self, shape: Any, dtype: DType) -> Any:
        return tf.constant(self.value, dtype, shape, verify_shape=self._verify_shape)

    def get_config(self) -> dict[str, Any]:
        """Returns the arguments from which `from_config` makes an equal initializer."""
        return {"value": self.value, "dtype": self.dtype.name}


@export("random_uniform_initializer", "initializers.random_uniform")
class RandomUniform(Initializer):
    """Draws uniformly from [minval, maxval)."""

    def __init__(
        self,
        minval: TensorLike = 0,
        maxval: TensorLike | None = None,
        seed: int | None = None,
        dtype: DTypeLike = dtypes.float32,
    ) -> None:
        self.minval = minval
        self.maxval = maxval
        self.seed = seed
        self.dtype = dtypes.as_dtype(dtype)

    def _build(self, shape: Any, dtype: DType) -> Any:
        return tf.random_uniform(shape, self.minval, self.maxval, dtype, self.seed)


class _Normal(Initializer):
    def __init__(
        self,
        mean: TensorLike = 0.0,
        stddev: TensorLike = 1.0,
        seed: int | None = None,
        dtype: DTypeLike = dtypes.float32,
    ) -> None:
        self.mean = mean
        self.stddev = stddev
        self.seed = seed
        self.dtype = floating_dtype(dtype)


@export("random_normal_initializer", "initializers.random_normal")
class RandomNormal(_Normal):
    """Draws from a normal distribution."""

    def _build(self, shape: Any, dtype: DType) -> Any:
        return tf.random_normal(shape, self.mean, self.stddev, dtype, self.seed)


@export("truncated_normal_initializer", "initializers.truncated_normal")
class TruncatedNormal(_Normal):
    """Draws from a normal distribution that is cut off at two standard deviations."""

    def _build(self, shape: Any, dtype: DType) -> Any:
        return tf.truncated_normal(shape, self.mean, self.stddev, dtype, self.seed)


@export("orthogonal_initializer", "initializers.orthogonal")
class Orthogonal(Initializer):
    """Draws a matrix with orthonormal rows or columns, times `gain`. All axes but the last count as rows."""

    def __init__(self, gain: float = 1.0, seed: int | None = None, dtype: DTypeLike = dtypes.float32) -> None:
        self.gain = gain
        self.seed = seed
        self.dtype = floating_dtype(dtype)

    def _build(self, shape: Any, dtype: DType) -> Any:
        extents = extents_of(shape)
        if len(extents) < 2:
            raise ValueError(f"An orthogonal initializer needs at least two axes, but the shape is {extents}.")
        rows, columns = math.prod(extents[:-1]), extents[-1]
        q, r = apply_op("Qr", tf.random_normal([max(rows, columns), min(rows, columns)], dtype=dtype, seed=self.seed))
        # Without the signs of r's diagonal, some orthogonal matrices would be likelier than others.
        q *= tf.sign(tf.diag_part(r))
        return self.gain * tf.reshape(tf.transpose(q) if rows < columns else q, extents)


@export("initializers.identity")
class Identity(Initializer):
    """Gives a matrix `gain` on its diagonal and 0 elsewhere."""

    def __init__(self, gain: float = 1.0, dtype: DTypeLike = dtypes.float32) -> None:
        self.gain = gain
        self.dtype = floating_dtype(dtype)

    def _build(self, shape: Any, dtype: DType) -> Any:
        extents = extents_of(shape)
        if len(extents) != 2:
            raise ValueError(f"An identity initializer needs a matrix, but the shape is {extents}.")
        return self.gain * tf.eye(*extents, dtype=dtype)
