"""tf.contrib.layers' columns. They are those of tf.feature_column with other names, defaults and hashes."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._columns import categorical, combined, embedding, numeric
from graphmill.v1._columns.base import CategoricalColumn, LazyBuilder, require_columns, require_positive
from graphmill.v1._sparse.crosses import sparse_feature_cross


class OlderColumn:
    """Marks these columns. Their layers order them by kind, as `_label` names it."""

    _label = ""


class _RealValued(numeric.NumericColumn, OlderColumn):
    _label = "real valued"
    column_name = property(lambda column: column.key)
    dimension = property(lambda column: column.shape[0])


class _Bucketized(numeric.BucketizedColumn, OlderColumn):
    _label = "bucketized"


@dataclass(frozen=True)
class _Sparse(CategoricalColumn, OlderColumn):
    """A categorical column that also says how a linear model combines an example's weights."""

    ids: categorical.KeyedColumn
    combiner: str
    _label: str
    column_name = property(lambda column: column.name)
    length = property(lambda column: column.num_buckets)

    @property
    def name(self) -> str:
        return self.ids.name

    @property
    def parse_example_spec(self) -> dict[str, Any]:
        return self.ids.parse_example_spec

    @property
    def num_buckets(self) -> int:
        return self.ids.num_buckets

    def _transform_feature(self, inputs: LazyBuilder) -> Any:
        return inputs.get(self.ids)


class _Remainders(categorical.HashedCategoricalColumn):
    def _ids_of(self, values: Any) -> Any:
        return values % self.hash_bucket_size


class _Weighted(combined.WeightedCategoricalColumn, OlderColumn):
    _label = "weighted"
    combiner = property(lambda column: column.categorical_column.combiner)


@dataclass(frozen=True)
class _Crossed(combined.CrossedColumn, OlderColumn):
    combiner: str
    _label = "crossed"

    def _transform_feature(self, inputs: LazyBuilder) -> Any:
        crossed = [
            inputs.get(leaf.name) if isinstance(leaf, _Sparse) else leaf._get_sparse_tensors(inputs).id_tensor
            for leaf in self._leaves()
        ]
        return sparse_feature_cross(crossed, True, self.hash_bucket_size, hash_key=self.hash_key)


class _OneHot(embedding.IndicatorColumn, OlderColumn):
    _label = "one hot"

    @property
    def name(self) -> str:
        return f"{self.categorical_column.name}_one_hot"


class _Embedding(embedding.EmbeddingColumn, OlderColumn):
    _label = "embedding"

    @property
    def _weights_name(self) -> str:
        return "weights"


class _SharedEmbedding(embedding.SharedEmbeddingColumn, OlderColumn):
    _label = "embedding"

    @property
    def _var_scope_name(self) -> str:
        return self.name

    @property
    def _weights_name(self) -> str:
        return self.shared_embedding_collection_name


def real_valued_column(
    column_name: str,
    dimension: int = 1,
    default_value: Any = None,
    dtype: Any = tf.float32,
    normalizer: Callable[[Any], Any] | None = None,
) -> Any:
    """Returns a column of `dimension` numbers. The name "" stands for features that are one tensor."""
    return _RealValued(**vars(numeric.numeric_column(column_name, [dimension], default_value, dtype, normalizer)))


def bucketized_column(source_column: Any, boundaries: Sequence[float]) -> Any:
    """Returns a column for the range that each number of a real-valued column is in."""
    return _Bucketized(**vars(numeric.bucketized_column(source_column, boundaries)))


def sparse_column_with_hash_bucket(
    column_name: str, hash_bucket_size: int, combiner: str = "sum", dtype: Any = tf.string
) -> Any:
    """Returns a column whose ids are hashes of strings or integers."""
    ids = categorical.categorical_column_with_hash_bucket(column_name, hash_bucket_size, dtype)
    return _Sparse(ids, combiner, "sparse hashed")


