"""Convolutions and pooling."""

from __future__ import annotations

import math
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._keras.backend import windows
from graphmill.v1._keras.engine.builtin import builtin_layer
from graphmill.v1._keras.engine.layer import Layer
from graphmill.v1._keras.layers.shaping import Spatial, publish_ranks
from graphmill.v1._layers.arguments import as_sizes, sizes_of
from graphmill.v1._layers.convolutions import Convolution
from graphmill.v1._layers.pooling import Pooling
from graphmill.v1._layers.separable_convolutions import SeparableConvolution

_UNUSED_KERNEL_OPTIONS = ("kernel_initializer", "kernel_regularizer", "kernel_constraint")


def _without(config: Any, keys: Any) -> dict[str, Any]:
    return {key: value for key, value in config.items() if key not in keys}


class _Conv(Convolution, Layer):
    """Slides `filters` kernels over its input, then adds a bias and applies an activation."""


class _SeparableConv(SeparableConvolution, Layer):
    """Convolves each channel with `depth_multiplier` kernels of its own, and mixes the results into `filters`."""

    @classmethod
    def from_config(cls, config: Any) -> Any:
        return cls(**_without(config, _UNUSED_KERNEL_OPTIONS))


publish_ranks(_Conv, "Conv", "Convolution", "AtrousConvolution")
publish_ranks(_SeparableConv, "SeparableConv", "SeparableConvolution", ranks=(1, 2))


@builtin_layer()
class DepthwiseConv2D(_Conv):
    """Convolves each channel of images with `depth_multiplier` kernels of its own."""

    rank = 2

    def __init__(
        self,
        kernel_size: Any,
        strides: Any = 1,
        padding: str = "valid",
        depth_multiplier: int = 1,
        data_format: Any = None,
        activation: Any = None,
        use_bias: bool = True,
        depthwise_initializer: Any = "glorot_uniform",
        bias_initializer: Any = "zeros",
        depthwise_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        depthwise_constraint: Any = None,
        bias_constraint: Any = None,
        dilation_rate: Any = 1,
        **kwargs: Any,
    ) -> None:
        super().__init__(0, kernel_size, strides, padding, data_format, dilation_rate, **kwargs)
        self._keep(_without(locals(), ("kernel_size", "strides", "padding", "dilation_rate")))

    def _add_kernels(self, channels: int) -> None:
        self.filters = channels * self.depth_multiplier
        shape = [*self.kernel_size, channels, self.depth_multiplier]
        self.depthwise_kernel = self._add_configured_weight("depthwise_kernel", shape, "depthwise")

    def _convolve(self, inputs: Any, padding: str) -> Any:
        options = (self.strides, padding, self.data_format, self.dilation_rate)
        return windows.depthwise_conv2d(inputs, self.depthwise_kernel, *options)

    compute_output_shape = Layer.compute_output_shape


class _ConvTranspose(_Conv):
    """Spreads each input position over a kernel's worth of output positions, `strides` apart."""

    def __init__(
        self,
        filters: int,
        kernel_size: Any,
        strides: Any = 1,
        padding: str = "valid",
        output_padding: Any = None,
        data_format: Any = None,
        dilation_rate: Any = 1,
        activation: Any = None,
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        bias_constraint: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**_without(locals(), ("self", "kwargs", "__class__", "output_padding")), **kwargs)
        self.output_padding = None if output_padding is None else as_sizes(output_padding, self.rank, "output_padding")

    def _add_kernels(self, channels: int) -> None:
        self.kernel = self._add_configured_weight("kernel", [*self.kernel_size, self.filters, channels])

    def _enlarged(self, sizes: list[Any]) -> list[Any]:
        spatial = []
        for at, (axis, span, stride) in enumerate(zip(self._layout.spatial_axes, self._spans(), self.strides)):
            if self.output_padding is None:
                extra = max(span - stride, 0) if self.padding == "valid" else 0
            else:
                extra = (span if self.padding == "valid" else span % 2) - stride + self.output_padding[at]
            spatial.append(None if sizes[axis] is None else sizes[axis] * stride + extra)
        return self._layout.arrange(sizes[0], spatial, self.filters)

    def _dilated_kernel(self) -> Any:
        """Returns the kernel with zeros between its taps."""
        kernel = self.kernel
        for axis, (rate, span) in enumerate(zip(self.dilation_rate, self._spans())):
            if rate > 1:
                spaced = tf.stack([kernel, *[tf.zeros_like(kernel)] * (rate - 1)], axis + 1)
                sizes = [-1 if at == axis else size for at, size in enumerate(kernel.shape.as_list())]
                kernel = tf.reshape(spaced, sizes)[(*[slice(None)] * axis, slice(span))]
        return kernel

    def _convolve(self, inputs: Any, padding: str) -> Any:
        transpose = tf.nn.conv2d_transpose if self.rank == 2 else tf.nn.conv3d_transpose
        shape, strides = tf.stack(self._enlarged(sizes_of(inputs))), self._layout.arrange(1, self.strides, 1)
        outputs = transpose(inputs, self._dilated_kernel(), shape, strides, padding, self._layout.op_format)
        outputs.set_shape(self.compute_output_shape(inputs.shape))
        return outputs

    def compute_output_shape(self, input_shape: Any) -> Any:
        return tf.TensorShape(self._enlarged(tf.TensorShape(input_shape).as_list()))


