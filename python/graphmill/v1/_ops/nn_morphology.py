"""Greyscale dilation and erosion."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.arguments import pick_alias
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike


def _spatial_pair(name: str, values: Sequence[int] | None) -> Sequence[int]:
    if values is None or len(values) != 4 or values[0] != 1 or values[3] != 1 or min(values) < 1:
        raise ValueError(f"{name} must be [1, rows, columns, 1] with positive numbers, but is {values}.")
    return values[1:3]


def _windows_along(images: Tensor, axis: int, span: int, stride: int, padding: str) -> tuple[list[Any], Any]:
    """Returns the margins of an axis, and the length of the stretch in which its windows start."""
    known = images.shape.as_list()[axis]
    if padding == "VALID" and known is not None and known < span:
        raise ValueError(f"The filter spans {span} pixels on axis {axis}, but the input has only {known}.")
    extent = tf.shape(images)[axis] if known is None else known
    larger: Any = tf.maximum if known is None else max
    if padding == "VALID":
        return [0, 0], larger(extent - span + 1, 0)
    margin = larger((extent - 1) // stride * stride + span - extent, 0)
    return [margin // 2, margin - margin // 2], extent + margin - span + 1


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
    steps = _spatial_pair("strides", strides)
    gaps = _spatial_pair("rates", pick_alias("dilations", dilations, "rates", rates))
    if padding is None or padding not in ("SAME", "VALID"):
        raise ValueError(f"padding must be 'SAME' or 'VALID', but is {padding!r}.")
    filter = pick_alias("filters", filters, "filter", filter)
    with name_scope(name, "Dilation2D", [input, filter]) as scope:
        images = tf.ensure_shape(input, [None] * 4)
        kernel = convert_to_tensor(filter, images.dtype.base_dtype, name="filter")
        *size, depth = kernel.shape.with_rank(3).as_list()
        if not all(size):
            raise ValueError(f"The filter needs a known, positive height and width, but has shape {kernel.shape}.")
        if not images.shape[3].is_compatible_with(depth):
            raise ValueError(f"The input has {images.shape[3]} channels but the filter has {depth}.")
        images = tf.ensure_shape(images, [None, None, None, depth])
        (row_margins, rows), (column_margins, columns) = (
            _windows_along(images, index + 1, (size[index] - 1) * gaps[index] + 1, steps[index], padding)
            for index in range(2)
        )
        margins = [[0, 0], row_margins, column_margins, [0, 0]]

        def sums_at(row: int, column: int) -> Any:
            # Padding comes after the sum, which could otherwise wrap round.
            sums = tf.pad(images + kernel[row, column], margins, constant_values=images.dtype.min)
            top, left = row * gaps[0], column * gaps[1]
            return sums[:, top : top + rows : steps[0], left : left + columns : steps[1]]

        entries = itertools.product(*map(range, size))
        result: Tensor = tf.identity(functools.reduce(tf.maximum, itertools.starmap(sums_at, entries)), name=scope)
        return result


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
