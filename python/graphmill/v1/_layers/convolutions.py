"""Convolution layers, and the base that the transposed and separable ones share."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.tensor_shape import TensorShape
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._layers.arguments import Layout, Sizes, as_data_format, as_padding, as_sizes, known_size
from graphmill.v1._layers.base import BaseLayer
from graphmill.v1._layers.identifiers import ZEROS, FunctionOrName, as_activation
from graphmill.v1._layers.input_spec import InputSpec
from graphmill.v1._layers.layer import Layer, apply_layer
from graphmill.v1._variables.store import Constraint, Reuse


class Convolution(BaseLayer):
    """Slides `filters` kernels over an input with `rank` spatial axes, then adds a bias and applies an activation."""

    rank: int

    def __init__(
        self,
        filters: int,
        kernel_size: Sizes,
        strides: Sizes = 1,
        padding: str = "valid",
        data_format: str = "channels_last",
        dilation_rate: Sizes = 1,
        activation: FunctionOrName = None,
        use_bias: bool = True,
        kernel_initializer: FunctionOrName = None,
        bias_initializer: FunctionOrName = ZEROS,
        kernel_regularizer: FunctionOrName = None,
        bias_regularizer: FunctionOrName = None,
        activity_regularizer: FunctionOrName = None,
        kernel_constraint: Constraint | None = None,
        bias_constraint: Constraint | None = None,
        trainable: bool = True,
        name: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(trainable, name, activity_regularizer=activity_regularizer, **kwargs)
        self.filters = int(filters)
        self.kernel_size = as_sizes(kernel_size, self.rank, "kernel_size")
        self.strides = as_sizes(strides, self.rank, "strides")
        self.padding = as_padding(padding, allow_causal=self.rank == 1)
        self.data_format = as_data_format(data_format)
        self.dilation_rate = as_sizes(dilation_rate, self.rank, "dilation_rate")
        self.activation = as_activation(activation)
        self.use_bias = use_bias
        self.kernel_initializer = kernel_initializer
        self.bias_initializer = bias_initializer
        self.kernel_regularizer = kernel_regularizer
        self.bias_regularizer = bias_regularizer
        self.kernel_constraint = kernel_constraint
        self.bias_constraint = bias_constraint
        self.input_spec = InputSpec(ndim=self.rank + 2)
        self._layout = Layout(self.data_format, self.rank)

    def build(self, input_shape: Any) -> None:
        """Makes the kernel and the bias."""
        channels = known_size(input_shape, self._layout.channel_axis, f"Layer {self.name}")
        self.input_spec = InputSpec(ndim=self.rank + 2, axes={self._layout.channel_axis: channels})
        self._add_kernels(channels)
        self.bias = self._add_configured_weight("bias", [self.filters]) if self.use_bias else None
        self.built = True

    def call(self, inputs: Any) -> Any:
        """Returns the layer's output."""
        if self.padding == "causal":
            inputs = tf.pad(inputs, self._layout.arrange([0, 0], [[self._spans()[0] - 1, 0]], [0, 0]))
        outputs = self._convolve(inputs, "SAME" if self.padding == "same" else "VALID")
        if self.use_bias:
            outputs = tf.nn.bias_add(outputs, self.bias, data_format="NCHW" if self._layout.channels_first else "NHWC")
        return outputs if self.activation is None else self.activation(outputs)

    def compute_output_shape(self, input_shape: Any) -> TensorShape:
        """Returns the shape of the output for an input of this shape."""
        return self._layout.shape_after_windows(input_shape, self._spans(), self.strides, self.padding, self.filters)

    def _spans(self) -> list[int]:
        return [(size - 1) * rate + 1 for size, rate in zip(self.kernel_size, self.dilation_rate)]

    def _add_kernels(self, channels: int) -> None:
        self.kernel = self._add_configured_weight("kernel", [*self.kernel_size, channels, self.filters])

    def _convolve(self, inputs: Any, padding: str) -> Any:
        return tf.nn.convolution(
            inputs,
            self.kernel,
            padding,
            strides=self.strides,
            dilation_rate=self.dilation_rate,
            name="conv1d" if self.rank == 1 else f"Conv{self.rank}D",
            data_format=self._layout.op_format,
        )


@export("layers.Conv1D", "python.layers.convolutional.Conv1D")
class Conv1D(Convolution, Layer):
    """A convolution over sequences."""

    rank = 1


@export("layers.Conv2D", "python.layers.convolutional.Conv2D")
class Conv2D(Convolution, Layer):
    """A convolution over images."""

    rank = 2


@export("layers.Conv3D", "python.layers.convolutional.Conv3D")
class Conv3D(Convolution, Layer):
    """A convolution over volumes."""

    rank = 3


@export("layers.conv1d", "python.layers.convolutional.conv1d")
def conv1d(
    inputs: TensorLike,
    filters: int,
    kernel_size: Sizes,
    strides: Sizes = 1,
    padding: str = "valid",
    data_format: str = "channels_last",
    dilation_rate: Sizes = 1,
    activation: FunctionOrName = None,
    use_bias: bool = True,
    kernel_initializer: FunctionOrName = None,
    bias_initializer: FunctionOrName = ZEROS,
    kernel_regularizer: FunctionOrName = None,
    bias_regularizer: FunctionOrName = None,
    activity_regularizer: FunctionOrName = None,
    kernel_constraint: Constraint | None = None,
    bias_constraint: Constraint | None = None,
    trainable: bool = True,
    name: str | None = None,
    reuse: Reuse = None,
) -> Any:
    """Convolves sequences with a kernel and a bias from the variable scope `name`."""
    return apply_layer(Conv1D, **locals())


@export("layers.conv2d", "python.layers.convolutional.conv2d")
def conv2d(
    inputs: TensorLike,
    filters: int,
    kernel_size: Sizes,
    strides: Sizes = (1, 1),
    padding: str = "valid",
    data_format: str = "channels_last",
    dilation_rate: Sizes = (1, 1),
    activation: FunctionOrName = None,
    use_bias: bool = True,
    kernel_initializer: FunctionOrName = None,
    bias_initializer: FunctionOrName = ZEROS,
    kernel_regularizer: FunctionOrName = None,
    bias_regularizer: FunctionOrName = None,
    activity_regularizer: FunctionOrName = None,
    kernel_constraint: Constraint | None = None,
    bias_constraint: Constraint | None = None,
    trainable: bool = True,
    name: str | None = None,
    reuse: Reuse = None,
) -> Any:
    """Convolves images with a kernel and a bias from the variable scope `name`."""
    return apply_layer(Conv2D, **locals())


@export("layers.conv3d", "python.layers.convolutional.conv3d")
def conv3d(
    inputs: TensorLike,
    filters: int,
    kernel_size: Sizes,
    strides: Sizes = (1, 1, 1),
    padding: str = "valid",
    data_format: str = "channels_last",
    dilation_rate: Sizes = (1, 1, 1),
    activation: FunctionOrName = None,
    use_bias: bool = True,
    kernel_initializer: FunctionOrName = None,
    bias_initializer: FunctionOrName = ZEROS,
    kernel_regularizer: FunctionOrName = None,
    bias_regularizer: FunctionOrName = None,
    activity_regularizer: FunctionOrName = None,
    kernel_constraint: Constraint | None = None,
    bias_constraint: Constraint | None = None,
    trainable: bool = True,
    name: str | None = None,
    reuse: Reuse = None,
) -> Any:
    """Convolves volumes with a kernel and a bias from the variable scope `name`."""
    return apply_layer(Conv3D, **locals())
