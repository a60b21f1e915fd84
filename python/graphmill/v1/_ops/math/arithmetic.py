"""Elementwise functions of two numbers, which broadcast against each other, and sums of many."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import convert_to_tensor, convert_to_tensor_or_indexed_slices
from graphmill.v1._framework.indexed_slices import IndexedSlices
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_shape import as_shape
from graphmill.v1._framework.typing import DTypeLike, ShapeLike, TensorLike

# True division gives the smallest float that holds these exactly, or else float64.
_QUOTIENT_DTYPES = dict.fromkeys((dtypes.int8, dtypes.uint8, dtypes.int16, dtypes.uint16), dtypes.float32)


@export("add", "math.add")
def add(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns x + y. Strings are joined."""
    return apply_tensor_op("Add", x, y, name=name)


@export("subtract", "math.subtract", "sub")
def subtract(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns x - y."""
    return apply_tensor_op("Sub", x, y, name=name)


@export("multiply", "math.multiply", "mul")
def multiply(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns x * y."""
    return apply_tensor_op("Mul", x, y, name=name)


@export("squared_difference", "math.squared_difference")
def squared_difference(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns |x - y| ** 2."""
    return apply_tensor_op("SquaredDifference", x, y, name=name)


@export("maximum", "math.maximum")
def maximum(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns the larger of x and y. At a tie the gradient goes to x."""
    return apply_tensor_op("Maximum", x, y, name=name)


@export("minimum", "math.minimum")
def minimum(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns the smaller of x and y. At a tie the gradient goes to x."""
    return apply_tensor_op("Minimum", x, y, name=name)


@export("pow", "math.pow")
def pow(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns x to the power y."""
    return apply_tensor_op("Pow", x, y, name=name)


@export("atan2", "math.atan2")
def atan2(y: TensorLike, x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the angle of the point (x, y), in [-pi, pi]."""
    return apply_tensor_op("Atan2", y, x, name=name)


@export("realdiv")
def realdiv(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns x / y for floats and complex numbers."""
    return apply_tensor_op("RealDiv", x, y, name=name)


@export("floor_div")
def floor_div(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns x / y, rounded down."""
    return apply_tensor_op("FloorDiv", x, y, name=name)


@export("truncatediv")
def truncatediv(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns x / y, rounded towards zero for integers."""
    return apply_tensor_op("TruncateDiv", x, y, name=name)


@export("floormod", "mod", "math.floormod", "math.mod")
def floormod(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns the remainder of floor_div, which has the sign of y."""
    return apply_tensor_op("FloorMod", x, y, name=name)


@export("truncatemod")
def truncatemod(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns the remainder of truncatediv, which has the sign of x."""
    return apply_tensor_op("TruncateMod", x, y, name=name)


@export("math.xlogy")
def xlogy(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns x * log(y), or 0 where x is 0."""
    return apply_tensor_op("Xlogy", x, y, name=name)


@export("math.xdivy")
def xdivy(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns x / y, or 0 where x is 0."""
    return apply_tensor_op("Xdivy", x, y, name=name)


@export("floordiv", "math.floordiv")
def floordiv(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns x // y."""
    return floor_div(x, y, name=name or "floordiv")


@export("truediv", "math.truediv")
def truediv(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns x / y as Python 3 does: integers are divided as floats."""
    with name_scope(name, "truediv", [x, y]) as scope:
        x, y = convert_to_tensor(x, name="x"), convert_to_tensor(y, name="y")
        dtype = x.dtype.base_dtype
        if dtype != y.dtype.base_dtype:
            from graphmill.v1._mistakes.values import explain_two_dtypes

            raise TypeError(explain_two_dtypes(x, y))
        if dtype.is_integer:
            quotient_dtype = _QUOTIENT_DTYPES.get(dtype, dtypes.float64)
            x, y = tf.cast(x, quotient_dtype), tf.cast(y, quotient_dtype)
        return realdiv(x, y, name=scope)


@export("divide", "math.divide")
def divide(x: Any, y: Any, name: str | None = None) -> Any:
    """Returns x / y. Without a name this is Python's own operator, so two plain numbers give a plain number."""
    if name is None:
        return x / y
    dtype = y.dtype.base_dtype if isinstance(y, Tensor) else None
    x = convert_to_tensor(x, preferred_dtype=dtype)
    return truediv(x, convert_to_tensor(y, preferred_dtype=x.dtype.base_dtype), name=name)


def _convert_pair(x: TensorLike, y: TensorLike) -> tuple[Tensor, Tensor]:
    x = convert_to_tensor(x, name="x")
    return x, convert_to_tensor(y, x.dtype.base_dtype, name="y")


@export("div")
def div(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns x / y as Python 2 does: the quotient of integers is rounded down."""
    with name_scope(name, "div", [x, y]) as scope:
        x, y = _convert_pair(x, y)
        return floor_div(x, y, name=scope) if x.dtype.is_integer else realdiv(x, y, name=scope)


@export("div_no_nan", "math.divide_no_nan")
def div_no_nan(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns x / y, or 0 where y is 0."""
    with name_scope(name, "div_no_nan", [x, y]) as scope:
        return apply_tensor_op("DivNoNan", *_convert_pair(x, y), name=scope)


@export("math.multiply_no_nan")
def multiply_no_nan(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns x * y, or 0 where y is 0, even if x is infinite or NaN there."""
    with name_scope(name, "multiply_no_nan", [x, y]) as scope:
        return apply_tensor_op("MulNoNan", *_convert_pair(x, y), name=scope)


@export("math.reciprocal_no_nan")
def reciprocal_no_nan(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns 1 / x, or 0 where x is 0."""
    with name_scope(name, "reciprocal_no_nan", [x]) as scope:
        x = convert_to_tensor(x, name="x")
        return apply_tensor_op("DivNoNan", convert_to_tensor(1, x.dtype.base_dtype, name="one"), x, name=scope)


@export("scalar_mul", "math.scalar_mul")
def scalar_mul(scalar: TensorLike, x: Any, name: str | None = None) -> Tensor | IndexedSlices:
    """Returns scalar * x, where x may be an IndexedSlices and then stays one."""
    x = convert_to_tensor_or_indexed_slices(x)
    scalar = convert_to_tensor(scalar, x.dtype.base_dtype, name="scalar")
    if scalar.shape.ndims != 0:
        raise ValueError(f"scalar_mul needs a scalar, but '{scalar.name}' has shape {scalar.shape}.")
    if isinstance(x, IndexedSlices):
        return IndexedSlices(multiply(scalar, x.values, name), x.indices, x.dense_shape)
    return multiply(scalar, x, name)


def _convert_terms(function: str, inputs: Sequence[TensorLike]) -> list[Tensor]:
    if not inputs or not isinstance(inputs, (list, tuple)):
        raise ValueError(f"{function} needs a list of at least one tensor, but got {inputs!r}.")
    return [convert_to_tensor(term) for term in inputs]


def _only_term(terms: list[Tensor], name: str | None) -> Tensor:
    return apply_tensor_op("Identity", terms[0], name=name) if name else terms[0]


@export("add_n", "math.add_n")
def add_n(inputs: Sequence[TensorLike], name: str | None = None) -> Tensor:
    """Returns the sum of a list of tensors of one shape and dtype."""
    terms = _convert_terms("add_n", inputs)
    return _only_term(terms, name) if len(terms) == 1 else apply_tensor_op("AddN", terms, name=name)


@export("accumulate_n", "math.accumulate_n")
def accumulate_n(
    inputs: Sequence[TensorLike],
    shape: ShapeLike | None = None,
    tensor_dtype: DTypeLike | None = None,
    name: str | None = None,
) -> Tensor:
    """Returns the same as add_n, after checking the terms against `shape` and `tensor_dtype`."""
    terms = _convert_terms("accumulate_n", inputs)
    dtype = terms[0].dtype.base_dtype
    if any(term.dtype.base_dtype != dtype for term in terms):
        raise ValueError(f"accumulate_n needs terms of one dtype, but got {[term.dtype.name for term in terms]}.")
    if tensor_dtype is not None and dtypes.as_dtype(tensor_dtype) != dtype:
        raise TypeError(f"tensor_dtype is {dtypes.as_dtype(tensor_dtype).name}, but the terms are {dtype.name}.")
    merged_shape = as_shape(shape).merge_with(terms[0].shape)
    if len(terms) == 1:
        return _only_term(terms, name)
    return apply_tensor_op("AccumulateNV2", terms, shape=merged_shape, name=name)


@export("math.polyval")
def polyval(coeffs: Sequence[TensorLike], x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the polynomial with these coefficients, highest power first, at x."""
    with name_scope(name, "polyval", [*coeffs, x]):
        x = convert_to_tensor(x, name="x")
        if len(coeffs) == 0:
            return apply_tensor_op("ZerosLike", x)
        total = convert_to_tensor(coeffs[0], x.dtype.base_dtype)
        for coefficient in coeffs[1:]:
            total = add(multiply(total, x), coefficient)
        return total