def sparse_column_with_integerized_feature(
    column_name: str, bucket_size: int, combiner: str = "sum", dtype: Any = tf.int64
) -> Any:
    """Returns a column whose ids are integers modulo `bucket_size`."""
    require_positive("bucket_size", bucket_size)
    if not tf.as_dtype(dtype).is_integer:
        raise ValueError(f"The column '{column_name}' must read integers, but its dtype is {dtype!r}.")
    return _Sparse(_Remainders(column_name, bucket_size, tf.as_dtype(dtype)), combiner, "sparse integers")


def sparse_column_with_keys(
    column_name: str, keys: Iterable[Any], default_value: int = -1, combiner: str = "sum", dtype: Any = tf.string
) -> Any:
    """Returns a column whose ids are places among `keys`."""
    ids = categorical.categorical_column_with_vocabulary_list(column_name, keys, dtype, default_value)
    return _Sparse(ids, combiner, "sparse keys")


def sparse_column_with_vocabulary_file(
    column_name: str,
    vocabulary_file: Any,
    num_oov_buckets: int = 0,
    vocab_size: int | None = None,
    default_value: int = -1,
    combiner: str = "sum",
    dtype: Any = tf.string,
) -> Any:
    """Returns a column whose ids are line numbers in a file."""
    arguments = (vocabulary_file, vocab_size, num_oov_buckets, None if num_oov_buckets else default_value, dtype)
    ids = categorical.categorical_column_with_vocabulary_file(column_name, *arguments)
    return _Sparse(ids, combiner, "sparse vocabulary")


def weighted_sparse_column(sparse_id_column: Any, weight_column_name: str, dtype: Any = tf.float32) -> Any:
    """Returns a column in which each id counts as much as the feature `weight_column_name` says."""
    return _Weighted(**vars(combined.weighted_categorical_column(sparse_id_column, weight_column_name, dtype)))


def crossed_column(
    columns: Iterable[Any], hash_bucket_size: int, combiner: str = "sum", *, hash_key: int | None = None
) -> Any:
    """Returns a column that hashes each combination of the values of sparse, bucketized or crossed columns."""
    parts = list(columns)
    require_columns(parts, CategoricalColumn, "Bucketize a real-valued column before it is crossed.")
    cross = combined.crossed_column(sorted(parts, key=lambda part: part.name), hash_bucket_size, hash_key)
    return _Crossed(**vars(cross), combiner=combiner)


def one_hot_column(sparse_id_column: Any) -> Any:
    """Returns a dense column that counts how often an example has each id."""
    return _OneHot(**vars(embedding.indicator_column(sparse_id_column)))


def _initializer(given: Any, ids: Any) -> Any:
    require_columns([ids], CategoricalColumn, "Only ids can be embedded.")
    return given or tf.truncated_normal_initializer(stddev=1 / math.sqrt(ids.num_buckets))


def embedding_column(
    sparse_id_column: Any,
    dimension: int,
    combiner: str = "mean",
    initializer: Any = None,
    ckpt_to_load_from: Any = None,
    tensor_name_in_ckpt: str | None = None,
    max_norm: float | None = None,
    trainable: bool = True,
) -> Any:
    """Returns a dense column with a learnt vector for each id. By default their spread falls with the count of ids."""
    settings = (
        _initializer(initializer, sparse_id_column),
        ckpt_to_load_from,
        tensor_name_in_ckpt,
        max_norm,
        trainable,
    )
    return _Embedding(**vars(embedding.embedding_column(sparse_id_column, dimension, combiner, *settings)))


def shared_embedding_columns(
    sparse_id_columns: Iterable[Any],
    dimension: int,
    combiner: str = "mean",
    shared_embedding_name: str | None = None,
    initializer: Any = None,
    ckpt_to_load_from: Any = None,
    tensor_name_in_ckpt: str | None = None,
    max_norm: float | None = None,
    trainable: bool = True,
) -> tuple[Any, ...]:
    """Returns an embedding column for each of several sparse columns. They all use one variable."""
    ids = list(sparse_id_columns)
    settings = (shared_embedding_name, ckpt_to_load_from, tensor_name_in_ckpt, max_norm, trainable)
    shared = embedding.shared_embedding_columns(ids, dimension, combiner, _initializer(initializer, ids[0]), *settings)
    return tuple(_SharedEmbedding(**vars(column)) for column in shared)
