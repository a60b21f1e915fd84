"""Convolutions that filter each channel by itself."""

from __future__ import annotations

from typing import Any

from graphmill.v1._exports import export
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.arguments import pick_alias
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._ops.nn_convolution import conv2d
from graphmill.v1._ops.nn_windows import ImageFormat


def _attrs(strides: Any, padding: str, data_format: str | None, dilations: Any) -> dict[str, Any]:
    return {"strides": strides, "padding": padding, "data_format": data_format, "dilations": list(dilations)}


@export("nn.depthwise_conv2d_native")
def depthwise_conv2d_native(
    input: TensorLike,
    filter: TensorLike,
    strides: Any,
    padding: str,
    data_format: str | None = "NHWC",
    dilations: Any = (1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """Like tf.nn.depthwise_conv2d, with a dilation for each of the four axes."""
    attrs = _attrs(strides, padding, data_format, dilations)
    return apply_tensor_op("DepthwiseConv2dNative", input, filter, name=name, **attrs)


@export("nn.depthwise_conv2d")
def depthwise_conv2d(
    input: TensorLike,
    filter: TensorLike,
    strides: Any,
    padding: str,
    rate: Any = None,
    name: str | None = None,
    data_format: str | None = None,
    dilations: Any = None,
) -> Tensor:
    """Gives each channel its own filters, from [rows, columns, channels, multiplier]."""
    rates = ImageFormat(2, data_format).per_axis(pick_alias("dilations", dilations, "rate", rate), "rate")
    with name_scope(name, "depthwise", [input, filter]) as scope:
        return depthwise_conv2d_native(input, filter, strides, padding, data_format, rates, scope)


@export("nn.separable_conv2d")
def separable_conv2d(
    input: TensorLike,
    depthwise_filter: TensorLike,
    pointwise_filter: TensorLike,
    strides: Any,
    padding: str,
    rate: Any = None,
    name: str | None = None,
    data_format: str | None = None,
    dilations: Any = None,
) -> Tensor:
    """Filters each channel by itself, then mixes the channels with a 1 by 1 convolution."""
    with name_scope(name, "separable_conv2d", [input, depthwise_filter, pointwise_filter]) as scope:
        pointwise = convert_to_tensor(pointwise_filter, name="pointwise_filter")
        if not pointwise.shape.is_compatible_with([1, 1, None, None]):
            raise ValueError(f"pointwise_filter must have the shape [1, 1, channels, filters], not {pointwise.shape}.")
        filtered = depthwise_conv2d(
            input, depthwise_filter, strides, padding, rate, "depthwise", data_format, dilations
        )
        return conv2d(filtered, pointwise, 1, "VALID", data_format=data_format, name=scope)


@export("nn.depthwise_conv2d_backprop_input", "nn.depthwise_conv2d_native_backprop_input")
def depthwise_conv2d_backprop_input(
    input_sizes: TensorLike,
    filter: TensorLike,
    out_backprop: TensorLike,
    strides: Any,
    padding: str,
    data_format: str | None = "NHWC",
    dilations: Any = (1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """Returns the gradient of tf.nn.depthwise_conv2d with respect to its input."""
    attrs = _attrs(strides, padding, data_format, dilations)
    return apply_tensor_op("DepthwiseConv2dNativeBackpropInput", input_sizes, filter, out_backprop, name=name, **attrs)


@export("nn.depthwise_conv2d_backprop_filter", "nn.depthwise_conv2d_native_backprop_filter")
def depthwise_conv2d_backprop_filter(
    input: TensorLike,
    filter_sizes: TensorLike,
    out_backprop: TensorLike,
    strides: Any,
    padding: str,
    data_format: str | None = "NHWC",
    dilations: Any = (1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """Returns the gradient of tf.nn.depthwise_conv2d with respect to its filter."""
    attrs = _attrs(strides, padding, data_format, dilations)
    return apply_tensor_op("DepthwiseConv2dNativeBackpropFilter", input, filter_sizes, out_backprop, name=name, **attrs)