@builtin_layer("Convolution2DTranspose", "Deconv2D", "Deconvolution2D")
class Conv2DTranspose(_ConvTranspose):
    """A transposed convolution over images."""

    rank = 2


@builtin_layer("Convolution3DTranspose", "Deconv3D", "Deconvolution3D")
class Conv3DTranspose(_ConvTranspose):
    """A transposed convolution over volumes."""

    rank = 3


class _LocallyConnected(_Conv):
    """A convolution with another kernel at each position."""

    def __init__(
        self,
        filters: int,
        kernel_size: Any,
        strides: Any = 1,
        padding: str = "valid",
        data_format: Any = None,
        activation: Any = None,
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        bias_constraint: Any = None,
        **kwargs: Any,
    ) -> None:
        if kwargs.pop("implementation", 1) != 1 or padding.lower() != "valid":
            raise ValueError("A locally connected layer supports only padding='valid' with implementation=1.")
        super().__init__(**_without(locals(), ("self", "kwargs", "__class__")), **kwargs)

    def build(self, input_shape: Any) -> None:
        sizes = self.compute_output_shape(input_shape).as_list()
        self._places = [sizes[axis] for axis in self._layout.spatial_axes]
        features = math.prod(self.kernel_size) * int(input_shape[self._layout.channel_axis])
        self.kernel = self._add_configured_weight("kernel", [math.prod(self._places), features, self.filters])
        self.bias = self._add_configured_weight("bias", [*self._places, self.filters]) if self.use_bias else None
        self.built = True

    def call(self, inputs: Any) -> Any:
        x = windows.convolve_locally(
            inputs, self.kernel, self.kernel_size, self.strides, self._places, self.data_format
        )
        return self.activation(windows.bias_add(x, self.bias, self.data_format) if self.use_bias else x)


class _Pooling(Pooling, Layer):
    """Reduces each window to its largest or its mean value. By default, windows lie side by side."""

    def __init__(
        self,
        pool_size: Any = 2,
        strides: Any = None,
        padding: str = "valid",
        data_format: str = "channels_last",
        **kwargs: Any,
    ) -> None:
        super().__init__(pool_size, pool_size if strides is None else strides, padding, data_format, **kwargs)


class _GlobalPooling(Spatial):
    """Reduces each channel to its largest or its mean value. A mean over a sequence skips masked steps."""

    def call(self, inputs: Any, mask: Any = None) -> Any:
        axes = self._layout.spatial_axes
        if self._takes_maximum:
            return tf.reduce_max(inputs, axes)
        if mask is None or self.rank > 1:
            return tf.reduce_mean(inputs, axes)
        weights = tf.expand_dims(tf.cast(mask, inputs.dtype), self._layout.channel_axis)
        return tf.reduce_sum(inputs * weights, axes) / tf.reduce_sum(weights, axes)


publish_ranks(_LocallyConnected, "LocallyConnected", ranks=(1, 2))
publish_ranks(_Pooling, "MaxPooling", "MaxPool", _takes_maximum=True)
publish_ranks(_Pooling, "AveragePooling", "AvgPool", _takes_maximum=False)
publish_ranks(_GlobalPooling, "GlobalMaxPooling", "GlobalMaxPool", _takes_maximum=True)
publish_ranks(_GlobalPooling, "GlobalAveragePooling", "GlobalAvgPool", _takes_maximum=False)
