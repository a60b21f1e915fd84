"""Functions that change a variable. Each takes a variable or a reference, and returns it as it is after the change."""

from __future__ import annotations

import contextlib
import re
from typing import Any, Union

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.discarded import UPDATE, needs_its_result
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._variables.resource_variable import ResourceVariable
from graphmill.v1._variables.variable import Variable

Assignable = Union[Variable, Tensor]


def _update(op_type: str, ref: Assignable, *inputs: TensorLike, name: str | None, **attrs: Any) -> Any:
    if isinstance(ref, Variable):
        return ref._update(op_type, *inputs, name=name, **attrs)
    if isinstance(ref, Tensor) and ref.dtype != ref.dtype.base_dtype:
        return apply_op(op_type, ref, *inputs, name=name, **attrs)
    # The class that TensorFlow raises here, since it falls back on a method of `ref`.
    from graphmill.v1._mistakes.assignments import not_a_variable

    method = re.sub(r"\B(?=[A-Z])", "_", op_type).lower()
    raise AttributeError(not_a_variable(ref, f"'{type(ref).__name__}' object has no attribute '{method}'.", method))


@export("assign")
@needs_its_result(UPDATE)
def assign(
    ref: Assignable,
    value: TensorLike,
    validate_shape: bool | None = None,
    use_locking: bool | None = None,
    name: str | None = None,
) -> Any:
    """Sets `ref` to `value`. With `validate_shape=False` a reference variable takes on the value's shape."""
    # The slices of a variable and resource variables come with an assignment of their own.
    if not getattr(getattr(ref, "dtype", None), "_is_ref_dtype", False) and hasattr(ref, "assign"):
        return ref.assign(value, name=name)
    return _update("Assign", ref, value, name=name, validate_shape=validate_shape, use_locking=use_locking)


@export("assign_add")
@needs_its_result(UPDATE)
def assign_add(ref: Assignable, value: TensorLike, use_locking: bool | None = None, name: str | None = None) -> Any:
    """Adds `value`, which has the same shape, to `ref`."""
    return _update("AssignAdd", ref, value, name=name, use_locking=use_locking)


@export("assign_sub")
@needs_its_result(UPDATE)
def assign_sub(ref: Assignable, value: TensorLike, use_locking: bool | None = None, name: str | None = None) -> Any:
    """Subtracts `value`, which has the same shape, from `ref`."""
    return _update("AssignSub", ref, value, name=name, use_locking=use_locking)


@export("count_up_to")
def count_up_to(ref: Assignable, limit: int, name: str | None = None) -> Tensor:
    """Returns an integer scalar's value and then adds 1 to it. A run that would pass `limit` raises OutOfRangeError."""
    if isinstance(ref, ResourceVariable):
        return apply_tensor_op("ResourceCountUpTo", ref.handle, name=name, limit=limit, T=ref.dtype)
    return apply_tensor_op("CountUpTo", ref, name=name, limit=limit)


@export("scatter_update")
@needs_its_result(UPDATE)
def scatter_update(
    ref: Assignable, indices: TensorLike, updates: TensorLike, use_locking: bool = True, name: str | None = None
) -> Any:
    """Replaces the rows of `ref` at `indices`. For a repeated index the last update stays."""
    return _update("ScatterUpdate", ref, indices, updates, name=name, use_locking=use_locking)


@export("scatter_add")
@needs_its_result(UPDATE)
def scatter_add(
    ref: Assignable, indices: TensorLike, updates: TensorLike, use_locking: bool = False, name: str | None = None
) -> Any:
    """Adds `updates` to the rows of `ref` at `indices`. Repeated indices add up."""
    return _update("ScatterAdd", ref, indices, updates, name=name, use_locking=use_locking)


@export("scatter_sub")
@needs_its_result(UPDATE)
def scatter_sub(
    ref: Assignable, indices: TensorLike, updates: TensorLike, use_locking: bool = False, name: str | None = None
) -> Any:
    """Subtracts `updates` from the rows of `ref` at `indices`. Repeated indices add up."""
    return _update("ScatterSub", ref, indices, updates, name=name, use_locking=use_locking)


