"""Constants, and the values that are known before a graph runs."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.arrays import make_array
from graphmill.v1._framework.attrs import Attr, AttrKind
from graphmill.v1._framework.errors import ResourceExhaustedError
from graphmill.v1._framework.graph import get_default_graph
from graphmill.v1._framework.tensor import Tensor, TensorOperators
from graphmill.v1._framework.typing import Array, DTypeLike, ShapeLike


@export("constant")
def constant(
    value: Any,
    dtype: DTypeLike = None,
    shape: ShapeLike = None,
    name: str | None = "Const",
    verify_shape: bool = False,
) -> Tensor:
    """Returns a tensor with a fixed value. If `shape` has room for more elements, the last one is repeated."""
    if isinstance(value, TensorOperators):
        raise TypeError(f"tf.constant takes numbers and arrays, but got {value!r}. Use tf.identity or tf.fill.")
    wanted = dtypes.optional_base_dtype(dtype)
    array = make_array(value, wanted)
    if shape is not None:
        dims = _full_dims(shape)
        if verify_shape and dims != array.shape:
            raise TypeError(f"The value has shape {array.shape}, but verify_shape asks for {dims}.")
        array = _spread(array, dims)
    graph = get_default_graph()
    enum = (wanted or dtypes.as_dtype(array.dtype))._enum
    attrs: dict[str, Attr] = {"value": (AttrKind.TENSOR, False, (enum, array)), "dtype": (AttrKind.TYPE, False, enum)}
    full_name = graph._state.prefix_for(graph._core, name or "Const")[:-1]
    return graph._add_operation("Const", full_name, (), attrs)._outputs[0]


def _full_dims(shape: ShapeLike) -> tuple[int, ...]:
    try:
        dims = tuple(int(size) if isinstance(size, float) else operator.index(size) for size in shape)
    except TypeError:
        raise TypeError(f"A constant's shape must be a list of known sizes, but got {shape!r}.") from None
    if any(size < 0 for size in dims):
        raise ValueError(f"A constant's shape cannot have a negative size, but got {shape!r}.")
    return dims


def _spread(array: Array, dims: tuple[int, ...]) -> Array:
    count = math.prod(dims)
    if count == 0:
        return np.empty(dims, array.dtype)
    if array.size == count:
        return array.reshape(dims)
    if array.size > count:
        raise ValueError(f"Too many elements: the shape {dims} holds {count}, but the value has {array.size}.")
    try:
        spread = np.empty(count, array.dtype)
    except (MemoryError, ValueError):
        raise ResourceExhaustedError(None, None, f"out of memory: cannot allocate a constant of {dims}.") from None
    spread[: array.size] = array.ravel()
    spread[array.size :] = array.flat[-1] if array.size else (b"" if array.dtype == object else 0)
    return spread.reshape(dims)


@export("get_static_value")
def constant_value(tensor: Any, partial: bool = False) -> Any:
    """Returns a tensor's value if it is known before the graph runs, or else None.

    With `partial`, a vector of sizes has None for each unknown one. A tensor that gives a value can no longer be fed,
    since the caller will rely on it.
    """
    if not isinstance(tensor, Tensor):
        return None if isinstance(tensor, TensorOperators) else tensor
    core = tensor._graph._core
    value = core.constant(tensor._key)
    if value is None and (ints := core.partial_ints(tensor._key)) is not None:
        dims = () if tensor._rank() == 0 else (len(ints),)
        if None not in ints:
            value = np.array(ints, tensor.dtype.as_numpy_dtype).reshape(dims)
        elif partial and dims:
            return np.array(ints, object)
    if value is not None:
        tensor._graph.prevent_feeding(tensor)
    return value
