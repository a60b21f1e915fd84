"""Ragged arrays: what a Session returns for a ragged tensor, and takes as the feed of one."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from graphmill.v1._framework import dtypes
from graphmill.v1._framework.tracebacks import entry_point


class RaggedTensorValue:
    """Row i is `values[row_splits[i]:row_splits[i + 1]]`, where `values` is an array or is itself ragged."""

    def __init__(self, values: Any, row_splits: Any) -> None:
        if not isinstance(row_splits, np.ndarray) or row_splits.ndim != 1 or row_splits.dtype not in ("int32", "int64"):
            raise TypeError(f"row_splits must be a NumPy vector of int32 or int64, but is {row_splits!r}.")
        if not isinstance(values, (np.ndarray, RaggedTensorValue)):
            raise TypeError(f"values must be a NumPy array or a RaggedTensorValue, but is {values!r}.")
        self.values: Any = values
        self.row_splits = row_splits
        self.dtype: Any = values.dtype
        self.flat_values: Any = getattr(values, "flat_values", values)
        self.nested_row_splits: tuple[Any, ...] = (row_splits, *getattr(values, "nested_row_splits", ()))
        self.ragged_rank = len(self.nested_row_splits)
        self.shape: tuple[int | None, ...] = (len(row_splits) - 1, None, *values.shape[1:])

    def to_list(self) -> list[Any]:
        """Returns the rows as nested Python lists."""
        items = self.values.to_list() if isinstance(self.values, RaggedTensorValue) else self.values.tolist()
        return [items[start:end] for start, end in zip(self.row_splits, self.row_splits[1:])]

    def _components(self) -> list[Any]:
        return [self.flat_values, *self.nested_row_splits]

    def __str__(self) -> str:
        return f"<tf.RaggedTensorValue {self.to_list()}>"

    def __repr__(self) -> str:
        return f"tf.RaggedTensorValue(values={self.values!r}, row_splits={self.row_splits!r})"


def value_of_components(components: Sequence[Any]) -> Any:
    """Returns the flat values inside each of the splits that follow them, the outermost first."""
    return functools.reduce(RaggedTensorValue, components[:0:-1], components[0])


def _is_list(item: Any) -> bool:
    return isinstance(item, (list, tuple)) or np.ndim(item) > 0


def take_apart(pylist: Any, ragged_rank: int | None, inner_shape: Sequence[int] | None) -> tuple[Any, Any, list[Any]]:
    """Returns the flat values of nested lists, their shape, and the splits of each ragged level."""
    levels = [[pylist]]
    while any(map(_is_list, levels[-1])):
        if not all(map(_is_list, levels[-1])):
            raise ValueError("The scalars in pylist must all be nested equally deep.")
        levels.append([item for row in levels[-1] for item in row])
    depth = len(levels) - 1
    if ragged_rank is None:
        ragged_rank = max(depth - 1 - len(inner_shape or ()), 0)
    if ragged_rank < 0 or (levels[-1] and ragged_rank >= max(depth, 1)):
        raise ValueError(f"ragged_rank is {ragged_rank}, but the scalars in pylist are nested {depth} deep.")
    levels += [[]] * (ragged_rank + 1 - depth)
    splits = [[0, *itertools.accumulate(map(len, rows))] for rows in levels[1 : ragged_rank + 1]]
    lengths = [set(map(len, rows)) for rows in levels[ragged_rank + 1 : -1]]
    inner = [min(each) for each in lengths]
    if any(len(each) > 1 for each in lengths) or (levels[-1] and inner_shape is not None and inner != [*inner_shape]):
        raise ValueError(f"The lists inside the {ragged_rank} ragged levels must all have one shape, inner_shape.")
    shape = [len(levels[ragged_rank + 1]), *(inner if inner_shape is None else inner_shape)] if depth else []
    return levels[-1], shape, splits


@entry_point
def constant_value(
    pylist: Any,
    dtype: Any = None,
    ragged_rank: int | None = None,
    inner_shape: Sequence[int] | None = None,
    row_splits_dtype: Any = "int64",
) -> Any:
    """Returns nested lists as a RaggedTensorValue, or as an array if no level is ragged."""
    scalars, shape, splits = take_apart(pylist, ragged_rank, inner_shape)
    flat = np.array(scalars, getattr(dtype, "as_numpy_dtype", dtype)).reshape(shape)
    splits_dtype = dtypes.as_dtype(row_splits_dtype).as_numpy_dtype
    return value_of_components([flat, *(np.array(each, splits_dtype) for each in splits)])
