"""Separable convolution layers: one convolution within each channel, then one across channels."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._layers.arguments import Layout, Sizes
from graphmill.v1._layers.convolutions import Convolution
from graphmill.v1._layers.identifiers import ZEROS, FunctionOrName
from graphmill.v1._layers.layer import Layer, apply_layer
from graphmill.v1._variables.store import Constraint, Reuse


class SeparableConvolution(Convolution):
    """Convolves each channel with `depth_multiplier` kernels of its own, and mixes the results into `filters`."""

    def __init__(
        self,
        filters: int,
        kernel_size: Sizes,
        strides: Sizes = 1,
        padding: str = "valid",
        data_format: str = "channels_last",
        dilation_rate: Sizes = 1,
        depth_multiplier: int = 1,
        activation: FunctionOrName = None,
        use_bias: bool = True,
        depthwise_initializer: FunctionOrName = None,
        pointwise_initializer: FunctionOrName = None,
        bias_initializer: FunctionOrName = ZEROS,
        depthwise_regularizer: FunctionOrName = None,
        pointwise_regularizer: FunctionOrName = None,
        bias_regularizer: FunctionOrName = None,
        activity_regularizer: FunctionOrName = None,
        depthwise_constraint: Constraint | None = None,
        pointwise_constraint: Constraint | None = None,
        bias_constraint: Constraint | None = None,
        trainable: bool = True,
        name: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(
            filters,
            kernel_size,
            strides,
            padding,
            data_format,
            dilation_rate,
            activation,
            use_bias,
            bias_initializer=bias_initializer,
            bias_regularizer=bias_regularizer,
            activity_regularizer=activity_regularizer,
            bias_constraint=bias_constraint,
            trainable=trainable,
            name=name,
            **kwargs,
        )
        self.depth_multiplier = int(depth_multiplier)
        self.depthwise_initializer = depthwise_initializer
        self.pointwise_initializer = pointwise_initializer
        self.depthwise_regularizer = depthwise_regularizer
        self.pointwise_regularizer = pointwise_regularizer
        self.depthwise_constraint = depthwise_constraint
        self.pointwise_constraint = pointwise_constraint

    def _add_kernels(self, channels: int) -> None:
        depthwise_shape = [*self.kernel_size, channels, self.depth_multiplier]
        pointwise_shape = [*[1] * self.rank, channels * self.depth_multiplier, self.filters]
        self.depthwise_kernel = self._add_configured_weight("depthwise_kernel", depthwise_shape, "depthwise")
        self.pointwise_kernel = self._add_configured_weight("pointwise_kernel", pointwise_shape, "pointwise")

    def _convolve(self, inputs: Any, padding: str) -> Any:
        if self.rank == 1:
            return self._convolve_sequences(inputs, padding)
        return tf.nn.separable_conv2d(
            inputs,
            self.depthwise_kernel,
            self.pointwise_kernel,
            self._layout.arrange(1, self.strides, 1),
            padding,
            rate=self.dilation_rate,
            data_format=self._layout.op_format,
        )

    def _convolve_sequences(self, inputs: Any, padding: str) -> Any:
        # A sequence is an image that is one row high.
        image = Layout(self.data_format, 2)
        height_axis = image.spatial_axes[0]
        outputs = tf.nn.separable_conv2d(
            tf.expand_dims(inputs, height_axis),
            tf.expand_dims(self.depthwise_kernel, 0),
            tf.expand_dims(self.pointwise_kernel, 0),
            image.arrange(1, self.strides * 2, 1),
            padding,
            rate=[1, *self.dilation_rate],
            data_format=image.op_format,
        )
        return tf.squeeze(outputs, [height_axis])


@export("layers.SeparableConv1D", "python.layers.convolutional.SeparableConv1D")
class SeparableConv1D(SeparableConvolution, Layer):
    """A separable convolution over sequences."""

    rank = 1


@export("layers.SeparableConv2D", "python.layers.convolutional.SeparableConv2D")
class SeparableConv2D(SeparableConvolution, Layer):
    """A separable convolution over images."""

    rank = 2


@export("layers.separable_conv1d", "python.layers.convolutional.separable_conv1d")
def separable_conv1d(
    inputs: TensorLike,
    filters: int,
    kernel_size: Sizes,
    strides: Sizes = 1,
    padding: str = "valid",
    data_format: str = "channels_last",
    dilation_rate: Sizes = 1,
    depth_multiplier: int = 1,
    activation: FunctionOrName = None,
    use_bias: bool = True,
    depthwise_initializer: FunctionOrName = None,
    pointwise_initializer: FunctionOrName = None,
    bias_initializer: FunctionOrName = ZEROS,
    depthwise_regularizer: FunctionOrName = None,
    pointwise_regularizer: FunctionOrName = None,
    bias_regularizer: FunctionOrName = None,
    activity_regularizer: FunctionOrName = None,
    depthwise_constraint: Constraint | None = None,
    pointwise_constraint: Constraint | None = None,
    bias_constraint: Constraint | None = None,
    trainable: bool = True,
    name: str | None = None,
    reuse: Reuse = None,
) -> Any:
    """Convolves each channel of sequences alone and then mixes them, with variables from the scope `name`."""
    return apply_layer(SeparableConv1D, **locals())


@export("layers.separable_conv2d", "python.layers.convolutional.separable_conv2d")
def separable_conv2d(
    inputs: TensorLike,
    filters: int,
    kernel_size: Sizes,
    strides: Sizes = (1, 1),
    padding: str = "valid",
    data_format: str = "channels_last",
    dilation_rate: Sizes = (1, 1),
    depth_multiplier: int = 1,
    activation: FunctionOrName = None,
    use_bias: bool = True,
    depthwise_initializer: FunctionOrName = None,
    pointwise_initializer: FunctionOrName = None,
    bias_initializer: FunctionOrName = ZEROS,
    depthwise_regularizer: FunctionOrName = None,
    pointwise_regularizer: FunctionOrName = None,
    bias_regularizer: FunctionOrName = None,
    activity_regularizer: FunctionOrName = None,
    depthwise_constraint: Constraint | None = None,
    pointwise_constraint: Constraint | None = None,
    bias_constraint: Constraint | None = None,
    trainable: bool = True,
    name: str | None = None,
    reuse: Reuse = None,
) -> Any:
    """Convolves each channel of images alone and then mixes them, with variables from the scope `name`."""
    return apply_layer(SeparableConv2D, **locals())
