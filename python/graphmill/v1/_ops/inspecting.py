"""Passing a tensor on after a check, or reading its bytes as another dtype."""

from __future__ import annotations

from graphmill.v1._exports import export
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.arguments import pick_alias
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import control_dependencies, name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_shape import as_shape
from graphmill.v1._framework.typing import DTypeLike, ShapeLike, TensorLike


@export("ensure_shape")
def ensure_shape(x: TensorLike, shape: ShapeLike, name: str | None = None) -> Tensor:
    """Returns `x` with `shape` merged into its static shape. Unlike `set_shape`, each run checks it."""
    return apply_tensor_op("EnsureShape", x, shape=as_shape(shape), name=name)


@export("check_numerics", "debugging.check_numerics")
def check_numerics(tensor: TensorLike, message: str, name: str | None = None) -> Tensor:
    """Returns the tensor, or raises InvalidArgumentError with `message` in a run where it holds a NaN or infinity."""
    return apply_tensor_op("CheckNumerics", tensor, message=message, name=name)


@export("verify_tensor_all_finite", "debugging.assert_all_finite")
def verify_tensor_all_finite(
    t: TensorLike | None = None,
    msg: str | None = None,
    name: str | None = None,
    x: TensorLike | None = None,
    message: str | None = None,
) -> Tensor:
    """Like tf.check_numerics, but leaves the gradient unchecked."""
    value = pick_alias("x", x, "t", t)
    with name_scope(name, "VerifyFinite", [value]):
        tensor = convert_to_tensor(value, name="x")
        with control_dependencies([check_numerics(tensor, pick_alias("message", message, "msg", msg))]):
            return apply_tensor_op("Identity", tensor, name="control_dependency")


@export("bitcast")
def bitcast(input: TensorLike, type: DTypeLike, name: str | None = None) -> Tensor:
    """Reads the same bytes as another dtype. A narrower one adds a last axis, and a wider one uses it up."""
    return apply_tensor_op("Bitcast", input, type=type, name=name)
