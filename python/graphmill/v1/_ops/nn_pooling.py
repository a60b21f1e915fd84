"""The maximum or the mean of each window."""

from __future__ import annotations

from typing import Any

from graphmill.v1._exports import export
from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.arguments import pick_alias
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import DTypeLike, TensorLike
from graphmill.v1._ops.nn_windows import ImageFormat, refuse_strided_dilation, spatial_rank_of, with_space_to_batch


def _pool(stem: str, images: ImageFormat, x: Any, ksize: Any, strides: Any, padding: str, name: str) -> Tensor:
    """`stem` is MaxPool or AvgPool."""
    with name_scope(name, values=[x]) as scope:
        rows = apply_tensor_op(
            f"{stem}3D" if images.spatial_rank == 3 else stem,
            images.as_rows(x),
            ksize=images.per_axis(ksize, "ksize"),
            strides=images.per_axis(strides, "strides"),
            padding=padding,
            data_format=images.op_format,
            name=scope,
        )
        return images.from_rows(rows)


@export("nn.max_pool")
def max_pool(
    value: TensorLike,
    ksize: Any,
    strides: Any,
    padding: str,
    data_format: str | None = "NHWC",
    name: str | None = None,
    input: TensorLike | None = None,
) -> Tensor:
    """Returns the largest element of each window of a batch of images. Padding is never the largest."""
    x = pick_alias("input", input, "value", value)
    return _pool("MaxPool", ImageFormat(2, data_format), x, ksize, strides, padding, name or "MaxPool")


@export("nn.avg_pool", "nn.avg_pool2d")
def avg_pool(
    value: TensorLike,
    ksize: Any,
    strides: Any,
    padding: str,
    data_format: str | None = "NHWC",
    name: str | None = None,
    input: TensorLike | None = None,
) -> Tensor:
    """Returns the mean of each window of a batch of images. Padding does not count."""
    x = pick_alias("input", input, "value", value)
    return _pool("AvgPool", ImageFormat(2, data_format), x, ksize, strides, padding, name or "AvgPool")


@export("nn.max_pool1d")
def max_pool1d(
    input: TensorLike, ksize: Any, strides: Any, padding: str, data_format: str | None = "NWC", name: str | None = None
) -> Tensor:
    """Returns the largest element of each window of a batch of sequences."""
    return _pool("MaxPool", ImageFormat(1, data_format), input, ksize, strides, padding, name or "MaxPool1d")


@export("nn.max_pool2d")
def max_pool2d(
    input: TensorLike, ksize: Any, strides: Any, padding: str, data_format: str | None = "NHWC", name: str | None = None
) -> Tensor:
    """Returns the largest element of each window of a batch of images."""
    return _pool("MaxPool", ImageFormat(2, data_format), input, ksize, strides, padding, name or "MaxPool2d")


@export("nn.max_pool3d")
def max_pool3d(
    input: TensorLike,
    ksize: Any,
    strides: Any,
    padding: str,
    data_format: str | None = "NDHWC",
    name: str | None = None,
) -> Tensor:
    """Returns the largest element of each window of a batch of volumes."""
    return _pool("MaxPool", ImageFormat(3, data_format), input, ksize, strides, padding, name or "MaxPool3D")


@export("nn.avg_pool1d")
def avg_pool1d(
    input: TensorLike, ksize: Any, strides: Any, padding: str, data_format: str | None = "NWC", name: str | None = None
) -> Tensor:
    """Returns the mean of each window of a batch of sequences."""
    return _pool("AvgPool", ImageFormat(1, data_format), input, ksize, strides, padding, name or "AvgPool1D")


@export("nn.avg_pool3d")
def avg_pool3d(
    input: TensorLike,
    ksize: Any,
    strides: Any,
    padding: str,
    data_format: str | None = "NDHWC",
    name: str | None = None,
) -> Tensor:
    """Returns the mean of each window of a batch of volumes."""
    return _pool("AvgPool", ImageFormat(3, data_format), input, ksize, strides, padding, name or "AvgPool3D")


@export("nn.max_pool_v2")
def max_pool_v2(
    input: TensorLike, ksize: Any, strides: Any, padding: str, data_format: str | None = None, name: str | None = None
) -> Tensor:
    """Like tf.nn.max_pool, in as many dimensions as the input has between its batch and its channels."""
    x = convert_to_tensor(input, name="input")
    return _pool("MaxPool", _format_of(x, data_format), x, ksize, strides, padding, name or "MaxPool")


@export("nn.avg_pool_v2")
def avg_pool_v2(
    input: TensorLike, ksize: Any, strides: Any, padding: str, data_format: str | None = None, name: str | None = None
) -> Tensor:
    """Like tf.nn.avg_pool, in as many dimensions as the input has between its batch and its channels."""
    x = convert_to_tensor(input, name="input")
    return _pool("AvgPool", _format_of(x, data_format), x, ksize, strides, padding, name or "AvgPool")


def _format_of(x: Tensor, data_format: str | None) -> ImageFormat:
    is_spelt = x.shape.ndims is None and data_format is not None
    return ImageFormat(len(data_format or "") - 2 if is_spelt else spatial_rank_of(x), data_format)


@export("nn.max_pool_with_argmax")
def max_pool_with_argmax(
    input: TensorLike,
    ksize: Any,
    strides: Any,
    padding: str,
    data_format: str = "NHWC",
    Targmax: DTypeLike | None = None,
    name: str | None = None,
    output_dtype: DTypeLike | None = None,
    include_batch_in_index: bool = False,
) -> Any:
    """Returns the maxima, and their positions among the elements of their image or of the whole batch."""
    if data_format != "NHWC":
        raise ValueError(f"max_pool_with_argmax takes only the data_format 'NHWC', not {data_format!r}.")
    images = ImageFormat(2, data_format)
    return apply_op(
        "MaxPoolWithArgmax",
        input,
        ksize=images.per_axis(ksize, "ksize"),
        strides=images.per_axis(strides, "strides"),
        padding=padding,
        Targmax=pick_alias("output_dtype", output_dtype, "Targmax", Targmax),
        include_batch_in_index=include_batch_in_index,
        name=name,
    )


@export("nn.pool")
def pool(
    input: TensorLike,
    window_shape: Any,
    pooling_type: str,
    padding: str,
    dilation_rate: Any = None,
    strides: Any = None,
    name: str | None = None,
    data_format: str | None = None,
    dilations: Any = None,
) -> Tensor:
    """Pools by "MAX" or "AVG" over windows of 1 to 3 dimensions, which may be dilated."""
    if pooling_type not in ("MAX", "AVG"):
        raise ValueError(f"pooling_type must be 'MAX' or 'AVG', but is {pooling_type!r}.")
    images = ImageFormat(len(window_shape), data_format)
    rates = pick_alias("dilations", dilations, "dilation_rate", dilation_rate)
    dilated = images.per_axis(rates, "dilation_rate")
    refuse_strided_dilation(images.per_axis(strides, "strides"), dilated)
    if padding == "SAME" and max(dilated) > 1:
        raise ValueError(f"Dilated pooling needs the padding 'VALID', but dilation_rate is {rates} with 'SAME'.")
    with name_scope(name, f"{pooling_type.lower()}_pool", [input]) as scope:

        def undilated(x: TensorLike, _spatial_rank: int, own_padding: str) -> Tensor:
            return _pool(f"{pooling_type.title()}Pool", images, x, window_shape, strides, own_padding, scope)

        if max(dilated) == 1:
            return undilated(input, images.spatial_rank, padding)
        return with_space_to_batch(input, rates, padding, undilated, data_format=data_format)
