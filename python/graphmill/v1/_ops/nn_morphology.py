"""Greyscale dilation and erosion."""

from __future__ import annotations

from collections.abc import Sequence

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.arguments import pick_alias
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike


@export("nn.dilation2d")
def dilation2d(
    input: TensorLike,
    filter: TensorLike = None,
    strides: Sequence[int] | None = None,
    rates: Sequence[int] | None = None,
    padding: str | None = None,
    name: str | None = None,
    filters: TensorLike = None,
    dilations: Sequence[int] | None = None,
) -> Tensor:
    """Returns the largest sum of pixel and filter entry in each window. The filter is [rows, columns, channels]."""
    filter = pick_alias("filters", filters, "filter", filter)
    rates = pick_alias("dilations", dilations, "rates", rates)
    return apply_tensor_op("Dilation2D", input, filter, strides=strides, rates=rates, padding=padding, name=name)


@export("nn.erosion2d")
def erosion2d(
    value: TensorLike,
    kernel: TensorLike,
    strides: Sequence[int],
    rates: Sequence[int],
    padding: str,
    name: str | None = None,
) -> Tensor:
    """Returns the smallest difference of pixel and mirrored kernel entry in each window."""
    with name_scope(name, "erosion2d", [value, kernel]) as scope:
        dilated = dilation2d(tf.negative(value), tf.reverse(kernel, [0, 1]), strides, rates, padding)
        result: Tensor = tf.negative(dilated, name=scope)
        return result
