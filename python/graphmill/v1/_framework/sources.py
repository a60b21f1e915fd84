"""Ops that bring values into a graph or pass them on unchanged."""

from __future__ import annotations

from collections.abc import Sequence

from graphmill.v1._exports import export
from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.dtypes import as_dtype
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_shape import as_shape
from graphmill.v1._framework.typing import DTypeLike, ShapeLike, TensorLike


@export("placeholder")
def placeholder(dtype: DTypeLike, shape: ShapeLike = None, name: str | None = None) -> Tensor:
    """Returns a tensor whose value each run must feed. None in `shape` allows any size."""
    return apply_tensor_op("Placeholder", name=name, dtype=as_dtype(dtype), shape=shape)


@export("placeholder_with_default")
def placeholder_with_default(input: TensorLike, shape: ShapeLike, name: str | None = None) -> Tensor:
    """Returns a placeholder that has the value of `input` when it is not fed."""
    return apply_tensor_op("PlaceholderWithDefault", input, name=name, shape=as_shape(shape))


@export("identity")
def identity(input: TensorLike, name: str | None = None) -> Tensor:
    """Returns a new tensor with the same value."""
    return apply_tensor_op("Identity", input, name=name)


@export("identity_n")
def identity_n(input: Sequence[TensorLike], name: str | None = None) -> list[Tensor]:
    """Returns new tensors with the same values, from one operation whose gradient can be overridden."""
    tensors: list[Tensor] = apply_op("IdentityN", input, name=name)
    return tensors


@export("stop_gradient")
def stop_gradient(input: TensorLike, name: str | None = None) -> Tensor:
    """Returns the same value, as a constant to tf.gradients."""
    return apply_tensor_op("StopGradient", input, name=name)
