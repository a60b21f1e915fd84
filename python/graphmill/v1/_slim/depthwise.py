"""slim's convolutions that treat each channel alone."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._layers.arguments import Sizes
from graphmill.v1._layers.convolutions import Conv2D
from graphmill.v1._layers.identifiers import ZEROS
from graphmill.v1._layers.layer import Layer
from graphmill.v1._layers.separable_convolutions import SeparableConv2D
from graphmill.v1._slim.arg_scopes import add_arg_scope
from graphmill.v1._slim.names import layers_export
from graphmill.v1._slim.outputs import (
    Function,
    Scope,
    layer_data_format,
)
from graphmill.v1._slim.weighted import RELU, weighted_layer
from graphmill.v1._slim.weights import XAVIER
from graphmill.v1._variables.store import Reuse


class _Depthwise(Conv2D):
    """The first half of a separable convolution. `filters` starts as the number for each channel."""

    def _add_kernels(self, channels: int) -> None:
        shape = [*self.kernel_size, channels, self.filters]
        self.kernel = self._add_configured_weight("depthwise_kernel", shape, "kernel")
        self.filters *= channels

    def _convolve(self, inputs: Any, padding: str) -> Any:
        strides = self._layout.arrange(1, self.strides, 1)
        return tf.nn.depthwise_conv2d(
            inputs,
            self._kernel_of_each_channel(),
            strides,
            padding,
            rate=self.dilation_rate,
            data_format=self._layout.op_format,
        )

    def _kernel_of_each_channel(self) -> Any:
        return self.kernel


class _InPlane(_Depthwise):
    """Convolves every channel with the same kernel."""

    def _add_kernels(self, channels: int) -> None:
        self.kernel = self._add_configured_weight("kernel", [*self.kernel_size, 1, 1])
        self.filters = channels

    def _kernel_of_each_channel(self) -> Any:
        return tf.tile(self.kernel, [1, 1, self.filters, 1])


@layers_export("layers", "separable_convolution2d", "separable_conv2d")
@add_arg_scope
def separable_convolution2d(
    inputs: Any,
    num_outputs: int,
    kernel_size: Sizes,
    depth_multiplier: int = 1,
    stride: Sizes = 1,
    padding: str = "SAME",
    data_format: str = "NHWC",
    rate: Sizes = 1,
    activation_fn: Function = RELU,
    normalizer_fn: Function = None,
    normalizer_params: Mapping[str, Any] | None = None,
    weights_initializer: Function = XAVIER,
    pointwise_initializer: Function = None,
    weights_regularizer: Function = None,
    biases_initializer: Function = ZEROS,
    biases_regularizer: Function = None,
    reuse: Reuse = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Scope = None,
) -> Any:
    """Convolves each channel alone, and then mixes the channels unless `num_outputs` is None."""
    options = dict(locals())
    geometry = kernel_size, stride, padding, layer_data_format(data_format), rate

    def make_layer(kernel_initializer: Function, kernel_regularizer: Function, **shared: Any) -> Layer:
        return SeparableConv2D(
            num_outputs,
            *geometry,
            depth_multiplier,
            depthwise_initializer=kernel_initializer,
            pointwise_initializer=pointwise_initializer or kernel_initializer,
            depthwise_regularizer=kernel_regularizer,
            pointwise_regularizer=kernel_regularizer,
            **shared,
        )

    if num_outputs is None:
        return weighted_layer(functools.partial(_Depthwise, depth_multiplier, *geometry), "SeparableConv2d", **options)
    return weighted_layer(make_layer, "SeparableConv2d", **options)


@layers_export("layers", "convolution2d_in_plane", "conv2d_in_plane")
@add_arg_scope
def convolution2d_in_plane(
    inputs: Any,
    kernel_size: Sizes,
    stride: Sizes = 1,
    padding: str = "SAME",
    activation_fn: Function = RELU,
    normalizer_fn: Function = None,
    normalizer_params: Mapping[str, Any] | None = None,
    weights_initializer: Function = XAVIER,
    weights_regularizer: Function = None,
    biases_initializer: Function = ZEROS,
    biases_regularizer: Function = None,
    reuse: Reuse = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Scope = None,
) -> Any:
    """Convolves every channel with one shared kernel."""
    return weighted_layer(functools.partial(_InPlane, 1, kernel_size, stride, padding), "ConvInPlane", **locals())
