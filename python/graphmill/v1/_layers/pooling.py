"""Pooling layers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.tensor_shape import TensorShape
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._layers.arguments import Layout, Sizes, as_data_format, as_padding, as_sizes
from graphmill.v1._layers.base import BaseLayer
from graphmill.v1._layers.input_spec import InputSpec
from graphmill.v1._layers.layer import Layer


class Pooling(BaseLayer):
    """Reduces each window of an input with `rank` spatial axes to its largest or its mean value."""

    rank: int
    _takes_maximum: bool

    def __init__(
        self,
        pool_size: Sizes,
        strides: Sizes,
        padding: str = "valid",
        data_format: str = "channels_last",
        name: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(name=name, **kwargs)
        self.pool_size = as_sizes(pool_size, self.rank, "pool_size")
        self.strides = as_sizes(strides, self.rank, "strides")
        self.padding = as_padding(padding)
        self.data_format = as_data_format(data_format)
        self.input_spec = InputSpec(ndim=self.rank + 2)

    def call(self, inputs: Any) -> Any:
        """Returns the layer's output."""
        if self.rank > 1:
            return self._pool(inputs, self.pool_size, self.strides)
        # A sequence is an image that is one column wide.
        width_axis = Layout(self.data_format, 2).spatial_axes[1]
        outputs = self._pool(tf.expand_dims(inputs, width_axis), [*self.pool_size, 1], [*self.strides, 1])
        return tf.squeeze(outputs, [width_axis])

    def compute_output_shape(self, input_shape: Any) -> TensorShape:
        """Returns the shape of the output for an input of this shape."""
        layout = Layout(self.data_format, self.rank)
        return layout.shape_after_windows(input_shape, self.pool_size, self.strides, self.padding, None)

    def _pool(self, inputs: Any, window: Sequence[int], strides: Sequence[int]) -> Any:
        layout = Layout(self.data_format, len(window))
        if len(window) == 3:
            pool = tf.nn.max_pool3d if self._takes_maximum else tf.nn.avg_pool3d
        else:
            pool = tf.nn.max_pool if self._takes_maximum else tf.nn.avg_pool
        return pool(
            inputs, layout.arrange(1, window, 1), layout.arrange(1, strides, 1), self.padding.upper(), layout.op_format
        )


@export("layers.AveragePooling1D", "python.layers.pooling.AveragePooling1D")
class AveragePooling1D(Pooling, Layer):
    """Takes the mean of each window of sequences."""

    rank = 1
    _takes_maximum = False


@export("layers.AveragePooling2D", "python.layers.pooling.AveragePooling2D")
class AveragePooling2D(Pooling, Layer):
    """Takes the mean of each window of images."""

    rank = 2
    _takes_maximum = False


@export("layers.AveragePooling3D", "python.layers.pooling.AveragePooling3D")
class AveragePooling3D(Pooling, Layer):
    """Takes the mean of each window of volumes."""

    rank = 3
    _takes_maximum = False


@export("layers.MaxPooling1D", "python.layers.pooling.MaxPooling1D")
class MaxPooling1D(Pooling, Layer):
    """Takes the largest value of each window of sequences."""

    rank = 1
    _takes_maximum = True


@export("layers.MaxPooling2D", "python.layers.pooling.MaxPooling2D")
class MaxPooling2D(Pooling, Layer):
    """Takes the largest value of each window of images."""

    rank = 2
    _takes_maximum = True


@export("layers.MaxPooling3D", "python.layers.pooling.MaxPooling3D")
class MaxPooling3D(Pooling, Layer):
    """Takes the largest value of each window of volumes."""

    rank = 3
    _takes_maximum = True


@export("layers.average_pooling1d", "python.layers.pooling.average_pooling1d")
def average_pooling1d(
    inputs: TensorLike,
    pool_size: Sizes,
    strides: Sizes,
    padding: str = "valid",
    data_format: str = "channels_last",
    name: str | None = None,
) -> Any:
    """Returns the mean of each window of sequences."""
    return AveragePooling1D(pool_size, strides, padding, data_format, name)(inputs)


@export("layers.average_pooling2d", "python.layers.pooling.average_pooling2d")
def average_pooling2d(
    inputs: TensorLike,
    pool_size: Sizes,
    strides: Sizes,
    padding: str = "valid",
    data_format: str = "channels_last",
    name: str | None = None,
) -> Any:
    """Returns the mean of each window of images."""
    return AveragePooling2D(pool_size, strides, padding, data_format, name)(inputs)


@export("layers.average_pooling3d", "python.layers.pooling.average_pooling3d")
def average_pooling3d(
    inputs: TensorLike,
    pool_size: Sizes,
    strides: Sizes,
    padding: str = "valid",
    data_format: str = "channels_last",
    name: str | None = None,
) -> Any:
    """Returns the mean of each window of volumes."""
    return AveragePooling3D(pool_size, strides, padding, data_format, name)(inputs)


@export("layers.max_pooling1d", "python.layers.pooling.max_pooling1d")
def max_pooling1d(
    inputs: TensorLike,
    pool_size: Sizes,
    strides: Sizes,
    padding: str = "valid",
    data_format: str = "channels_last",
    name: str | None = None,
) -> Any:
    """Returns the largest value of each window of sequences."""
    return MaxPooling1D(pool_size, strides, padding, data_format, name)(inputs)


@export("layers.max_pooling2d", "python.layers.pooling.max_pooling2d")
def max_pooling2d(
    inputs: TensorLike,
    pool_size: Sizes,
    strides: Sizes,
    padding: str = "valid",
    data_format: str = "channels_last",
    name: str | None = None,
) -> Any:
    """Returns the largest value of each window of images."""
    return MaxPooling2D(pool_size, strides, padding, data_format, name)(inputs)


@export("layers.max_pooling3d", "python.layers.pooling.max_pooling3d")
def max_pooling3d(
    inputs: TensorLike,
    pool_size: Sizes,
    strides: Sizes,
    padding: str = "valid",
    data_format: str = "channels_last",
    name: str | None = None,
) -> Any:
    """Returns the largest value of each window of volumes."""
    return MaxPooling3D(pool_size, strides, padding, data_format, name)(inputs)
