"""Arrays as Python's numbers and truth values, as in `"%f" % loss` and `rows == []`, which NumPy now refuses."""

from __future__ import annotations

import sys
from typing import Any, Callable

import numpy as np

from graphmill._old_python.own_code import is_own_frame

_Conversion = Callable[[Any], Any]


def of_any_rank(convert: _Conversion) -> _Conversion:
    """Lets a conversion such as `ndarray.__float__` take any array of one element."""
    if np.lib.NumpyVersion(np.__version__) < "2.4.0":
        return convert

    def convert_one_element(array: Any) -> Any:
        return convert(np.ndarray.view(array, np.ndarray).reshape(()) if array.ndim and array.size == 1 else array)

    return convert_one_element


def false_if_empty(truth: _Conversion) -> _Conversion:
    """Makes an empty array false in the program's own code."""

    def is_true(array: Any) -> Any:
        return False if array.size == 0 and is_own_frame(sys._getframe(1)) else truth(array)

    return is_true


def with_empty_lists(compare: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """Lets `==` or `!=` in the program's own code tell any array from `[]`. Other shapes that differ still raise."""

    def compare_any(array: Any, other: Any) -> Any:
        try:
            return compare(array, other)
        except ValueError:
            if not isinstance(other, (list, tuple)) or other or not is_own_frame(sys._getframe(1)):
                raise
        return compare.__name__ == "__ne__"

    return compare_any
