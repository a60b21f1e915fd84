"""Input functions that feed NumPy arrays and pandas tables, which never become constants of the graph."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Callable

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._framework.typing import Array


def _require_decided(shuffle: Any) -> None:
    if not isinstance(shuffle, bool):
        raise ValueError(f"shuffle must be True, as for training, or False, as for predicting, but is {shuffle!r}.")


def require_same_rows(arrays: Any) -> int:
    """Returns the number of rows, which each array of a structure must have."""
    sizes = tf.nest.map_structure(len, arrays)
    counts: set[int] = set(tf.nest.flatten(sizes))
    if len(counts) != 1:
        raise ValueError(f"x and y must all have the same number of rows, but they have {sizes}.")
    return counts.pop()


def _dtype_of(array: Array) -> Any:
    return tf.string if array.dtype.kind in "OSU" else tf.as_dtype(array.dtype)


def rows_of(arrays: Any, places: Any, batch_size: int | None = None) -> Any:
    """Returns tensors in the structure of `arrays`, with the rows that the dataset `places` names next."""
    flat = tf.nest.flatten(arrays)
    chosen = tf.data.make_one_shot_iterator(places).get_next()
    tensors = tf.py_func(lambda rows: [array[rows] for array in flat], [chosen], list(map(_dtype_of, flat)))
    for tensor, array in zip(tensors, flat):
        tensor.set_shape([batch_size, *array.shape[1:]])
    return tf.nest.pack_sequence_as(arrays, tensors)


def _as_arrays(value: Any, role: str) -> Any:
    if not isinstance(value, Mapping):
        return np.asarray(value)
    if not value:
        raise ValueError(f"{role} is an empty dict.")
    return {key: np.asarray(value[key]) for key in value}


def numpy_input_fn(
    x: Any,
    y: Any = None,
    batch_size: int = 128,
    num_epochs: int | None = 1,
    shuffle: bool | None = None,
    queue_capacity: int = 1000,
    num_threads: int = 1,
) -> Callable[[], Any]:
    """Returns an input function for batches of `x`, or of (x, y). Each is an array or a dict of arrays.

    `shuffle` must be given. A batch may span two epochs, and with `num_epochs=None` the input never ends.
    """
    _require_decided(shuffle)

    def input_fn() -> Any:
        if not isinstance(x, (Mapping, np.ndarray)):
            raise TypeError(f"x must be an array or a dict of arrays, but is a {type(x).__name__}.")
        arrays = _as_arrays(x, "x") if y is None else (_as_arrays(x, "x"), _as_arrays(y, "y"))
        count = require_same_rows(arrays)
        places = tf.data.Dataset.range(count)
        if shuffle:
            places = places.shuffle(max(count, 1))
        if num_epochs is None:
            return rows_of(arrays, places.repeat().batch(batch_size), batch_size)
        # Each of TensorFlow's threads goes through all the epochs.
        return rows_of(arrays, places.repeat(num_epochs * num_threads).batch(batch_size))

    return input_fn


def _columns(table: Any) -> Any:
    return {name: table[name].to_numpy() for name in table.columns} if hasattr(table, "columns") else table.to_numpy()


def pandas_input_fn(
    x: Any,
    y: Any = None,
    batch_size: int = 128,
    num_epochs: int | None = 1,
    shuffle: bool | None = None,
    queue_capacity: int = 1000,
    num_threads: int = 1,
    target_column: str = "target",
) -> Callable[[], Any]:
    """Does what `numpy_input_fn` does for the columns of a DataFrame. `y` is a Series or a DataFrame."""
    _require_decided(shuffle)
    if y is not None and not x.index.equals(y.index):
        raise ValueError(f"x and y must have the same index, but have {x.index} and {y.index}.")
    labels = None if y is None else _columns(y.copy())
    return numpy_input_fn(_columns(x.copy()), labels, batch_size, num_epochs, shuffle, queue_capacity, num_threads)
