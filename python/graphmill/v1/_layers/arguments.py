"""Checks the arguments that describe windows and layouts, and derives shapes from them."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any, Union

from graphmill import v1 as tf
from graphmill.v1._framework.tensor_shape import TensorShape, as_shape

Sizes = Union[int, Sequence[int]]


def as_sizes(value: Any, count: int, argument: str) -> tuple[int, ...]:
    """Returns `count` integers, from as many or from one that stands for all."""
    try:
        sizes = tuple(map(operator.index, value if hasattr(value, "__len__") else [value] * count))
    except TypeError:
        sizes = ()
    if len(sizes) != count:
        raise ValueError(f"{argument} must be an integer or a sequence of {count} integers, not {value!r}.")
    return sizes


def _one_of(value: Any, choices: tuple[str, ...], argument: str) -> str:
    if not isinstance(value, str) or value.lower() not in choices:
        raise ValueError(f"{argument} must be one of {choices}, not {value!r}.")
    return value.lower()


def as_padding(padding: str, allow_causal: bool = False) -> str:
    """Returns the padding's name in lower case."""
    return _one_of(padding, ("valid", "same", "causal") if allow_causal else ("valid", "same"), "padding")


def as_data_format(data_format: str | None) -> str:
    """Returns "channels_first" or "channels_last"."""
    return _one_of(data_format or "channels_last", ("channels_first", "channels_last"), "data_format")


def known_size(shape: Any, axis: int, owner: str) -> int:
    """Returns the size of an axis that decides the shape of `owner`'s variables."""
    size = as_shape(shape)[axis].value
    if size is None:
        raise ValueError(
            f"{owner} needs to know the size of its input's axis {axis} to make its variables, but the input has "
            f"shape {as_shape(shape)}. Give it with set_shape or tf.reshape."
        )
    return size


def sizes_of(tensor: Any) -> list[Any]:
    """Returns the size of each axis: a number where it is known, and a tensor elsewhere."""
    return [tf.shape(tensor)[axis] if size is None else size for axis, size in enumerate(tensor.shape.as_list())]


class Layout:
    """Where the channels lie among the axes of a batch with `rank` spatial axes."""

    def __init__(self, data_format: str, rank: int) -> None:
        self.channels_first = data_format == "channels_first"
        self.channel_axis = 1 if self.channels_first else rank + 1
        self.spatial_axes = [axis for axis in range(1, rank + 2) if axis != self.channel_axis]
        self.op_format = "".join(self.arrange("N", list("DHW"[-rank:]), "C"))

    def arrange(self, batch: Any, spatial: Sequence[Any], channels: Any) -> list[Any]:
        """Returns one item for each axis."""
        return [batch, channels, *spatial] if self.channels_first else [batch, *spatial, channels]

    def shape_after_windows(
        self, input_shape: Any, spans: Sequence[int], strides: Sequence[int], padding: str, channels: int | None
    ) -> TensorShape:
        """Returns the shape that has one position for each place of a sliding window."""
        sizes = as_shape(input_shape).as_list()
        spatial = []
        for axis, span, stride in zip(self.spatial_axes, spans, strides):
            overhang = span - 1 if padding == "valid" else 0
            spatial.append(None if sizes[axis] is None else (sizes[axis] - overhang + stride - 1) // stride)
        return TensorShape(self.arrange(sizes[0], spatial, channels or sizes[self.channel_axis]))