@export("scatter_mul")
@needs_its_result(UPDATE)
def scatter_mul(
    ref: Assignable, indices: TensorLike, updates: TensorLike, use_locking: bool = False, name: str | None = None
) -> Any:
    """Multiplies the rows of `ref` at `indices` by `updates`."""
    return _update("ScatterMul", ref, indices, updates, name=name, use_locking=use_locking)


@export("scatter_div")
@needs_its_result(UPDATE)
def scatter_div(
    ref: Assignable, indices: TensorLike, updates: TensorLike, use_locking: bool = False, name: str | None = None
) -> Any:
    """Divides the rows of `ref` at `indices` by `updates`."""
    return _update("ScatterDiv", ref, indices, updates, name=name, use_locking=use_locking)


@export("scatter_min")
@needs_its_result(UPDATE)
def scatter_min(
    ref: Assignable, indices: TensorLike, updates: TensorLike, use_locking: bool = False, name: str | None = None
) -> Any:
    """Lowers the rows of `ref` at `indices` to at most `updates`."""
    return _update("ScatterMin", ref, indices, updates, name=name, use_locking=use_locking)


@export("scatter_max")
@needs_its_result(UPDATE)
def scatter_max(
    ref: Assignable, indices: TensorLike, updates: TensorLike, use_locking: bool = False, name: str | None = None
) -> Any:
    """Raises the rows of `ref` at `indices` to at least `updates`."""
    return _update("ScatterMax", ref, indices, updates, name=name, use_locking=use_locking)


@export("scatter_nd_update")
@needs_its_result(UPDATE)
def scatter_nd_update(
    ref: Assignable, indices: TensorLike, updates: TensorLike, use_locking: bool = True, name: str | None = None
) -> Any:
    """Replaces the parts of `ref` at the coordinates along the last axis of `indices`."""
    return _update("ScatterNdUpdate", ref, indices, updates, name=name, use_locking=use_locking)


@export("scatter_nd_add")
@needs_its_result(UPDATE)
def scatter_nd_add(
    ref: Assignable, indices: TensorLike, updates: TensorLike, use_locking: bool = False, name: str | None = None
) -> Any:
    """Adds `updates` to the parts of `ref` at the coordinates along the last axis of `indices`."""
    return _update("ScatterNdAdd", ref, indices, updates, name=name, use_locking=use_locking)


@export("scatter_nd_sub")
@needs_its_result(UPDATE)
def scatter_nd_sub(
    ref: Assignable, indices: TensorLike, updates: TensorLike, use_locking: bool = False, name: str | None = None
) -> Any:
    """Subtracts `updates` from the parts of `ref` at the coordinates along the last axis of `indices`."""
    return _update("ScatterNdSub", ref, indices, updates, name=name, use_locking=use_locking)


@export("batch_scatter_update")
def batch_scatter_update(
    ref: Assignable, indices: TensorLike, updates: TensorLike, use_locking: bool = True, name: str | None = None
) -> Any:
    """Does a `scatter_update` for each position along the leading axes that `ref` and `indices` share."""
    with name_scope(name, values=[ref]) if name else contextlib.nullcontext():
        positions = convert_to_tensor(indices, name="indices")
        rank = positions.shape.ndims
        if rank is None:
            raise ValueError(f"batch_scatter_update needs indices of known rank, which '{positions.name}' lacks.")
        extents = tf.shape(positions, out_type=positions.dtype)
        coordinates = []
        for axis in range(rank - 1):
            steps = tf.reshape(tf.range(extents[axis]), [-1] + [1] * (rank - 1 - axis))
            coordinates.append(steps + tf.zeros_like(positions))
        return scatter_nd_update(ref, tf.stack([*coordinates, positions], axis=-1), updates, use_locking)
