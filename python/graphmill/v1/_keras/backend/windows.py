"""The backend's convolutions, pooling and normalization."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._keras.backend.settings import normalize_data_format
from graphmill.v1._keras.backend.shapes import pad_spatially
from graphmill.v1._keras.names import keras_export
from graphmill.v1._layers.arguments import Layout, as_padding, as_sizes, sizes_of


def _layout(data_format: str | None, rank: int) -> Layout:
    return Layout(normalize_data_format(data_format), rank)


def _convolve(rank: int, x: Any, kernel: Any, strides: Any, padding: str, data_format: Any, dilation_rate: Any) -> Any:
    strides, rates = as_sizes(strides, rank, "strides"), as_sizes(dilation_rate, rank, "dilation_rate")
    if as_padding(padding, allow_causal=rank == 1) == "causal":
        x, padding = pad_spatially(x, [(rates[0] * (int(kernel.shape[0]) - 1), 0)], data_format), "valid"
    return tf.nn.convolution(
        x, kernel, padding.upper(), strides, rates, data_format=_layout(data_format, rank).op_format
    )


@keras_export("backend")
def conv1d(
    x: Any, kernel: Any, strides: Any = 1, padding: str = "valid", data_format: Any = None, dilation_rate: Any = 1
) -> Any:
    """Convolves sequences."""
    return _convolve(1, x, kernel, strides, padding, data_format, dilation_rate)


@keras_export("backend")
def conv2d(
    x: Any, kernel: Any, strides: Any = 1, padding: str = "valid", data_format: Any = None, dilation_rate: Any = 1
) -> Any:
    """Convolves images."""
    return _convolve(2, x, kernel, strides, padding, data_format, dilation_rate)


@keras_export("backend")
def conv3d(
    x: Any, kernel: Any, strides: Any = 1, padding: str = "valid", data_format: Any = None, dilation_rate: Any = 1
) -> Any:
    """Convolves volumes."""
    return _convolve(3, x, kernel, strides, padding, data_format, dilation_rate)


def _image_options(strides: Any, padding: str, data_format: Any) -> dict[str, Any]:
    layout = _layout(data_format, 2)
    steps = layout.arrange(1, as_sizes(strides, 2, "strides"), 1)
    return {"strides": steps, "padding": as_padding(padding).upper(), "data_format": layout.op_format}


@keras_export("backend")
def conv2d_transpose(
    x: Any, kernel: Any, output_shape: Any, strides: Any = 1, padding: str = "valid", data_format: Any = None
) -> Any:
    """Spreads each position of images over a kernel's worth of output positions."""
    if isinstance(output_shape, (list, tuple)):
        output_shape = tf.stack([sizes_of(x)[0], *output_shape[1:]])
    return tf.nn.conv2d_transpose(x, kernel, output_shape, **_image_options(strides, padding, data_format))


@keras_export("backend")
def depthwise_conv2d(
    x: Any,
    depthwise_kernel: Any,
    strides: Any = 1,
    padding: str = "valid",
    data_format: Any = None,
    dilation_rate: Any = 1,
) -> Any:
    """Convolves each channel of images with kernels of its own."""
    rate = as_sizes(dilation_rate, 2, "dilation_rate")
    return tf.nn.depthwise_conv2d(x, depthwise_kernel, rate=rate, **_image_options(strides, padding, data_format))


@keras_export("backend")
def separable_conv2d(
    x: Any,
    depthwise_kernel: Any,
    pointwise_kernel: Any,
    strides: Any = 1,
    padding: str = "valid",
    data_format: Any = None,
    dilation_rate: Any = 1,
) -> Any:
    """Convolves images within each channel, and then across channels."""
    x = depthwise_conv2d(x, depthwise_kernel, strides, padding, data_format, dilation_rate)
    return conv2d(x, pointwise_kernel, data_format=data_format)


