"""Convolutions of 1 to 3 dimensions, and their transposes."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.arguments import pick_alias
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._ops.nn_windows import ImageFormat, refuse_strided_dilation, spatial_rank_of


def _attrs(images: ImageFormat, strides: Any, padding: Any, dilations: Any) -> dict[str, Any]:
    attrs = {
        "strides": images.per_axis(strides, "strides"),
        "padding": padding,
        "data_format": images.op_format,
        "dilations": images.per_axis(dilations, "dilations"),
    }
    if isinstance(padding, (list, tuple)) and images.spatial_rank == 2:
        if any(not isinstance(pair, (list, tuple)) or len(pair) != 2 for pair in padding):
            raise ValueError(f"Explicit padding is a [before, after] pair for each of the 4 axes, but is {padding}.")
        attrs.update(padding="EXPLICIT", explicit_paddings=[amount for pair in padding for amount in pair])
    return attrs


def _convolve(images: ImageFormat, x: Any, filters: Any, name: str | None, **attrs: Any) -> Tensor:
    if images.spatial_rank > 1:
        return apply_tensor_op(f"Conv{images.spatial_rank}D", x, filters, name=name, **attrs)
    with name_scope(name, "conv1d", [x, filters]) as scope:
        rows = apply_tensor_op("Conv2D", images.as_rows(x), tf.expand_dims(filters, 0), name=scope, **attrs)
        return images.from_rows(rows)


def _transpose(images: ImageFormat, x: Any, filters: Any, shape: Any, name: str | None, **attrs: Any) -> Tensor:
    with name_scope(name, f"conv{images.spatial_rank}d_transpose", [x, filters, shape]) as scope:
        if images.spatial_rank == 1:
            axis = images.first_spatial_axis
            extents = convert_to_tensor(shape, name="output_shape")
            shape = tf.concat([extents[:axis], [1], extents[axis:]], 0)
            filters = tf.expand_dims(filters, 0)
        op_type = "Conv3DBackpropInputV2" if images.spatial_rank == 3 else "Conv2DBackpropInput"
        return images.from_rows(apply_tensor_op(op_type, shape, filters, images.as_rows(x), name=scope, **attrs))


@export("nn.conv1d")
def conv1d(
    value: TensorLike | None = None,
    filters: TensorLike | None = None,
    stride: Any = None,
    padding: str | None = None,
    use_cudnn_on_gpu: bool | None = None,
    data_format: str | None = None,
    name: str | None = None,
    input: TensorLike | None = None,
    dilations: Any = None,
) -> Tensor:
    """Slides filters of [width, channels, filters] along sequences of [batch, width, channels]."""
    images = ImageFormat(1, data_format)
    x = pick_alias("input", input, "value", value)
    attrs = _attrs(images, stride, padding, dilations)
    return _convolve(images, x, filters, name, use_cudnn_on_gpu=use_cudnn_on_gpu, **attrs)


@export("nn.conv2d")
def conv2d(
    input: TensorLike,
    filter: TensorLike | None = None,
    strides: Any = None,
    padding: Any = None,
    use_cudnn_on_gpu: bool | None = True,
    data_format: str | None = "NHWC",
    dilations: Any = (1, 1, 1, 1),
    name: str | None = None,
    filters: TensorLike | None = None,
) -> Tensor:
    """Slides filters of [rows, columns, channels, filters] over images. `padding` may be a pair for each axis."""
    images = ImageFormat(2, data_format)
    weights = pick_alias("filters", filters, "filter", filter)
    attrs = _attrs(images, strides, padding, dilations)
    return _convolve(images, input, weights, name, use_cudnn_on_gpu=use_cudnn_on_gpu, **attrs)


@export("nn.conv3d")
def conv3d(
    input: TensorLike,
    filter: TensorLike | None = None,
    strides: Any = None,
    padding: str | None = None,
    data_format: str | None = "NDHWC",
    dilations: Any = (1, 1, 1, 1, 1),
    name: str | None = None,
    filters: TensorLike | None = None,
) -> Tensor:
    """Slides filters of [depth, rows, columns, channels, filters] through volumes."""
    images = ImageFormat(3, data_format)
    weights = pick_alias("filters", filters, "filter", filter)
    return _convolve(images, input, weights, name, **_attrs(images, strides, padding, dilations))


@export("nn.convolution")
def convolution(
    input: TensorLike,
    filter: TensorLike,
    padding: str,
    strides: Any = None,
    dilation_rate: Any = None,
    name: str | None = None,
    data_format: str | None = None,
    filters: TensorLike | None = None,
    dilations: Any = None,
) -> Tensor:
    """Convolves in as many dimensions as the input has between its batch and its channels."""
    weights = pick_alias("filters", filters, "filter", filter)
    rates = pick_alias("dilations", dilations, "dilation_rate", dilation_rate)
    with name_scope(name, "convolution", [input, weights]) as scope:
        x = convert_to_tensor(input, name="input")
        weights = convert_to_tensor(weights, name="filter", preferred_dtype=x.dtype.base_dtype)
        images = ImageFormat(spatial_rank_of(x, weights), data_format)
        attrs = _attrs(images, strides, padding, rates)
        refuse_strided_dilation(attrs["strides"], attrs["dilations"])
        return _convolve(images, x, weights, scope, **attrs)


@export("nn.atrous_conv2d")
def atrous_conv2d(value: TensorLike, filters: TensorLike, rate: Any, padding: str, name: str | None = None) -> Tensor:
    """Convolves with filters whose taps are `rate` pixels apart."""
    return convolution(value, filters, padding, dilation_rate=rate, name=name)


@export("nn.conv1d_transpose", "contrib.nn.conv1d_transpose")
def conv1d_transpose(
    input: TensorLike,
    filters: TensorLike,
    output_shape: TensorLike,
    strides: Any,
    padding: str = "SAME",
    data_format: str | None = "NWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """The transpose of tf.nn.conv1d, with filters of [width, output channels, input channels]."""
    images = ImageFormat(1, data_format)
    return _transpose(images, input, filters, output_shape, name, **_attrs(images, strides, padding, dilations))


@export("nn.conv2d_transpose", "nn.deconv2d")
def conv2d_transpose(
    value: TensorLike | None = None,
    filter: TensorLike | None = None,
    output_shape: TensorLike | None = None,
    strides: Any = None,
    padding: Any = "SAME",
    data_format: str | None = "NHWC",
    name: str | None = None,
    input: TensorLike | None = None,
    filters: TensorLike | None = None,
    dilations: Any = None,
) -> Tensor:
    """The transpose of tf.nn.conv2d, with filters of [rows, columns, output channels, input channels]."""
    images = ImageFormat(2, data_format)
    x = pick_alias("input", input, "value", value)
    weights = pick_alias("filters", filters, "filter", filter)
    return _transpose(images, x, weights, output_shape, name, **_attrs(images, strides, padding, dilations))


@export("nn.conv3d_transpose")
def conv3d_transpose(
    value: TensorLike,
    filter: TensorLike | None = None,
    output_shape: TensorLike | None = None,
    strides: Any = None,
    padding: str = "SAME",
    data_format: str | None = "NDHWC",
    name: str | None = None,
    input: TensorLike | None = None,
    filters: TensorLike | None = None,
    dilations: Any = None,
) -> Tensor:
    """The transpose of tf.nn.conv3d, with filters of [depth, rows, columns, output channels, input channels]."""
    images = ImageFormat(3, data_format)
    x = pick_alias("input", input, "value", value)
    weights = pick_alias("filters", filters, "filter", filter)
    return _transpose(images, x, weights, output_shape, name, **_attrs(images, strides, padding, dilations))


@export("nn.conv_transpose")
def conv_transpose(
    input: TensorLike,
    filters: TensorLike,
    output_shape: TensorLike,
    strides: Any,
    padding: str = "SAME",
    data_format: str | None = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """The transpose of tf.nn.convolution."""
    with name_scope(name, "conv_transpose", [input, filters, output_shape]) as scope:
        x = convert_to_tensor(input, name="input")
        weights = convert_to_tensor(filters, name="filters", preferred_dtype=x.dtype.base_dtype)
        images = ImageFormat(spatial_rank_of(x, weights), data_format)
        return _transpose(images, x, weights, output_shape, scope, **_attrs(images, strides, padding, dilations))


@export("nn.atrous_conv2d_transpose")
def atrous_conv2d_transpose(
    value: TensorLike, filters: TensorLike, output_shape: TensorLike, rate: int, padding: str, name: str | None = None
) -> Tensor:
    """The transpose of tf.nn.atrous_conv2d."""
    with name_scope(name, "atrous_conv2d_transpose", [value, filters, output_shape]) as scope:
        return conv2d_transpose(value, filters, output_shape, 1, padding, name=scope, dilations=rate)


@export("nn.conv2d_backprop_input")
def conv2d_backprop_input(
    input_sizes: TensorLike,
    filter: TensorLike | None = None,
    out_backprop: TensorLike | None = None,
    strides: Any = None,
    padding: Any = None,
    use_cudnn_on_gpu: bool | None = True,
    data_format: str | None = "NHWC",
    dilations: Any = (1, 1, 1, 1),
    name: str | None = None,
    filters: TensorLike | None = None,
) -> Tensor:
    """Returns the gradient of tf.nn.conv2d with respect to its input."""
    weights = pick_alias("filters", filters, "filter", filter)
    attrs = _attrs(ImageFormat(2, data_format), strides, padding, dilations)
    return apply_tensor_op(
        "Conv2DBackpropInput", input_sizes, weights, out_backprop, use_cudnn_on_gpu=use_cudnn_on_gpu, name=name, **attrs
    )


@export("nn.conv2d_backprop_filter")
def conv2d_backprop_filter(
    input: TensorLike,
    filter_sizes: TensorLike,
    out_backprop: TensorLike,
    strides: Any,
    padding: Any,
    use_cudnn_on_gpu: bool | None = True,
    data_format: str | None = "NHWC",
    dilations: Any = (1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """Returns the gradient of tf.nn.conv2d with respect to its filter."""
    attrs = _attrs(ImageFormat(2, data_format), strides, padding, dilations)
    return apply_tensor_op(
        "Conv2DBackpropFilter", input, filter_sizes, out_backprop, use_cudnn_on_gpu=use_cudnn_on_gpu, name=name, **attrs
    )


@export("nn.conv3d_backprop_filter", "nn.conv3d_backprop_filter_v2")
def conv3d_backprop_filter(
    input: TensorLike,
    filter_sizes: TensorLike,
    out_backprop: TensorLike,
    strides: Any,
    padding: str,
    data_format: str | None = "NDHWC",
    dilations: Any = (1, 1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """Returns the gradient of tf.nn.conv3d with respect to its filter."""
    attrs = _attrs(ImageFormat(3, data_format), strides, padding, dilations)
    return apply_tensor_op("Conv3DBackpropFilterV2", input, filter_sizes, out_backprop, name=name, **attrs)
