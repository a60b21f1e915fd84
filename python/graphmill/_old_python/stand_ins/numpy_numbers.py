"""Arrays of one element as Python numbers, as in `"%f" % loss`, which NumPy 2.4 refuses unless they have no axes."""

from __future__ import annotations

from typing import Any, Callable

import numpy as np

_Conversion = Callable[[Any], Any]


def of_any_rank(convert: _Conversion) -> _Conversion:
    """Lets a conversion such as `ndarray.__float__` take any array of one element."""
    if np.lib.NumpyVersion(np.__version__) < "2.4.0":
        return convert

    def convert_one_element(array: Any) -> Any:
        return convert(np.ndarray.view(array, np.ndarray).reshape(()) if array.ndim and array.size == 1 else array)

    return convert_one_element
