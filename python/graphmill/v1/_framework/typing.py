"""Names for the many kinds of value that TensorFlow's functions accept."""

from __future__ import annotations

from typing import Any

from numpy import dtype, ndarray

TensorLike = Any  # What convert_to_tensor takes. Users can register their own types.
DTypeLike = Any  # What as_dtype takes.
ShapeLike = Any  # What TensorShape takes.
Array = ndarray[Any, dtype[Any]]