def convolve_locally(
    inputs: Any, kernel: Any, kernel_size: Any, strides: Any, places: Sequence[int], data_format: Any
) -> Any:
    """Multiplies each window by a matrix of its own. `places` counts the windows along each spatial axis."""
    layout, rank = _layout(data_format, len(places)), len(places)
    _, features, filters = kernel.shape.as_list()
    windows = []
    for place in itertools.product(*map(range, places)):
        spans = [slice(at * step, at * step + size) for at, step, size in zip(place, strides, kernel_size)]
        windows.append(tf.reshape(inputs[tuple(layout.arrange(slice(None), spans, slice(None)))], [-1, features]))
    outputs = tf.reshape(tf.matmul(tf.stack(windows), kernel), [*places, -1, filters])
    return tf.transpose(outputs, layout.arrange(rank, range(rank), rank + 1))


@keras_export("backend")
def local_conv1d(inputs: Any, kernel: Any, kernel_size: Any, strides: Any, data_format: Any = None) -> Any:
    """Convolves sequences without sharing weights between positions."""
    return convolve_locally(inputs, kernel, kernel_size, strides, [int(kernel.shape[0])], data_format)


@keras_export("backend")
def local_conv2d(
    inputs: Any, kernel: Any, kernel_size: Any, strides: Any, output_shape: Any, data_format: Any = None
) -> Any:
    """Convolves images without sharing weights between positions."""
    return convolve_locally(inputs, kernel, kernel_size, strides, output_shape, data_format)


def _pool(rank: int, x: Any, pool_size: Any, strides: Any, padding: str, data_format: Any, pool_mode: str) -> Any:
    if pool_mode not in ("max", "avg"):
        raise ValueError(f"pool_mode must be 'max' or 'avg', not {pool_mode!r}.")
    layout = _layout(data_format, rank)
    pool = getattr(tf.nn, f"{pool_mode}_pool3d" if rank == 3 else f"{pool_mode}_pool")
    window, steps = (layout.arrange(1, sizes, 1) for sizes in (pool_size, strides))
    return pool(x, window, steps, as_padding(padding).upper(), layout.op_format)


@keras_export("backend")
def pool2d(
    x: Any,
    pool_size: Any,
    strides: Any = (1, 1),
    padding: str = "valid",
    data_format: Any = None,
    pool_mode: str = "max",
) -> Any:
    """Takes the "max" or the "avg" of each window of images."""
    return _pool(2, x, pool_size, strides, padding, data_format, pool_mode)


@keras_export("backend")
def pool3d(
    x: Any,
    pool_size: Any,
    strides: Any = (1, 1, 1),
    padding: str = "valid",
    data_format: Any = None,
    pool_mode: str = "max",
) -> Any:
    """Takes the "max" or the "avg" of each window of volumes."""
    return _pool(3, x, pool_size, strides, padding, data_format, pool_mode)


@keras_export("backend")
def bias_add(x: Any, bias: Any, data_format: Any = None) -> Any:
    """Adds a bias for each channel, or for each position and channel."""
    if normalize_data_format(data_format) == "channels_last" or x.shape.ndims == 2:
        return tf.nn.bias_add(x, bias) if bias.shape.ndims == 1 else x + bias
    *spatial, channels = bias.shape.as_list()
    return x + tf.reshape(bias, [channels, *(spatial or [1] * (x.shape.ndims - 2))])


@keras_export("backend")
def batch_normalization(
    x: Any, mean: Any, var: Any, beta: Any, gamma: Any, axis: int = -1, epsilon: float = 1e-3
) -> Any:
    """Returns `(x - mean) / sqrt(var + epsilon) * gamma + beta`. Vectors lie along `axis`."""
    trailing = [1] * (x.shape.ndims - 1 - axis % x.shape.ndims)
    terms = [
        tf.reshape(term, [-1, *trailing]) if term is not None and len(getattr(term, "shape", ())) == 1 else term
        for term in (mean, var, beta, gamma)
    ]
    return tf.nn.batch_normalization(x, *terms, epsilon)


@keras_export("backend")
def normalize_batch_in_training(x: Any, gamma: Any, beta: Any, reduction_axes: Any, epsilon: float = 1e-3) -> Any:
    """Returns `x` normalized by its own mean and variance, and those."""
    mean, variance = tf.nn.moments(x, list(reduction_axes))
    shape = [1 if axis in reduction_axes else size for axis, size in enumerate(sizes_of(x))]
    terms = [None if term is None else tf.reshape(term, shape) for term in (mean, variance, beta, gamma)]
    return tf.nn.batch_normalization(x, *terms, epsilon), mean, variance
