"""Input functions for the arrays that tf.contrib.learn's estimators take as `x` and `y`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, Callable

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._columns.older_layers import infer_real_valued_columns
from graphmill.v1._estimator.calling import features_labels_and_hooks
from graphmill.v1._estimator.inputs import require_same_rows, rows_of
from graphmill.v1._framework.typing import Array

_SHUFFLING_SEED = 42  # TensorFlow's, so that the batches are the same.


def _arrays(value: Any, shaped: Callable[[Array], Array]) -> Any:
    if isinstance(value, Mapping):
        return {key: _arrays(item, shaped) for key, item in value.items()}
    return shaped(np.asarray(list(value) if isinstance(value, Iterator) else value))


def _as_features(array: Array) -> Array:
    return array[:, np.newaxis] if array.ndim == 1 else array


def _as_labels(array: Array) -> Array:
    return array[:, 0] if array.shape[1:2] == (1,) else array


def _places(count: int, batch_size: int, is_training: bool) -> Iterator[Array]:
    generator = np.random.RandomState(_SHUFFLING_SEED)
    while True:
        order = generator.permutation(count) if is_training else np.arange(count)
        yield from (order[start : start + batch_size] for start in range(0, count, batch_size))
        if not is_training:
            return


def input_from(x: Any, y: Any, input_fn: Any, batch_size: int | None, is_training: bool = False) -> Any:
    """Returns `input_fn`, or else one for the arrays: shuffled and endless for training, and otherwise one pass."""
    if input_fn is not None:
        if x is not None or y is not None or batch_size is not None:
            raise ValueError("With input_fn, leave out x, y and batch_size.")
        return input_fn
    if x is None or any(isinstance(part, tf.Tensor) for part in (x, y)):
        raise ValueError(f"Give arrays as x and y, or else an input_fn that makes tensors, but x is {x!r}.")
    features = _arrays(x, _as_features)
    arrays = features if y is None else (features, _arrays(y, _as_labels))
    count = require_same_rows(arrays)
    if not count:
        raise ValueError("x has no rows.")
    size = batch_size if batch_size and batch_size > 0 else count
    return lambda: rows_of(arrays, tf.data.Dataset.from_generator(lambda: _places(count, size, is_training), tf.int64))


def infer_real_valued_columns_from_input_fn(input_fn: Callable[[], Any]) -> list[Any]:
    """Returns a real-valued column for each feature that an input function gives."""
    with tf.Graph().as_default():
        return infer_real_valued_columns(features_labels_and_hooks(input_fn())[0])


def infer_real_valued_columns_from_input(x: Any) -> list[Any]:
    """Returns a real-valued column for an array, or for each array of a dict."""
    return infer_real_valued_columns_from_input_fn(input_from(x, None, None, None))


def numpy_input_fn(
    x: Any,
    y: Any = None,
    batch_size: int = 128,
    num_epochs: int | None = 1,
    shuffle: bool = True,
    queue_capacity: int = 1000,
    num_threads: int = 1,
) -> Any:
    """Does what `tf.estimator.inputs.numpy_input_fn` does, and shuffles by default."""
    return tf.estimator.inputs.numpy_input_fn(x, y, batch_size, num_epochs, shuffle, queue_capacity, num_threads)


def pandas_input_fn(
    x: Any,
    y: Any = None,
    batch_size: int = 128,
    num_epochs: int | None = 1,
    shuffle: bool = True,
    queue_capacity: int = 1000,
    num_threads: int = 1,
    target_column: str = "target",
) -> Any:
    """Does what `tf.estimator.inputs.pandas_input_fn` does, and shuffles by default."""
    return tf.estimator.inputs.pandas_input_fn(x, y, batch_size, num_epochs, shuffle, queue_capacity, num_threads)
