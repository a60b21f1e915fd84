"""keras.utils' functions on arrays."""

from __future__ import annotations

from typing import Any

import numpy as np

from graphmill.v1._keras.names import keras_export


@keras_export("utils")
def to_categorical(y: Any, num_classes: int | None = None, dtype: Any = "float32", nb_classes: Any = None) -> Any:
    """Turns class numbers into rows that are 1 at that number and 0 elsewhere."""
    numbers = np.array(y, dtype=int)
    numbers = numbers[..., 0] if numbers.ndim > 1 and numbers.shape[-1] == 1 else numbers
    rows = np.zeros((numbers.size, num_classes or nb_classes or numbers.max() + 1), dtype)
    rows[np.arange(numbers.size), numbers.ravel()] = 1
    return rows.reshape(*numbers.shape, rows.shape[1])


@keras_export("utils")
def normalize(x: Any, axis: int = -1, order: int = 2) -> Any:
    """Scales the vectors along an axis to length 1. Zeros stay."""
    lengths = np.linalg.norm(x, order, axis, keepdims=True)
    return x / np.where(lengths == 0, 1, lengths)
