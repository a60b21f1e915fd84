"""Categorical columns that are made of several features: weighted ones and crosses."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._columns.base import (
    CategoricalColumn,
    IdWeightPair,
    LazyBuilder,
    require_columns,
    require_positive,
    with_values,
)
from graphmill.v1._columns.categorical import HashedCategoricalColumn
from graphmill.v1._framework.tracebacks import entry_point


@dataclass(frozen=True)
class WeightedCategoricalColumn(CategoricalColumn):
    """The ids of another column, with weights from a feature of the same shape."""

    categorical_column: CategoricalColumn
    weight_feature_key: str
    dtype: Any

    @property
    def name(self) -> str:
        """Names both the ids and the weights."""
        return f"{self.categorical_column.name}_weighted_by_{self.weight_feature_key}"

    @property
    def parse_example_spec(self) -> dict[str, Any]:
        """That of its ids, and a feature of any length for the weights."""
        spec = self.categorical_column.parse_example_spec
        if self.weight_feature_key in spec:
            raise ValueError(f"The feature '{self.weight_feature_key}' cannot hold both the ids and their weights.")
        return {**spec, self.weight_feature_key: tf.VarLenFeature(self.dtype)}

    @property
    def num_buckets(self) -> int:
        """That of its ids."""
        return self.categorical_column.num_buckets

    @property
    def _is_sequence(self) -> bool:
        return self.categorical_column._is_sequence

    def _transform_feature(self, inputs: LazyBuilder) -> IdWeightPair:
        ids = self.categorical_column._get_sparse_tensors(inputs).id_tensor
        weights = inputs.get(self.weight_feature_key)
        if weights.dtype.base_dtype != self.dtype:
            raise ValueError(
                f"The weights '{self.weight_feature_key}' should be {self.dtype.name}, but are {weights.dtype.name}."
            )
        if isinstance(weights, tf.SparseTensor):
            values = weights.values
        else:
            values = tf.gather_nd(tf.reshape(weights, ids.dense_shape), ids.indices)
        return IdWeightPair(ids, with_values(ids, tf.cast(values, tf.float32)))

    def _get_sparse_tensors(
        self, inputs: LazyBuilder, weight_collections: Any = None, trainable: Any = None
    ) -> IdWeightPair:
        pair: IdWeightPair = inputs.get(self)
        return pair


@dataclass(frozen=True)
class CrossedColumn(CategoricalColumn):
    """Ids from a hash of each combination of one value from every feature or column in `keys`."""

    keys: tuple[Any, ...]
    hash_bucket_size: int
    hash_key: int | None

    @property
    def name(self) -> str:
        """The names of what it crosses, in order and joined by "_X_"."""
        return "_X_".join(sorted(leaf if isinstance(leaf, str) else leaf.name for leaf in self._leaves()))

    @property
    def parse_example_spec(self) -> dict[str, Any]:
        """Those of its columns. A plain key stands for strings."""
        spec: dict[str, Any] = {}
        for leaf in self._leaves():
            spec.update({leaf: tf.VarLenFeature(tf.string)} if isinstance(leaf, str) else leaf.parse_example_spec)
        return spec

    @property
    def num_buckets(self) -> int:
        """The number of hash buckets."""
        return self.hash_bucket_size

    def _leaves(self) -> Iterator[Any]:
        for key in self.keys:
            yield from key._leaves() if isinstance(key, CrossedColumn) else [key]

    def _transform_feature(self, inputs: LazyBuilder) -> Any:
        crossed = []
        for leaf in self._leaves():
            values, weights = (inputs.get(leaf), None) if isinstance(leaf, str) else leaf._get_sparse_tensors(inputs)
            if weights is not None:
                raise ValueError(f"A cross has no weights, so it cannot include the column '{leaf.name}'.")
            crossed.append(values)
        return tf.sparse.cross_hashed(crossed, self.hash_bucket_size, self.hash_key)


@entry_point
def weighted_categorical_column(
    categorical_column: CategoricalColumn, weight_feature_key: str, dtype: Any = tf.float32
) -> WeightedCategoricalColumn:
    """Returns a column in which each id counts as much as the same place of the feature `weight_feature_key` says."""
    require_columns([categorical_column], CategoricalColumn, "Only ids can have weights.")
    if dtype is None or not (tf.as_dtype(dtype).is_integer or tf.as_dtype(dtype).is_floating):
        raise ValueError(f"The dtype of weights must be an integer or a float, but is {dtype!r}.")
    return WeightedCategoricalColumn(categorical_column, weight_feature_key, tf.as_dtype(dtype))


@entry_point
def crossed_column(keys: Iterable[Any], hash_bucket_size: int, hash_key: int | None = None) -> CrossedColumn:
    """Returns a column that hashes each combination of values. `keys` holds features' keys and categorical columns."""
    require_positive("hash_bucket_size", hash_bucket_size)
    parts = tuple(keys or ())
    if len(parts) < 2:
        raise ValueError(f"A cross needs two or more keys, but got {keys!r}.")
    columns = [part for part in parts if not isinstance(part, str)]
    require_columns(columns, CategoricalColumn, "Bucketize a numeric column before it is crossed.")
    for column in columns:
        if isinstance(column, HashedCategoricalColumn):
            raise ValueError(f"A cross hashes by itself. Give it the key '{column.key}' in place of the hashed column.")
    return CrossedColumn(parts, int(hash_bucket_size), hash_key)
