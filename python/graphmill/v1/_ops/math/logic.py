"""Comparisons, and logical and bitwise ops."""

from __future__ import annotations

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike


@export("equal", "math.equal")
def equal(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns where x == y."""
    return apply_tensor_op("Equal", x, y, name=name)


@export("not_equal", "math.not_equal")
def not_equal(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns where x != y."""
    return apply_tensor_op("NotEqual", x, y, name=name)


@export("less", "math.less")
def less(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns where x < y."""
    return apply_tensor_op("Less", x, y, name=name)


@export("less_equal", "math.less_equal")
def less_equal(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns where x <= y."""
    return apply_tensor_op("LessEqual", x, y, name=name)


@export("greater", "math.greater")
def greater(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns where x > y."""
    return apply_tensor_op("Greater", x, y, name=name)


@export("greater_equal", "math.greater_equal")
def greater_equal(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns where x >= y."""
    return apply_tensor_op("GreaterEqual", x, y, name=name)


@export("logical_not", "math.logical_not")
def logical_not(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns where x is false."""
    return apply_tensor_op("LogicalNot", x, name=name)


@export("logical_and", "math.logical_and")
def logical_and(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns where both x and y are true."""
    return apply_tensor_op("LogicalAnd", x, y, name=name)


@export("logical_or", "math.logical_or")
def logical_or(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns where x or y is true."""
    return apply_tensor_op("LogicalOr", x, y, name=name)


@export("logical_xor", "math.logical_xor")
def logical_xor(x: TensorLike, y: TensorLike, name: str | None = "LogicalXor") -> Tensor:
    """Returns where exactly one of x and y is true."""
    return logical_and(logical_or(x, y), logical_not(logical_and(x, y)), name=name)


@export("bitwise.invert")
def invert(x: TensorLike, name: str | None = None) -> Tensor:
    """Flips every bit of x."""
    return apply_tensor_op("Invert", x, name=name)


@export("bitwise.bitwise_and")
def bitwise_and(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns the bits that are set in both x and y."""
    return apply_tensor_op("BitwiseAnd", x, y, name=name)


@export("bitwise.bitwise_or")
def bitwise_or(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns the bits that are set in x or y."""
    return apply_tensor_op("BitwiseOr", x, y, name=name)


@export("bitwise.bitwise_xor")
def bitwise_xor(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns the bits in which x and y differ."""
    return apply_tensor_op("BitwiseXor", x, y, name=name)


@export("bitwise.left_shift")
def left_shift(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns x << y, with y held between 0 and the last bit."""
    return apply_tensor_op("LeftShift", x, y, name=name)


@export("bitwise.right_shift")
def right_shift(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns x >> y, with y held between 0 and the last bit."""
    return apply_tensor_op("RightShift", x, y, name=name)


def _neighbours_hold(comparison: str, x: TensorLike) -> Tensor:
    flat = tf.reshape(x, [-1])
    return apply_tensor_op("All", apply_tensor_op(comparison, flat[:-1], flat[1:]), 0)


@export("is_non_decreasing", "math.is_non_decreasing", "debugging.is_non_decreasing")
def is_non_decreasing(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns whether each element, in row-major order, is at least the one before."""
    with name_scope(name, "is_non_decreasing", [x]):
        return _neighbours_hold("LessEqual", x)


@export("is_strictly_increasing", "math.is_strictly_increasing", "debugging.is_strictly_increasing")
def is_strictly_increasing(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns whether each element, in row-major order, is above the one before."""
    with name_scope(name, "is_strictly_increasing", [x]):
        return _neighbours_hold("Less", x)
