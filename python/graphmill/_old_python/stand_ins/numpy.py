"""What NumPy has dropped."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

NINF, NZERO, PZERO = -np.inf, -0.0, 0.0

sctypes = {
    "int": [np.int8, np.int16, np.int32, np.int64],
    "uint": [np.uint8, np.uint16, np.uint32, np.uint64],
    "float": [np.float16, np.float32, np.float64, np.longdouble],
    "complex": [np.complex64, np.complex128, np.clongdouble],
    "others": [bool, object, bytes, str, np.void],
}


class _Casts:
    def __getitem__(self, dtype: Any) -> Any:
        return lambda values: np.asarray(values).astype(dtype)


cast = _Casts()


def alen(a: Any) -> int:
    return len(a) if hasattr(a, "__len__") and getattr(a, "ndim", None) != 0 else 1


def asfarray(a: Any, dtype: Any = np.float64) -> Any:
    return np.asarray(a, dtype if np.issubdtype(dtype, np.inexact) else np.float64)


def asscalar(a: Any) -> Any:
    return a.item()


def find_common_type(array_types: Any, scalar_types: Any) -> Any:
    """A scalar's type counts only if it is of a higher kind than every array's."""
    if not array_types or not scalar_types:
        return np.result_type(*array_types, *scalar_types)
    arrays, scalars = np.result_type(*array_types), np.result_type(*scalar_types)
    kinds = "buifcSUVO"
    return np.result_type(arrays, scalars) if kinds.find(scalars.kind) > kinds.find(arrays.kind) else arrays


def in1d(ar1: Any, ar2: Any, assume_unique: bool = False, invert: bool = False) -> Any:
    return np.isin(ar1, ar2, assume_unique, invert).ravel()


def issubsctype(arg1: Any, arg2: Any) -> bool:
    return bool(np.issubdtype(*(arg.dtype if isinstance(arg, np.ndarray) else arg for arg in (arg1, arg2))))


msort = functools.partial(np.sort, axis=0)


def tostring(array: Any, order: str = "C") -> Any:
    return array.tobytes(order)


def ptp(array: Any, *args: Any, **kwargs: Any) -> Any:
    return np.ptp(np.asarray(array), *args, **kwargs)


def itemset(array: Any, *args: Any) -> None:
    *index, value = args
    if len(index) == 1 and not isinstance(index[0], tuple):
        array.flat[index[0]] = value
    else:
        array[index[0] if len(index) == 1 else tuple(index) or ...] = value


def newbyteorder(array: Any, new_order: str = "S") -> Any:
    return array.view(array.dtype.newbyteorder(new_order))
