"""Assertions about dtypes and Python types, which are all settled when the graph is built."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable
from typing import Any

import numpy as np

from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.conversion import convert_to_tensor, is_tensor
from graphmill.v1._framework.grouping import no_op
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import DTypeLike, TensorLike

# The only ones that TensorFlow's is_numeric_tensor accepts.
_NUMERIC_DTYPES = ("float32", "float64", "int8", "int16", "int32", "int64", "uint8", "complex64")


def _wrong_dtype(tensor: Tensor, wanted: str, message: str | None) -> TypeError:
    fault = f"'{tensor.name}' must be of type {wanted}, but is {tensor.dtype.base_dtype.name}."
    return TypeError(f"{message}: {fault}" if message else fault)


@export("assert_type", "debugging.assert_type")
def assert_type(
    tensor: TensorLike, tf_type: DTypeLike, message: str | None = None, name: str | None = None
) -> Operation:
    """Raises TypeError unless the tensor has this dtype. The returned operation does nothing."""
    with name_scope(name, "assert_type", [tensor]):
        value, wanted = convert_to_tensor(tensor, name="tensor"), dtypes.as_dtype(tf_type)
        if value.dtype.base_dtype != wanted.base_dtype:
            raise _wrong_dtype(value, wanted.name, message)
        return no_op("statically_determined_correct_type")


@export("assert_integer", "debugging.assert_integer")
def assert_integer(x: TensorLike, message: str | None = None, name: str | None = None) -> Operation:
    """Raises TypeError unless x has an integer dtype. The returned operation does nothing."""
    with name_scope(name, "assert_integer", [x]):
        value = convert_to_tensor(x, name="x")
        if not value.dtype.is_integer:
            raise _wrong_dtype(value, "integer", message)
        return no_op("statically_determined_was_integer")


@export("assert_same_float_dtype", "debugging.assert_same_float_dtype")
def assert_same_float_dtype(tensors: Iterable[Any] | None = None, dtype: DTypeLike | None = None) -> dtypes.DType:
    """Returns the float dtype that the tensors and `dtype` share, or float32 if there are none. Skips None."""
    given = [] if dtype is None else [("dtype", dtypes.as_dtype(dtype))]
    given += [(f"'{tensor.name}'", tensor.dtype.base_dtype) for tensor in tensors or [] if tensor is not None]
    shared = given[0][1] if given else dtypes.float32
    if not shared.is_floating or any(found != shared for _, found in given):
        listing = ", ".join(f"{label} is {found.name}" for label, found in given)
        raise ValueError(f"One floating-point dtype is needed, but {listing}.")
    return shared


@export("assert_proper_iterable", "debugging.assert_proper_iterable")
def assert_proper_iterable(values: object) -> None:
    """Raises TypeError unless `values` is a collection, rather than one tensor, array, string or number."""
    if is_tensor(values) or isinstance(values, (np.ndarray, str, bytes)) or not isinstance(values, Iterable):
        raise TypeError(f"A list or another collection is needed, but got the single value {reprlib.repr(values)}.")


@export("is_numeric_tensor", "debugging.is_numeric_tensor")
def is_numeric_tensor(tensor: object) -> bool:
    """Returns whether this is a Tensor of float32, float64, complex64, uint8 or signed integers."""
    return isinstance(tensor, Tensor) and tensor.dtype.name in _NUMERIC_DTYPES
