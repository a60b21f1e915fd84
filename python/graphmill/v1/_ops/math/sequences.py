"""Evenly spaced numbers."""

from __future__ import annotations

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import convert_to_tensor, is_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import DTypeLike, TensorLike

_NARROW_TO_WIDE = (dtypes.int32, dtypes.int64, dtypes.float32, dtypes.float64)


@export("range")
def range(
    start: TensorLike,
    limit: TensorLike | None = None,
    delta: TensorLike = 1,
    dtype: DTypeLike | None = None,
    name: str | None = "range",
) -> Tensor:
    """Returns start, start + delta, ... up to but not including `limit`. One argument alone is the limit."""
    if limit is None:
        start, limit = 0, start
    with name_scope(name, "Range", [start, limit, delta]) as scope:
        named = {"start": start, "limit": limit, "delta": delta}
        bounds = [
            convert_to_tensor(bound, None if is_tensor(bound) else dtype, label) for label, bound in named.items()
        ]
        if dtype is None:
            given = [bound.dtype.base_dtype for bound in bounds]
            if any(each not in _NARROW_TO_WIDE for each in given):
                names = ", ".join(each.name for each in given)
                raise TypeError(f"range takes int32, int64, float32 and float64, but its arguments are {names}.")
            dtype = max(given, key=_NARROW_TO_WIDE.index)
        return apply_tensor_op("Range", *[tf.cast(bound, dtype) for bound in bounds], name=scope)


@export("linspace", "lin_space")
def linspace(start: TensorLike, stop: TensorLike, num: TensorLike, name: str | None = None) -> Tensor:
    """Returns `num` evenly spaced floats from `start` to `stop`, both included."""
    return apply_tensor_op("LinSpace", start, stop, num, name=name)
