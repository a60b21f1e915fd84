"""Means and variances, and normalising by them."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.arguments import pick_alias
from graphmill.v1._framework.conversion import (
    convert_to_tensor,
)
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike


def _widened(x: Tensor) -> Tensor:
    """Squares overflow float16 too soon."""
    wide: Tensor = tf.cast(x, dtypes.float32) if x.dtype.base_dtype == dtypes.float16 else x
    return wide


def _finish_moments(mean: Tensor, variance: Tensor, x: Tensor, axes: Any, keep_dims: Any) -> tuple[Tensor, Tensor]:
    if not keep_dims:
        mean, variance = _without_axes(mean, axes), _without_axes(variance, axes)
    return tf.cast(mean, x.dtype.base_dtype), tf.cast(variance, x.dtype.base_dtype)


def _without_axes(x: Tensor, axes: Any) -> Tensor:
    """Drops axes of extent one. Squeeze cannot take them as a tensor, but summing over them does the same."""
    dropped: Tensor = tf.reduce_sum(x, axes) if isinstance(axes, Tensor) else tf.squeeze(x, axes)
    return dropped


@export("nn.moments")
def moments(
    x: TensorLike,
    axes: Any,
    shift: TensorLike | None = None,
    name: str | None = None,
    keep_dims: bool | None = None,
    keepdims: bool | None = None,
) -> tuple[Tensor, Tensor]:
    """Returns the mean and the variance of `x` over some axes. Two passes make `shift` unnecessary."""
    keep = pick_alias("keepdims", keepdims, "keep_dims", keep_dims)
    with name_scope(name, "moments", [x, axes]):
        values = convert_to_tensor(x, name="x")
        wide = _widened(values)
        mean = tf.reduce_mean(wide, axes, keepdims=True, name="mean")
        # The variance is stationary in the mean, so that path would only add zeros to its gradient.
        squares = tf.squared_difference(wide, tf.stop_gradient(mean))
        variance = tf.reduce_mean(squares, axes, keepdims=True, name="variance")
        return _finish_moments(mean, variance, values, axes, keep)


@export("nn.weighted_moments")
def weighted_moments(
    x: TensorLike,
    axes: Any,
    frequency_weights: TensorLike,
    name: str | None = None,
    keep_dims: bool | None = None,
    keepdims: bool | None = None,
) -> tuple[Tensor, Tensor]:
    """Returns the mean and the variance of `x` over some axes, with weights that broadcast against `x`."""
    keep = pick_alias("keepdims", keepdims, "keep_dims", keep_dims)
    with name_scope(name, "weighted_moments", [x, frequency_weights, axes]):
        values = convert_to_tensor(x, name="x")
        wide = _widened(values)
        weights = tf.cast(convert_to_tensor(frequency_weights, name="frequency_weights"), wide.dtype.base_dtype)
        total = tf.reduce_sum(weights + tf.zeros_like(wide), axes, keepdims=True, name="sum_of_weights")
        mean = tf.reduce_sum(weights * wide, axes, keepdims=True) / total
        variance = tf.reduce_sum(weights * tf.squared_difference(wide, mean), axes, keepdims=True) / total
        return _finish_moments(mean, variance, values, axes, keep)


@export("nn.sufficient_statistics")
def sufficient_statistics(
    x: TensorLike,
    axes: Any,
    shift: TensorLike | None = None,
    keep_dims: bool | None = None,
    name: str | None = None,
    keepdims: bool | None = None,
) -> tuple[Tensor, Tensor, Tensor, Tensor | None]:
    """Returns the count over some axes, the sums of `x - shift` and of its squares, and the shift."""
    keep = bool(pick_alias("keepdims", keepdims, "keep_dims", keep_dims))
    axes = sorted(set(axes))
    with name_scope(name, "sufficient_statistics", [x, shift]):
        values = convert_to_tensor(x, name="x")
        dtype = values.dtype.base_dtype
        extents = tf.shape(values)
        count = tf.reduce_prod(tf.cast([extents[axis] for axis in axes], dtype), name="count")
        if shift is not None:
            shift = convert_to_tensor(shift, dtype, name="shift")
            values = tf.subtract(values, shift)
        total = tf.reduce_sum(values, axes, keepdims=keep, name="mean_ss")
        return count, total, tf.reduce_sum(tf.square(values), axes, keepdims=keep, name="var_ss"), shift


@export("nn.normalize_moments")
def normalize_moments(
    counts: TensorLike, mean_ss: TensorLike, variance_ss: TensorLike, shift: TensorLike | None, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """Returns the mean and the variance, given the results of `sufficient_statistics`."""
    with name_scope(name, "normalize", [counts, mean_ss, variance_ss, shift]):
        share = tf.reciprocal(counts, name="divisor")
        offset = tf.multiply(mean_ss, share, name="mean" if shift is None else "shifted_mean")
        variance = tf.subtract(tf.multiply(variance_ss, share), tf.square(offset), name="variance")
        return offset if shift is None else tf.add(offset, shift, name="mean"), variance


@export("nn.batch_normalization")
def batch_normalization(
    x: TensorLike,
    mean: TensorLike,
    variance: TensorLike,
    offset: TensorLike | None,
    scale: TensorLike | None,
    variance_epsilon: TensorLike,
    name: str | None = None,
) -> Tensor:
    """Returns `(x - mean) / sqrt(variance + variance_epsilon) * scale + offset`. Scale and offset may be None."""
    with name_scope(name, "batchnorm", [x, mean, variance, scale, offset]):
        values = convert_to_tensor(x, name="x")
        dtype = values.dtype.base_dtype
        factor = tf.rsqrt(convert_to_tensor(variance, preferred_dtype=dtype, name="variance") + variance_epsilon)
        if scale is not None:
            factor *= scale
        scaled = values * tf.cast(factor, dtype)
        centre = factor * mean
        result: Tensor = scaled + tf.cast(-centre if offset is None else offset - centre, dtype)
        return result


@export("nn.batch_norm_with_global_normalization")
def batch_norm_with_global_normalization(
    t: TensorLike | None = None,
    m: TensorLike | None = None,
    v: TensorLike | None = None,
    beta: TensorLike | None = None,
    gamma: TensorLike | None = None,
    variance_epsilon: TensorLike | None = None,
    scale_after_normalization: bool | None = None,
    name: str | None = None,
    input: TensorLike | None = None,
    mean: TensorLike | None = None,
    variance: TensorLike | None = None,
) -> Tensor:
    """The older form of `batch_normalization`, in which `gamma` counts only with `scale_after_normalization`."""
    return batch_normalization(
        pick_alias("input", input, "t", t),
        pick_alias("mean", mean, "m", m),
        pick_alias("variance", variance, "v", v),
        beta,
        gamma if scale_after_normalization else None,
        variance_epsilon,
        name,
    )


@export("math.zero_fraction", "nn.zero_fraction")
def zero_fraction(value: TensorLike, name: str | None = None) -> Tensor:
    """Returns the share of elements that are zero as a float32, which is NaN for an empty tensor."""
    with name_scope(name, "zero_fraction", [value]):
        values = convert_to_tensor(value, name="value")
        zeros = tf.reduce_sum(tf.cast(tf.equal(values, tf.zeros_like(values)), dtypes.int64))
        total = tf.size(values, out_type=dtypes.int64)
        return apply_tensor_op(
            "RealDiv", tf.cast(zeros, dtypes.float32), tf.cast(total, dtypes.float32), name="fraction"
        )
