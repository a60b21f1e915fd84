"""Dropout."""

from __future__ import annotations

import numbers
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.arguments import pick_alias
from graphmill.v1._framework.conversion import (
    convert_to_tensor,
)
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_shape import TensorShape
from graphmill.v1._framework.typing import TensorLike


def _shape_of_noise(x: Tensor, noise_shape: Any) -> Any:
    if noise_shape is None:
        return tf.shape(x)
    extents = noise_shape.as_list() if isinstance(noise_shape, TensorShape) else noise_shape
    if not isinstance(extents, (list, tuple)):
        return extents
    return [
        tf.shape(x)[axis] if getattr(extent, "value", extent) is None else extent
        for axis, extent in enumerate(extents, start=-len(extents))
    ]


@export("nn.dropout")
def dropout(
    x: TensorLike,
    keep_prob: TensorLike | None = None,
    noise_shape: Any = None,
    seed: int | None = None,
    name: str | None = None,
    rate: TensorLike | None = None,
) -> Tensor:
    """Zeroes each element with probability `rate`, or `1 - keep_prob`, and scales the rest to keep the expected sum.

    The choices have the shape `noise_shape`, which broadcasts against `x`; None in it stands for the extent of `x`.
    """
    kept: Any = keep_prob
    dropped: Any = pick_alias("rate", rate, "keep_prob", None if kept is None else 1.0 - kept)
    if dropped is None:
        raise ValueError("dropout needs either rate or keep_prob.")
    with name_scope(name, "dropout", [x]):
        values = convert_to_tensor(x, name="x")
        dtype = values.dtype.base_dtype
        if not dtype.is_floating:
            raise ValueError(f"dropout scales x, which must therefore be floating point, but it is {dtype.name}.")
        if isinstance(dropped, numbers.Real):
            if not 0 <= float(dropped) < 1:
                given = f"rate is {rate}" if kept is None else f"keep_prob is {kept}"
                raise ValueError(f"rate must be in [0, 1) and keep_prob in (0, 1], but {given}.")
            if dropped == 0:
                return values
        threshold = convert_to_tensor(dropped, dtype=dtype, name="rate")
        if not threshold.shape.is_compatible_with([]):
            raise ValueError(f"rate and keep_prob must be scalars, but the one given has shape {threshold.shape}.")
        noise = tf.random_uniform(_shape_of_noise(values, noise_shape), seed=seed, dtype=dtype)
        result: Tensor = values * (1 / (1 - threshold)) * tf.cast(noise >= threshold, dtype)
        result.set_shape(values.shape)
        return result
