"""Variables that accompany another variable or tensor, such as an optimizer's accumulators."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.conversion import (
    constant,
    convert_to_tensor,
)
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_shape import as_shape
from graphmill.v1._framework.typing import DTypeLike, ShapeLike, TensorLike


def is_resource(variable: object) -> bool:
    """Whether this is a resource variable, rather than a reference variable or a tensor."""
    return hasattr(variable, "handle")


def writable(variable: Any) -> Tensor:
    """Returns the tensor by which an op writes to a variable: its handle or its reference."""
    target: Tensor = variable.handle if is_resource(variable) else variable._ref()
    return target


def _claim_name(primary: Any, name: str) -> str:
    """Returns "primary/name", numbered if the current variable scope has given that out already."""
    outer = tf.get_variable_scope().name
    with tf.variable_scope(None, f"{primary.op.name}/{name}", auxiliary_name_scope=False) as scope:
        full_name: str = scope.name
    return full_name.removeprefix(f"{outer}/") if outer else full_name


@contextlib.contextmanager
def without_partitioner() -> Iterator[None]:
    """Makes the variables of a block whole, even if the current variable scope would cut them up."""
    scope = tf.get_variable_scope()
    partitioner, scope.partitioner = scope.partitioner, None
    try:
        yield
    finally:
        scope.partitioner = partitioner


def create_slot_with_initializer(primary: Any, initializer: Any, shape: ShapeLike, dtype: DTypeLike, name: str) -> Any:
    """Returns a new variable that is named after `primary`, is of its kind, and is not trainable.

    `initializer` is an initial value, or a function of the shape and dtype.
    """
    is_function = callable(initializer)
    # A slot of a partitioned variable's part is cut no further.
    with without_partitioner():
        slot = tf.get_variable(
            _claim_name(primary, name),
            shape=shape if is_function else None,
            dtype=dtype,
            initializer=initializer,
            trainable=False,
            validate_shape=as_shape(shape).is_fully_defined(),
            use_resource=is_resource(primary) if isinstance(primary, tf.Variable) else None,
        )
    info = getattr(primary, "_save_slice_info", None)
    if info is not None and slot.shape == primary.shape:
        # Cut by length, as in the keys that TensorFlow writes, though inside a variable scope that gives odd ones.
        full_name = f"{info.full_name}/{slot.op.name[len(primary.op.name) + 1 :]}"
        slot._set_save_slice_info(
            tf.Variable.SaveSliceInfo(full_name, info.full_shape, info.var_offset, info.var_shape)
        )
    return slot


def create_slot(primary: Any, val: TensorLike, name: str) -> Any:
    """Returns a slot that starts at `val`."""
    value = convert_to_tensor(val)
    return create_slot_with_initializer(primary, value, value.shape, value.dtype.base_dtype, name)


def create_filled_slot(primary: Any, fill: float, name: str) -> Any:
    """Returns a slot with the shape and dtype of `primary`, whose elements all start at `fill`."""
    dtype = primary.dtype.base_dtype

    def filled(shape: Any, dtype: DTypeLike, partition_info: object = None) -> Any:
        return tf.fill(shape, constant(fill, dtype=dtype))

    if primary.shape.is_fully_defined():
        return create_slot_with_initializer(primary, filled, primary.shape, dtype, name)
    example = primary.initialized_value() if isinstance(primary, tf.Variable) else primary
    return create_slot(primary, filled(tf.shape(example), dtype), name)
