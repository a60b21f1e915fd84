"""NumPy's functions that rearrange an array, for a list of rows that differ in length, such as sentences."""

from __future__ import annotations

import functools
from typing import Any, Callable

import numpy as np

from graphmill._old_python.stand_ins.numpy_calls import asarray


def _taking_ragged_rows(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except ValueError as error:
            if not args or "inhomogeneous" not in str(error):
                raise
        return function(asarray(args[0]), *args[1:], **kwargs)

    # Pickle looks a function up in its module.
    call.__module__, call.__qualname__ = __name__, function.__name__
    return call


array_split = _taking_ragged_rows(np.array_split)
choice = _taking_ragged_rows(np.random.choice)
copy = _taking_ragged_rows(np.copy)
delete = _taking_ragged_rows(np.delete)
permutation = _taking_ragged_rows(np.random.permutation)
size = _taking_ragged_rows(np.size)
split = _taking_ragged_rows(np.split)
squeeze = _taking_ragged_rows(np.squeeze)
take = _taking_ragged_rows(np.take)
transpose = _taking_ragged_rows(np.transpose)
unique = _taking_ragged_rows(np.unique)
