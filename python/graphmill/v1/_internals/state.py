"""Slots, and the resources other than variables that a program registers to have them initialized."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from graphmill import v1 as tf
from graphmill.v1._train import slots


def _beside(primary: Any, is_wanted: bool) -> AbstractContextManager[Any]:
    block: AbstractContextManager[Any] = tf.colocate_with(primary) if is_wanted else contextlib.nullcontext()
    return block


def create_slot(primary: Any, val: Any, name: str, colocate_with_primary: bool = True) -> Any:
    """Returns a variable that is named after `primary`, is not trainable, and starts at `val`."""
    with _beside(primary, colocate_with_primary):
        return slots.create_slot(primary, val, name)


def create_slot_with_initializer(
    primary: Any, initializer: Any, shape: Any, dtype: Any, name: str, colocate_with_primary: bool = True
) -> Any:
    """Like `create_slot`, with an initializer."""
    with _beside(primary, colocate_with_primary):
        return slots.create_slot_with_initializer(primary, initializer, shape, dtype, name)


def create_zeros_slot(primary: Any, name: str, dtype: Any = None, colocate_with_primary: bool = True) -> Any:
    """Like `create_slot`, with zeros in the shape of `primary`."""
    dtype = tf.as_dtype(primary.dtype if dtype is None else dtype).base_dtype
    if primary.shape.is_fully_defined():
        zeros = tf.zeros_initializer()
        return create_slot_with_initializer(primary, zeros, primary.shape, dtype, name, colocate_with_primary)
    example = primary.initialized_value() if isinstance(primary, tf.Variable) else primary
    return create_slot(primary, tf.zeros(tf.shape(example), dtype), name, colocate_with_primary)


def is_resource_variable(var: object) -> bool:
    """Returns whether a value is a resource variable."""
    return isinstance(var, tf.Variable) and slots.is_resource(var)


def metric_variable(shape: Any, dtype: Any, validate_shape: bool = True, name: str | None = None) -> Any:
    """Returns a local variable that starts at zero, for a metric to accumulate in."""
    return tf.Variable(
        lambda: tf.zeros(shape, dtype),
        trainable=False,
        collections=[tf.GraphKeys.LOCAL_VARIABLES, tf.GraphKeys.METRIC_VARIABLES],
        validate_shape=validate_shape,
        name=name,
    )


class Resource(NamedTuple):
    """A handle, with the operation that creates what it names and the tensor that says whether that exists."""

    handle: Any
    create: Any
    is_initialized: Any


def register_resource(handle: Any, create_op: Any, is_initialized_op: Any, is_shared: bool = True) -> None:
    """Adds a resource to `shared_resources`, or else to `local_resources`."""
    key = tf.GraphKeys.RESOURCES if is_shared else tf.GraphKeys.LOCAL_RESOURCES
    tf.add_to_collection(key, Resource(handle, create_op, is_initialized_op))


def shared_resources() -> Any:
    """Returns the resources that were registered as shared."""
    return tf.get_collection(tf.GraphKeys.RESOURCES)


def local_resources() -> Any:
    """Returns the resources that were registered as local."""
    return tf.get_collection(tf.GraphKeys.LOCAL_RESOURCES)


def initialize_resources(resource_list: Iterable[Resource], name: str = "init") -> Any:
    """Returns an operation that creates these resources."""
    return tf.group([resource.create for resource in resource_list], name=name)
