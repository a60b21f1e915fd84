"""The inputs of op test rows: recipes that make an array once the row's dtype is known."""

from __future__ import annotations

import dataclasses
import math
from typing import Callable

import numpy as np

FLOATS = (np.float32, np.float64, np.float16)
INTEGERS = (np.int32, np.int64, np.int8, np.int16, np.uint8, np.uint16, np.uint32, np.uint64)
COMPLEX = (np.complex64, np.complex128)
NUMBERS = FLOATS + INTEGERS + COMPLEX
ALL_DTYPES = (*NUMBERS, np.bool_, np.object_)  # Strings are arrays of bytes objects.


@dataclasses.dataclass(frozen=True)
class Input:
    make: Callable[[np.dtype, np.random.Generator], np.ndarray]
    takes_row_dtype: bool = True


def as_array(data):
    """Returns an array, with text as the bytes objects that a Session returns."""
    array = np.asarray(data)
    if array.dtype.kind not in "OSU":
        return array
    items = [item if isinstance(item, bytes) else str(item).encode() for item in array.ravel().tolist()]
    return np.array(items, dtype=object).reshape(array.shape)


def _cast(data, dtype):
    array = np.asarray(data)
    return as_array(array.astype(object)) if dtype.kind == "O" else array.astype(dtype)


def normal(*shape):
    """Standard normal numbers; for the other dtypes, small integers, coin flips or short strings."""

    def make(dtype, random):
        real = random.standard_normal(shape)
        if dtype.kind == "c":
            return _cast(real + 1j * random.standard_normal(shape), dtype)
        if dtype.kind == "f":
            return _cast(real, dtype)
        if dtype.kind == "b":
            return _cast(real > 0, dtype)
        whole = np.rint(4 * real).astype(np.int64)
        return _cast(abs(whole) if dtype.kind == "u" else whole, dtype)

    return Input(make)


def uniform(low, high, *shape):
    """Numbers in [low, high). Both parts of a complex number lie in that range."""

    def make(dtype, random):
        if dtype.kind == "c":
            return _cast(random.uniform(low, high, shape) + 1j * random.uniform(low, high, shape), dtype)
        if dtype.kind == "f":
            return _cast(random.uniform(low, high, shape), dtype)
        return _cast(random.integers(math.ceil(low), math.ceil(high), shape), dtype)

    return Input(make)


def values(items):
    """These values, in the row's dtype."""
    return Input(lambda dtype, random: _cast(items, dtype))


def integers(low, high, *shape, dtype=np.int32):
    """Integers in [low, high), whatever the row's dtype."""
    return Input(lambda _, random: _cast(random.integers(low, high, shape), np.dtype(dtype)), takes_row_dtype=False)


def booleans(*shape):
    """Coin flips, whatever the row's dtype."""
    return Input(lambda _, random: np.asarray(random.uniform(size=shape) < 0.5), takes_row_dtype=False)


def fixed(array):
    """This array as it is. No gradient is checked with respect to it."""
    return Input(lambda _, random: as_array(array), takes_row_dtype=False)


def inputs_of(sample):
    return sample if isinstance(sample, tuple) else (sample,)


def draw(sample, dtype, seed):
    random = np.random.default_rng(seed)
    return [recipe.make(np.dtype(dtype), random) for recipe in inputs_of(sample)]
