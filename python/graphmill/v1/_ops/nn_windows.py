"""How convolution and pooling spell their windows, and how both run on one or on dilated axes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.conversion import constant_value, convert_to_tensor
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike

_SPATIAL_LETTERS = {1: "W", 2: "HW", 3: "DHW"}


class ImageFormat:
    """The axes of images with 1 to 3 spatial dimensions. The ops see one dimension as a single row of two."""

    def __init__(self, spatial_rank: int | None, data_format: str | None) -> None:
        if spatial_rank is None or spatial_rank not in _SPATIAL_LETTERS:
            found = "is unknown" if spatial_rank is None else f"is {spatial_rank + 2}"
            raise ValueError(f"The input must have rank 3, 4 or 5, but its rank {found}.")
        spelling = data_format.decode() if isinstance(data_format, bytes) else data_format
        known = [f"N{letters}C" for letters in _SPATIAL_LETTERS.values()]
        known += [f"NC{letters}" for letters in _SPATIAL_LETTERS.values()]
        if spelling is not None and spelling not in known:
            raise ValueError(f"data_format must be one of {known}, but is {data_format!r}.")
        self.spatial_rank = spatial_rank
        self.channels_first = spelling is not None and spelling.startswith("NC")
        self.first_spatial_axis = 2 if self.channels_first else 1
        letters = _SPATIAL_LETTERS[max(spatial_rank, 2)]
        self.op_format = f"NC{letters}" if self.channels_first else f"N{letters}C"

    def per_axis(self, value: Any, name: str) -> list[Any]:
        """Returns an op's attribute, given one number, one for each spatial axis, or one for every axis."""
        items = [1] if value is None else list(value) if np.ndim(value) else [value]
        if len(items) == 1:
            items *= self.spatial_rank
        if len(items) == self.spatial_rank:
            items = [1, 1, *items] if self.channels_first else [1, *items, 1]
        if len(items) != self.spatial_rank + 2:
            raise ValueError(
                f"{name} must have 1, {self.spatial_rank} or {self.spatial_rank + 2} numbers, but is {value}."
            )
        if self.spatial_rank == 1:
            items.insert(self.first_spatial_axis, 1)
        return items

    def as_rows(self, x: TensorLike) -> Any:
        """Gives one-dimensional images their single row."""
        return tf.expand_dims(x, self.first_spatial_axis) if self.spatial_rank == 1 else x

    def from_rows(self, x: Tensor) -> Tensor:
        """Undoes `as_rows`."""
        result: Tensor = tf.squeeze(x, [self.first_spatial_axis]) if self.spatial_rank == 1 else x
        return result


def spatial_rank_of(*tensors: Tensor) -> int | None:
    """Returns the number of spatial axes of the first tensor whose rank is known."""
    return next((tensor.shape.ndims - 2 for tensor in tensors if tensor.shape.ndims is not None), None)


def refuse_strided_dilation(strides: Any, dilations: Any) -> None:
    """Raises ValueError if some stride and some dilation are both above 1."""
    if max(strides) > 1 and max(dilations) > 1:
        raise ValueError(f"Strides above 1 cannot be combined with dilation, but they are {strides} and {dilations}.")


def _extent(x: Tensor, axis: int) -> Any:
    known = None if x.shape.ndims is None else x.shape.as_list()[axis]
    return tf.shape(x)[axis] if known is None else known


@export("nn.with_space_to_batch")
def with_space_to_batch(
    input: TensorLike,
    dilation_rate: Any,
    padding: str,
    op: Callable[[Tensor, int, str], Tensor],
    filter_shape: Any = None,
    spatial_dims: Sequence[int] | None = None,
    data_format: str | None = None,
) -> Tensor:
    """Dilates `op(input, num_spatial_dims, padding)`, by running it on each subgrid of the input as a batch entry."""
    x = convert_to_tensor(input, name="input")
    known_rates = constant_value(convert_to_tensor(dilation_rate, name="dilation_rate"))
    if known_rates is None or known_rates.ndim != 1 or min(known_rates) < 1:
        raise ValueError(f"dilation_rate must be a constant vector of positive numbers, but is {dilation_rate}.")
    rates = known_rates.tolist()
    if max(rates) == 1:
        return op(x, len(rates), padding)
    if padding not in ("SAME", "VALID"):
        raise ValueError(f"padding must be 'SAME' or 'VALID', but is {padding!r}.")
    if padding == "SAME" and filter_shape is None:
        raise ValueError("filter_shape must be given when padding is 'SAME'.")
    first = 2 if data_format is not None and data_format.startswith("NC") else 1
    axes = list(range(first, first + len(rates)) if spatial_dims is None else spatial_dims)
    if len(axes) != len(rates) or axes != sorted(set(axes)) or axes[0] < 1:
        raise ValueError(f"spatial_dims must be {len(rates)} increasing axes after the batch, but is {spatial_dims}.")

    blocks = [1] * axes[-1]
    paddings: list[list[Any]] = [[0, 0] for _ in blocks]
    crops: list[list[Any]] = [[0, 0] for _ in blocks]
    for index, (axis, rate) in enumerate(zip(axes, rates)):
        margin = (filter_shape[index] - 1) * rate if padding == "SAME" else 0
        filler = -(_extent(x, axis) + margin) % rate
        blocks[axis - 1] = rate
        paddings[axis - 1] = [margin // 2, margin - margin // 2 + filler]
        crops[axis - 1] = [0, filler]
    result: Tensor = tf.batch_to_space_nd(
        op(tf.space_to_batch_nd(x, blocks, paddings), len(rates), "VALID"), blocks, crops
    )
    return result
