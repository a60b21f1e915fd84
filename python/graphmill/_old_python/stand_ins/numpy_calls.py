"""NumPy's functions, for the calls that they took in 2019 and now refuse."""

from __future__ import annotations

import builtins
import functools
from collections.abc import Iterable
from types import GeneratorType
from typing import Any, Callable

import numpy as np


def _or_objects(convert: Callable[..., Any], values: Any, dtype: Any, *args: Any, **kwargs: Any) -> Any:
    """Rows of different lengths give an array of objects, unless a dtype was asked for.

    With a dtype, arrays of one element may stand among numbers.
    """
    try:
        return convert(values, dtype, *args, **kwargs)
    except ValueError as error:
        is_ragged = "inhomogeneous" in str(error) or (dtype is None and "could not broadcast" in str(error))
        if not is_ragged:
            raise
        if dtype is not None:
            items = _or_objects(np.asarray, values, None)
            if any(np.ndim(item) and not (isinstance(item, np.ndarray) and item.size == 1) for item in items.flat):
                raise
            return convert(items, dtype, *args, **kwargs)
    try:
        return convert(values, object, *args, **kwargs)
    except ValueError:
        # Arrays that agree only in their first dimension, which NumPy tries to broadcast.
        rows = np.empty(len(values), object)
        for index, row in enumerate(values):
            rows[index] = row
        return rows


def array(object: Any, dtype: Any = None, copy: Any = True, order: Any = "K", *args: Any, **kwargs: Any) -> Any:
    """`copy=False` copies if it has to."""
    kwargs.update(zip(("subok", "ndmin"), args))
    if not copy and np.lib.NumpyVersion(np.__version__) >= "2.0.0":
        copy = None
    return _or_objects(np.array, object, dtype, copy=copy, order=order, **kwargs)


def asarray(a: Any, dtype: Any = None, *args: Any, **kwargs: Any) -> Any:
    return _or_objects(np.asarray, a, dtype, *args, **kwargs)


def asanyarray(a: Any, dtype: Any = None, *args: Any, **kwargs: Any) -> Any:
    return _or_objects(np.asanyarray, a, dtype, *args, **kwargs)


def shape(a: Any) -> Any:
    return np.shape(asarray(a) if isinstance(a, (list, tuple)) else a)


def save(file: Any, arr: Any, *args: Any, **kwargs: Any) -> None:
    np.save(file, asanyarray(arr), *args, **kwargs)


def _write_archive(write: Callable[..., None], file: Any, unnamed: Iterable[Any], named: dict[str, Any]) -> None:
    def convert(value: Any) -> Any:
        return asanyarray(value) if isinstance(value, (list, tuple)) else value

    write(file, *map(convert, unnamed), **{name: convert(value) for name, value in named.items()})


def savez(file: Any, *args: Any, **kwds: Any) -> None:
    _write_archive(np.savez, file, args, kwds)


def savez_compressed(file: Any, *args: Any, **kwds: Any) -> None:
    _write_archive(np.savez_compressed, file, args, kwds)


def fromstring(string: Any, dtype: Any = float, count: int = -1, sep: str = "") -> Any:
    """Without a separator, it copies the values out of the bytes."""
    if sep:
        return np.fromstring(string, dtype, count, sep=sep)
    return np.frombuffer(string.encode() if isinstance(string, str) else string, dtype, count).copy()


def linspace(start: Any, stop: Any, num: Any = 50, *args: Any, **kwargs: Any) -> Any:
    """`num` may be a float."""
    return np.linspace(start, stop, int(num), *args, **kwargs)


def reshape(a: Any, newshape: Any = None, order: Any = "C", *, shape: Any = None, **kwargs: Any) -> Any:
    return np.reshape(a, newshape if shape is None else shape, order, **kwargs)


def expand_dims(a: Any, axis: Any) -> Any:
    """An axis past the end is the end."""
    array = np.asanyarray(a)
    return np.expand_dims(array, min(axis, array.ndim) if isinstance(axis, int) else axis)


def sum(a: Any, *args: Any, **kwargs: Any) -> Any:
    """Also adds up what a generator gives."""
    if isinstance(a, GeneratorType) and not args and not kwargs:
        return builtins.sum(a)
    return np.sum(a, *args, **kwargs)


def _with_old_keyword(function: Callable[..., Any], old: str, new: str) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        return function(*args, **{new if key == old else key: value for key, value in kwargs.items()})

    # Pickle looks a function up in its module.
    call.__module__ = __name__
    return call


histogram = _with_old_keyword(np.histogram, "normed", "density")
histogram2d = _with_old_keyword(np.histogram2d, "normed", "density")
percentile = _with_old_keyword(np.percentile, "interpolation", "method")
nanpercentile = _with_old_keyword(np.nanpercentile, "interpolation", "method")
quantile = _with_old_keyword(np.quantile, "interpolation", "method")


def _as_sequence(arrays: Iterable[Any]) -> Any:
    """The stacking functions took generators, `map`s and a dict's values."""
    return arrays if hasattr(arrays, "__getitem__") else list(arrays)


def stack(arrays: Iterable[Any], *args: Any, **kwargs: Any) -> Any:
    return np.stack(_as_sequence(arrays), *args, **kwargs)


def hstack(tup: Iterable[Any], **kwargs: Any) -> Any:
    return np.hstack(_as_sequence(tup), **kwargs)


def vstack(tup: Iterable[Any], **kwargs: Any) -> Any:
    return np.vstack(_as_sequence(tup), **kwargs)


def column_stack(tup: Iterable[Any]) -> Any:
    return np.column_stack(_as_sequence(tup))
