"""Columns with a value for each step of a sequence."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._columns import categorical
from graphmill.v1._columns.base import (
    CategoricalColumn,
    IdWeightPair,
    LazyBuilder,
    ordered_columns,
    width_of,
)
from graphmill.v1._columns.numeric import NumericColumn, numeric_column
from graphmill.v1._framework.tracebacks import entry_point


@dataclass(frozen=True)
class SequenceCategoricalColumn(CategoricalColumn):
    """Ids of the shape [batch, step, ids]."""

    categorical_column: CategoricalColumn

    @property
    def name(self) -> str:
        """The feature's key."""
        return self.categorical_column.name

    @property
    def parse_example_spec(self) -> dict[str, Any]:
        """A feature of any length."""
        return self.categorical_column.parse_example_spec

    @property
    def num_buckets(self) -> int:
        """One more than the largest id."""
        return self.categorical_column.num_buckets

    @property
    def _is_sequence(self) -> bool:
        return True

    def _transform_feature(self, inputs: LazyBuilder) -> Any:
        return inputs.get(self.categorical_column)

    def _get_sparse_tensors(
        self, inputs: LazyBuilder, weight_collections: Any = None, trainable: Any = None
    ) -> IdWeightPair:
        ids = inputs.get(self)
        shape = ids.dense_shape
        return IdWeightPair(tf.sparse.reshape(ids, [shape[0], shape[1], tf.reduce_prod(shape[2:])]), None)


@dataclass(frozen=True)
class SequenceNumericColumn(NumericColumn):
    """Numbers from a sparse feature, padded with `default_value` to the shape [batch, step, *shape]."""

    @property
    def parse_example_spec(self) -> dict[str, Any]:
        """A feature of any length."""
        return {self.key: tf.VarLenFeature(self.dtype)}

    @property
    def _is_sequence(self) -> bool:
        return True

    def _transform_feature(self, inputs: LazyBuilder) -> Any:
        feature = inputs.get(self.key)
        if not isinstance(feature, tf.SparseTensor):
            raise TypeError(f"The sequence '{self.key}' must be a SparseTensor, which says where each one ends.")
        return feature if self.normalizer_fn is None else self.normalizer_fn(feature)

    def _get_dense_tensor(self, inputs: LazyBuilder, weight_collections: Any = None, trainable: Any = None) -> Any:
        padded = tf.sparse.to_dense(tf.cast(inputs.get(self), tf.float32), self.default_value)
        return tf.reshape(padded, [tf.shape(padded)[0], -1, *self.shape])


def _lengths(column: Any, inputs: LazyBuilder) -> Any:
    if isinstance(column, SequenceNumericColumn):
        sparse = inputs.get(column)
        values_per_step = width_of(column) if sparse.get_shape().ndims == 2 else 1
    else:
        sparse, values_per_step = column.categorical_column._get_sparse_tensors(inputs).id_tensor, 1
    steps = sparse.indices[:, 1] // values_per_step + 1
    return tf.maximum(tf.unsorted_segment_max(steps, sparse.indices[:, 0], sparse.dense_shape[0]), 0)


def require_sequences(columns: Iterable[Any]) -> None:
    """Raises ValueError unless each column gives floats for each step."""
    for column in columns:
        if not column._is_sequence or isinstance(column, CategoricalColumn):
            raise ValueError(
                f"Expected a sequence of numbers, or an embedding or indicator of one, but got {column!r}."
            )


def joined_steps(tensors: Mapping[Any, Any], inputs: LazyBuilder) -> tuple[Any, Any]:
    """Returns what each column gave, joined to the shape [batch, step, width], and the sequences' lengths."""
    parts = [tf.reshape(x, [tf.shape(x)[0], tf.shape(x)[1], width_of(column)]) for column, x in tensors.items()]
    first, *others = (_lengths(column, inputs) for column in tensors)
    message = "The sequences of all columns must have the same lengths."
    with tf.control_dependencies([tf.assert_equal(first, other, message=message) for other in others]):
        lengths = tf.identity(first)
    return tf.concat(parts, -1), lengths


@entry_point
def sequence_input_layer(
    features: Mapping[str, Any], feature_columns: Iterable[Any], weight_collections: Any = None, trainable: bool = True
) -> tuple[Any, Any]:
    """Returns the columns joined to the shape [batch, step, width], and the lengths, on which they must agree."""
    columns, inputs = ordered_columns(feature_columns), LazyBuilder(features)
    collections = list({*(weight_collections or []), tf.GraphKeys.GLOBAL_VARIABLES})
    require_sequences(columns)
    tensors = {}
    with tf.variable_scope(None, "sequence_input_layer"):
        for column in columns:
            with tf.variable_scope(None, column._var_scope_name):
                tensors[column] = column._get_dense_tensor(inputs, collections, trainable)
        return joined_steps(tensors, inputs)


def sequence_numeric_column(
    key: str,
    shape: Any = (1,),
    default_value: float = 0.0,
    dtype: Any = tf.float32,
    normalizer_fn: Callable[[Any], Any] | None = None,
) -> SequenceNumericColumn:
    """Returns a column with numbers of this shape at each step. `default_value` pads the shorter sequences."""
    step = numeric_column(key, shape, None, dtype, normalizer_fn)
    return SequenceNumericColumn(key, step.shape, float(default_value), step.dtype, normalizer_fn)


def sequence_categorical_column_with_hash_bucket(
    key: str, hash_bucket_size: int, dtype: Any = tf.string
) -> SequenceCategoricalColumn:
    """Returns a `categorical_column_with_hash_bucket` whose values are steps."""
    return SequenceCategoricalColumn(categorical.categorical_column_with_hash_bucket(key, hash_bucket_size, dtype))


def sequence_categorical_column_with_identity(
    key: str, num_buckets: int, default_value: int | None = None
) -> SequenceCategoricalColumn:
    """Returns a `categorical_column_with_identity` whose values are steps."""
    return SequenceCategoricalColumn(categorical.categorical_column_with_identity(key, num_buckets, default_value))


def sequence_categorical_column_with_vocabulary_list(
    key: str, vocabulary_list: Iterable[Any], dtype: Any = None, default_value: int = -1, num_oov_buckets: int = 0
) -> SequenceCategoricalColumn:
    """Returns a `categorical_column_with_vocabulary_list` whose values are steps."""
    arguments = (key, vocabulary_list, dtype, default_value, num_oov_buckets)
    return SequenceCategoricalColumn(categorical.categorical_column_with_vocabulary_list(*arguments))


def sequence_categorical_column_with_vocabulary_file(
    key: str,
    vocabulary_file: Any,
    vocabulary_size: int | None = None,
    num_oov_buckets: int = 0,
    default_value: int | None = None,
    dtype: Any = tf.string,
) -> SequenceCategoricalColumn:
    """Returns a `categorical_column_with_vocabulary_file` whose values are steps."""
    arguments = (key, vocabulary_file, vocabulary_size, num_oov_buckets, default_value, dtype)
    return SequenceCategoricalColumn(categorical.categorical_column_with_vocabulary_file(*arguments))
