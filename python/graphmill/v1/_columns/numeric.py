"""Columns of numbers, as they are or cut into ranges."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Callable

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._columns.base import CategoricalColumn, DenseColumn, IdWeightPair, LazyBuilder
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.tracebacks import entry_point


@dataclass(frozen=True)
class NumericColumn(DenseColumn):
    """A feature of numbers, as float32."""

    key: str
    shape: tuple[int, ...]
    default_value: Any
    dtype: Any
    normalizer_fn: Callable[[Any], Any] | None

    @property
    def name(self) -> str:
        """The feature's key."""
        return self.key

    @property
    def parse_example_spec(self) -> dict[str, Any]:
        """A feature of a fixed length."""
        return {self.key: tf.FixedLenFeature(self.shape, self.dtype, self.default_value)}

    @property
    def variable_shape(self) -> Any:
        """The shape of one example."""
        return tf.TensorShape(self.shape)

    def _transform_feature(self, inputs: LazyBuilder) -> Any:
        feature = inputs.get(self.key)
        if isinstance(feature, tf.SparseTensor):
            raise ValueError(f"A numeric column reads a dense tensor, but the feature '{self.key}' is sparse.")
        return tf.cast(feature if self.normalizer_fn is None else self.normalizer_fn(feature), tf.float32)


@dataclass(frozen=True)
class BucketizedColumn(DenseColumn, CategoricalColumn):
    """The range that each number is in: one-hot as a dense column, and an id as a categorical one."""

    source_column: NumericColumn
    boundaries: tuple[float, ...]

    @property
    def name(self) -> str:
        """The source's name with "_bucketized"."""
        return f"{self.source_column.name}_bucketized"

    @property
    def parse_example_spec(self) -> dict[str, Any]:
        """That of its source."""
        return self.source_column.parse_example_spec

    @property
    def variable_shape(self) -> Any:
        """The source's shape, with an axis for the ranges."""
        return tf.TensorShape([*self.source_column.shape, self._ranges])

    @property
    def num_buckets(self) -> int:
        """Each of an example's numbers has ids of its own."""
        return self._ranges * self.source_column.shape[0]

    @property
    def _ranges(self) -> int:
        return len(self.boundaries) + 1

    def _transform_feature(self, inputs: LazyBuilder) -> Any:
        return apply_tensor_op(
            "Bucketize", inputs.get(self.source_column), boundaries=list(map(float, self.boundaries))
        )

    def _get_dense_tensor(self, inputs: LazyBuilder, weight_collections: Any = None, trainable: Any = None) -> Any:
        return tf.one_hot(inputs.get(self), self._ranges)

    def _get_sparse_tensors(
        self, inputs: LazyBuilder, weight_collections: Any = None, trainable: Any = None
    ) -> IdWeightPair:
        width = self.source_column.shape[0]
        ids = tf.reshape(inputs.get(self), [-1, width]) + self._ranges * tf.range(width)
        places = tf.where(tf.ones_like(ids, tf.bool))
        return IdWeightPair(tf.SparseTensor(places, tf.reshape(ids, [-1]), tf.shape(ids, out_type=tf.int64)), None)


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value


def _checked_default(key: str, value: Any, shape: tuple[int, ...], dtype: Any) -> Any:
    if value is None:
        return None
    array = np.asarray(value)
    if array.dtype.kind not in ("biuf" if dtype.is_floating else "biu"):
        raise TypeError(f"The default_value of '{key}' must be of its dtype, {dtype.name}, but is {value!r}.")
    if array.ndim and array.shape != shape:
        raise ValueError(f"The default_value of '{key}' must be a scalar or have its shape, {shape}, but is {value!r}.")
    return _as_tuples(np.broadcast_to(array, shape).tolist())


def require_key(key: Any) -> None:
    """Raises ValueError unless this can be the key of a feature."""
    if not isinstance(key, str):
        raise ValueError(f"A feature's key must be a string, but is {key!r}.")


@entry_point
def numeric_column(
    key: str,
    shape: Any = (1,),
    default_value: Any = None,
    dtype: Any = tf.float32,
    normalizer_fn: Callable[[Any], Any] | None = None,
) -> NumericColumn:
    """Returns a column with numbers of this shape for each example. `default_value` and `dtype` are for parsing."""
    require_key(key)
    sizes, dtype = (shape,) if isinstance(shape, (int, np.integer)) else tuple(shape), tf.as_dtype(dtype)
    if not all(hasattr(size, "__index__") for size in sizes):
        raise TypeError(f"The shape of '{key}' must hold integers, but is {shape!r}.")
    sizes = tuple(map(int, sizes))
    if any(size < 1 for size in sizes):
        raise ValueError(f"The shape of '{key}' must hold positive sizes, but is {shape!r}.")
    if not (dtype.is_integer or dtype.is_floating):
        raise ValueError(f"The dtype of the numeric column '{key}' must be an integer or a float, but is {dtype.name}.")
    if normalizer_fn is not None and not callable(normalizer_fn):
        raise TypeError(f"normalizer_fn must be a function, but is {normalizer_fn!r}.")
    return NumericColumn(key, sizes, _checked_default(key, default_value, sizes, dtype), dtype, normalizer_fn)


@entry_point
def bucketized_column(source_column: NumericColumn, boundaries: Sequence[float]) -> BucketizedColumn:
    """Returns a column for the range that each number is in. A range includes its lower boundary."""
    if not isinstance(source_column, NumericColumn) or len(source_column.shape) != 1:
        raise ValueError(f"source_column must be a numeric column of one dimension, but is {source_column!r}.")
    edges = tuple(boundaries) if isinstance(boundaries, (list, tuple, np.ndarray)) else ()
    if not edges or any(low >= high for low, high in zip(edges, edges[1:])):
        raise ValueError(f"boundaries must be a list of numbers that increase, but is {boundaries!r}.")
    return BucketizedColumn(source_column, edges)
