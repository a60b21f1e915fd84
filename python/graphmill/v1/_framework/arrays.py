"""Python values as NumPy arrays, by TensorFlow's rules for dtypes."""

from __future__ import annotations

import reprlib
from typing import Any

import numpy as np

from graphmill.v1._framework import dtypes
from graphmill.v1._framework.dimension import Dimension
from graphmill.v1._framework.dtypes import DType
from graphmill.v1._framework.typing import Array

# For each kind of dtype, the kinds of Python number that convert to it.
_ACCEPTED_KINDS = {"b": "b", "i": "biu", "u": "biu", "q": "biu", "f": "biuf", "c": "biufc"}
_NUMBER_TYPES = (bool, int, float, complex, np.number, np.bool_)
_ROW_TYPES = (list, tuple)
_INT32_LIMIT = 2**31
_FLOAT16_MAX = 65504


def make_array(value: Any, dtype: DType | None = None) -> Array:
    """Returns a value as an array. Strings come as an array of objects.

    NumPy's own values keep their dtype or are cast to the one asked for. Python's become float32 or int32 unless asked
    otherwise, and never change their kind downwards, as from 1.5 to an integer.
    """
    if type(value) in (float, int) and dtype is not None and dtype.is_floating and abs(value) <= _FLOAT16_MAX:
        return np.array(value, dtype.as_numpy_dtype)  # As in `x * 0.5`: the commonest case needs none of the checks.
    if value is None:
        raise ValueError("None values not supported: got None where a tensor, an array or a number is needed.")
    if hasattr(value, "__array__"):
        return _cast_array(np.asarray(value), dtype)
    array = _parse(value)
    if array.dtype.kind in "SU" or (array.dtype.kind == "O" and array.size > 0 and _is_text(array.flat[0])):
        return _as_strings(np.array(value, dtype=object), dtype)
    if array.dtype.kind == "O":
        array = _as_numbers(array, value, dtype)
    if dtype is None:
        return _narrow(array)
    if array.size > 0 and array.dtype.kind not in _ACCEPTED_KINDS.get(dtype._kind, ""):
        found = _narrow(array).dtype
        cure = (
            f" To compute with fractions, use tf.cast(x, tf.{found}) on the integers."
            if found.kind == "f" and dtype.is_integer
            else ""
        )
        raise TypeError(f"Expected {dtype.name}, but got {reprlib.repr(value)}, which is {found}.{cure}")
    return _cast(array, dtype)


def holds_exactly(value: Any, dtype: DType) -> bool:
    """Returns False if a value has integers beyond the range of an integer dtype."""
    if not dtype.is_integer:
        return True
    array = _parse(value)
    return array.dtype.kind not in "iu" or array.size == 0 or dtype.min <= array.min() <= array.max() <= dtype.max


def _is_text(value: object) -> bool:
    return isinstance(value, (str, bytes))


def _parse(value: Any) -> Array:
    try:
        array = np.asarray(value)
    except ValueError:
        array = None
    # NumPy 1.23 makes an array of the rows themselves.
    if array is None or (array.dtype.kind == "O" and any(isinstance(row, _ROW_TYPES) for row in array.flat)):
        raise ValueError(f"A tensor's rows must all have one length, but got {reprlib.repr(value)}.")
    return array


def _cast(array: Array, dtype: DType) -> Array:
    if not (dtype.is_floating or dtype.is_complex) or array.dtype == dtype.as_numpy_dtype:
        return array.astype(dtype.as_numpy_dtype, copy=False)
    with np.errstate(over="ignore"):  # A float that is too large becomes infinite, silently as in TensorFlow.
        return array.astype(dtype.as_numpy_dtype, copy=False)


def _cast_array(array: Array, dtype: DType | None) -> Array:
    if dtype is None:
        dtype = dtypes.as_dtype(array.dtype)
    return _as_strings(array.astype(object), dtype) if dtype is dtypes.string else _cast(array, dtype)


def _as_strings(objects: Array, dtype: DType | None) -> Array:
    if dtype is not None and dtype is not dtypes.string:
        raise TypeError(f"Expected {dtype.name}, but got the text {reprlib.repr(objects.tolist())}.")
    for element in objects.flat:
        if not _is_text(element):
            raise TypeError(f"A string tensor holds only str and bytes, but got {reprlib.repr(element)}.")
    return objects


def _as_numbers(objects: Array, value: Any, dtype: DType | None) -> Array:
    numbers = [element.value if isinstance(element, Dimension) else element for element in objects.flat]
    for element, number in zip(objects.flat, numbers):
        if not isinstance(number, _NUMBER_TYPES):
            hint = _size_fix(numbers) if number is None and objects.ndim == 1 else ""
            raise TypeError(f"Cannot make a tensor of {reprlib.repr(value)}: {element!r} is not a number.{hint}")
    array = np.array(numbers).reshape(objects.shape)
    if array.dtype.kind != "O":
        return array
    if dtype is None or dtype._kind not in "fc":
        raise TypeError(f"Cannot make a tensor of {reprlib.repr(value)}: it does not fit in 64 bits.")
    return array.astype(dtype.as_numpy_dtype)


def _size_fix(sizes: list[Any]) -> str:
    shown = [f"tf.shape(x)[{axis}]" if size is None else reprlib.repr(size) for axis, size in enumerate(sizes[:8])]
    return (
        "\nFix: a size that is None is known only in a run. Use -1 for it in tf.reshape, and elsewhere take it from "
        f"the tensor x that has it:\n    [{', '.join(shown)}]"
    )


def _narrow(array: Array) -> Array:
    if array.dtype == np.float64:
        return _cast(array, dtypes.float32)
    if array.dtype == np.int64 and (array.size == 0 or -_INT32_LIMIT <= array.min() <= array.max() < _INT32_LIMIT):
        return array.astype(np.int32)
    return array
