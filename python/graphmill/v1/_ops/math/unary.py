"""Elementwise functions of one number."""

from __future__ import annotations

from graphmill.v1._exports import export
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.sparse_tensor import also_on_sparse_values
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike


@export("abs", "math.abs")
@also_on_sparse_values
def abs(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the magnitude of x, which is real even for a complex number."""
    with name_scope(name, "Abs", [x]) as scope:
        x = convert_to_tensor(x, name="x")
        if x.dtype.is_complex:
            return apply_tensor_op("ComplexAbs", x, Tout=x.dtype.real_dtype, name=scope)
        return apply_tensor_op("Abs", x, name=scope)


@export("negative", "math.negative", "neg")
@also_on_sparse_values
def negative(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns -x."""
    return apply_tensor_op("Neg", x, name=name)


@export("sign", "math.sign")
@also_on_sparse_values
def sign(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns -1, 0 or 1 by the sign of x, or x / |x| for a complex number."""
    return apply_tensor_op("Sign", x, name=name)


@export("square", "math.square")
@also_on_sparse_values
def square(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns x * x."""
    return apply_tensor_op("Square", x, name=name)


@export("sqrt", "math.sqrt")
@also_on_sparse_values
def sqrt(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the square root of x."""
    return apply_tensor_op("Sqrt", x, name=name)


@export("rsqrt", "math.rsqrt")
def rsqrt(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns 1 / sqrt(x)."""
    return apply_tensor_op("Rsqrt", x, name=name)


@export("reciprocal", "math.reciprocal", "inv")
def reciprocal(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns 1 / x."""
    return apply_tensor_op("Reciprocal", x, name=name)


@export("exp", "math.exp")
def exp(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns e to the power x."""
    return apply_tensor_op("Exp", x, name=name)


@export("expm1", "math.expm1")
def expm1(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns exp(x) - 1, accurately near zero."""
    return apply_tensor_op("Expm1", x, name=name)


@export("log", "math.log")
def log(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the natural logarithm of x."""
    return apply_tensor_op("Log", x, name=name)


@export("log1p", "math.log1p")
def log1p(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns log(1 + x), accurately near zero."""
    return apply_tensor_op("Log1p", x, name=name)


@export("sigmoid", "math.sigmoid", "nn.sigmoid")
def sigmoid(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns 1 / (1 + exp(-x))."""
    return apply_tensor_op("Sigmoid", x, name=name)


@export("log_sigmoid", "math.log_sigmoid")
def log_sigmoid(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns log(sigmoid(x)), which stays finite far below zero."""
    with name_scope(name, "LogSigmoid", [x]) as scope:
        return apply_tensor_op("Neg", apply_tensor_op("Softplus", negative(x)), name=scope)


@export("sin", "math.sin")
def sin(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the sine of x radians."""
    return apply_tensor_op("Sin", x, name=name)


@export("asin", "math.asin")
def asin(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the inverse sine of x, in radians."""
    return apply_tensor_op("Asin", x, name=name)


@export("sinh", "math.sinh")
def sinh(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the hyperbolic sine of x."""
    return apply_tensor_op("Sinh", x, name=name)


@export("asinh", "math.asinh")
def asinh(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the inverse hyperbolic sine of x."""
    return apply_tensor_op("Asinh", x, name=name)


@export("cos", "math.cos")
def cos(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the cosine of x radians."""
    return apply_tensor_op("Cos", x, name=name)


@export("acos", "math.acos")
def acos(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the inverse cosine of x, in radians."""
    return apply_tensor_op("Acos", x, name=name)


@export("cosh", "math.cosh")
def cosh(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the hyperbolic cosine of x."""
    return apply_tensor_op("Cosh", x, name=name)


@export("acosh", "math.acosh")
def acosh(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the inverse hyperbolic cosine of x."""
    return apply_tensor_op("Acosh", x, name=name)


@export("tan", "math.tan")
def tan(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the tangent of x radians."""
    return apply_tensor_op("Tan", x, name=name)


@export("atan", "math.atan")
def atan(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the inverse tangent of x, in radians."""
    return apply_tensor_op("Atan", x, name=name)


@export("tanh", "math.tanh", "nn.tanh")
@also_on_sparse_values
def tanh(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the hyperbolic tangent of x."""
    return apply_tensor_op("Tanh", x, name=name)


@export("atanh", "math.atanh")
def atanh(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the inverse hyperbolic tangent of x."""
    return apply_tensor_op("Atanh", x, name=name)


@export("floor", "math.floor")
def floor(x: TensorLike, name: str | None = None) -> Tensor:
    """Rounds down to a whole number."""
    return apply_tensor_op("Floor", x, name=name)


@export("ceil", "math.ceil")
def ceil(x: TensorLike, name: str | None = None) -> Tensor:
    """Rounds up to a whole number."""
    return apply_tensor_op("Ceil", x, name=name)


@export("rint", "math.rint")
def rint(x: TensorLike, name: str | None = None) -> Tensor:
    """Rounds floats to the nearest whole number; halves go to the even one."""
    return apply_tensor_op("Rint", x, name=name)


@export("round", "math.round")
def round(x: TensorLike, name: str | None = None) -> Tensor:
    """Rounds to the nearest whole number; halves go to the even one. Integers are returned as they are."""
    x = convert_to_tensor(x, name="x")
    return x if x.dtype.is_integer else apply_tensor_op("Round", x, name=name)


@export("is_nan", "math.is_nan", "debugging.is_nan")
def is_nan(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns where x is NaN."""
    return apply_tensor_op("IsNan", x, name=name)


@export("is_inf", "math.is_inf", "debugging.is_inf")
def is_inf(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns where x is infinite."""
    return apply_tensor_op("IsInf", x, name=name)


@export("is_finite", "math.is_finite", "debugging.is_finite")
def is_finite(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns where x is neither infinite nor NaN."""
    return apply_tensor_op("IsFinite", x, name=name)
