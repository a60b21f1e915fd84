"""tf.contrib.framework's functions that check tensors' shapes and dtypes."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export, export_value
from graphmill.v1._framework.conversion import constant_value
from graphmill.v1._framework.tensor import TensorOperators

export_value(tf.assert_same_float_dtype, "contrib.framework.assert_same_float_dtype")
export_value(tf.assert_scalar, "contrib.framework.assert_scalar")


@export("contrib.framework.assert_scalar_int")
def assert_scalar_int(tensor: Any, name: str | None = None) -> Any:
    """Returns the value as a tensor, and raises ValueError unless it is one integer."""
    with tf.name_scope(name, "assert_scalar_int", [tensor]) as scope:
        values = tf.convert_to_tensor(tensor)
        if not values.dtype.base_dtype.is_integer:
            raise ValueError(f"{values.name} must be an integer, but is {values.dtype.base_dtype.name}.")
        return tf.assert_scalar(values, name=scope)


@export("contrib.framework.with_shape")
def with_shape(expected_shape: Any, tensor: Any) -> Any:
    """Returns the tensor, checked for this shape: now if both are known, and else when it is run."""
    if isinstance(tensor, tf.SparseTensor):
        raise ValueError("with_shape does not take a SparseTensor.")
    if isinstance(expected_shape, tf.TensorShape):
        expected_shape = expected_shape.as_list()
    known = expected_shape
    if isinstance(expected_shape, TensorOperators):
        sizes = tf.convert_to_tensor(expected_shape)
        if not sizes.dtype.is_integer:
            raise ValueError(f"expected_shape must hold integers, but is {sizes.dtype.name}.")
        known = constant_value(sizes)
    if known is not None:
        if not tensor.shape.is_compatible_with(list(known)):
            raise ValueError(f"{tensor.name} must have the shape {list(known)}, but has {tensor.shape}.")
        if tensor.shape.is_fully_defined():
            return tensor
    with tf.name_scope(f"{tensor.op.name}/", values=[tensor]):
        wanted, actual = tf.cast(expected_shape, tf.int32), tf.shape(tensor)
        # Joining them in both orders compares shapes of different ranks too.
        fits = tf.equal(tf.size(wanted), tf.size(actual)) & tf.reduce_all(
            tf.equal(tf.concat([wanted, actual], 0), tf.concat([actual, wanted], 0))
        )
        facts = [f"{tensor.name} must have the shape", wanted, "but has", actual]
        with tf.control_dependencies([tf.Assert(fits, facts, summarize=-1)]):
            checked = tf.identity(tensor)
    checked.set_shape(None if known is None else list(known))
    return checked


@export("contrib.framework.with_same_shape")
def with_same_shape(expected_tensor: Any, tensor: Any) -> Any:
    """Returns `tensor`, checked for having the shape of `expected_tensor`."""
    return with_shape(tf.shape(expected_tensor), tensor)


@export("contrib.framework.remove_squeezable_dimensions")
def remove_squeezable_dimensions(predictions: Any, labels: Any, name: str | None = None) -> tuple[Any, Any]:
    """Returns both, where one that has an axis more than the other has lost its last axis, which must be of size 1."""

    def squeezed(values: Any, other: Any) -> Any:
        if values.shape.ndims is not None and other.shape.ndims is not None:
            return tf.squeeze(values, [-1]) if values.shape.ndims == other.shape.ndims + 1 else values
        if values.shape.ndims == 0 or not values.shape[-1].is_compatible_with(1):
            return values
        has_more = tf.equal(tf.rank(values), tf.rank(other) + 1)
        return tf.cond(has_more, lambda: tf.squeeze(values, [-1]), lambda: values)

    with tf.name_scope(name, "remove_squeezable_dimensions", [predictions, labels]):
        first, second = tf.convert_to_tensor(predictions), tf.convert_to_tensor(labels)
        return squeezed(first, second), squeezed(second, first)
