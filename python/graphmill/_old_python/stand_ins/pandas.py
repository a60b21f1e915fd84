"""What pandas has dropped. The methods serve both DataFrame and Series."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd


def as_matrix(data: Any, columns: Any = None) -> Any:
    """Gives a copy, since today's `values` cannot be written to."""
    return (data if columns is None else data[list(columns)]).to_numpy(copy=True)


def append(data: Any, other: Any, ignore_index: bool = False, verify_integrity: bool = False, sort: Any = False) -> Any:
    """A dict or a Series is one more row of a DataFrame."""
    parts = list(other) if isinstance(other, (list, tuple)) else [other]
    if data.ndim == 2 and not all(isinstance(part, pd.DataFrame) for part in parts):
        parts = [pd.DataFrame(parts)]
    return pd.concat([data, *parts], ignore_index=ignore_index, verify_integrity=verify_integrity, sort=bool(sort))


def iteritems(data: Any) -> Any:
    return data.items()


def nonzero(series: Any) -> Any:
    return series.to_numpy().nonzero()


def get_value(data: Any, *labels: Any) -> Any:
    return data.at[labels if data.ndim == 2 else labels[0]]


def set_value(data: Any, *labels_and_value: Any) -> Any:
    *labels, value = labels_and_value
    data.at[tuple(labels) if data.ndim == 2 else labels[0]] = value
    return data


def rolling_mean(arg: Any, window: int, min_periods: int | None = None, center: bool = False) -> Any:
    return _rolling("mean", arg, window, min_periods, center)


def rolling_std(arg: Any, window: int, min_periods: int | None = None, center: bool = False) -> Any:
    return _rolling("std", arg, window, min_periods, center)


def _rolling(statistic: str, values: Any, window: int, min_periods: int | None, center: bool) -> Any:
    if isinstance(values, np.ndarray):
        return _rolling(statistic, pd.DataFrame(values), window, min_periods, center).to_numpy().reshape(values.shape)
    return getattr(values.rolling(window, min_periods, center), statistic)()


def _as_labels(key: Any, axis: Any) -> Any:
    """Integers are positions, unless the axis is labelled with numbers."""
    if pd.api.types.is_numeric_dtype(axis.dtype):
        return key
    if isinstance(key, slice):
        bounds = [bound for bound in (key.start, key.stop) if bound is not None]
        return axis[key] if bounds and all(map(pd.api.types.is_integer, bounds)) else key
    return axis[key] if np.asarray(key).dtype.kind in "iu" else key


class _MixedIndexer:
    """`.ix`, which takes labels or positions."""

    def __init__(self, data: Any) -> None:
        self._data = data

    def _labels(self, key: Any) -> Any:
        if isinstance(key, tuple) and self._data.ndim == 2:
            return tuple(map(_as_labels, key, self._data.axes))
        return _as_labels(key, self._data.index)

    def __getitem__(self, key: Any) -> Any:
        return self._data.loc[self._labels(key)]

    def __setitem__(self, key: Any, value: Any) -> None:
        self._data.loc[self._labels(key)] = value


ix = property(_MixedIndexer)
