"""Dense columns that are made from categorical ones: indicators and embeddings."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._columns.base import CategoricalColumn, DenseColumn, LazyBuilder, require_columns, require_positive
from graphmill.v1._columns.combined import WeightedCategoricalColumn
from graphmill.v1._framework.tracebacks import entry_point

_COMBINERS = ("mean", "sqrtn", "sum")


@dataclass(frozen=True)
class WrappingColumn(DenseColumn):
    """A dense column that is made from the ids of a categorical one."""

    categorical_column: CategoricalColumn

    @property
    def parse_example_spec(self) -> dict[str, Any]:
        """That of its ids."""
        return self.categorical_column.parse_example_spec

    @property
    def _is_sequence(self) -> bool:
        return self.categorical_column._is_sequence

    def _transform_feature(self, inputs: LazyBuilder) -> Any:
        return inputs.get(self.categorical_column)


@dataclass(frozen=True)
class IndicatorColumn(WrappingColumn):
    """How often each id occurs in an example, or the sum of its weights."""

    @property
    def name(self) -> str:
        """The name of its ids with "_indicator"."""
        return f"{self.categorical_column.name}_indicator"

    @property
    def variable_shape(self) -> Any:
        """One row with a place for each id."""
        return tf.TensorShape([1, self.categorical_column.num_buckets])

    def _transform_feature(self, inputs: LazyBuilder) -> Any:
        ids, weights = self.categorical_column._get_sparse_tensors(inputs)
        buckets, values = self.categorical_column.num_buckets, tf.cast(ids.values, tf.int64)
        amounts = tf.ones_like(values, tf.float32) if weights is None else weights.values
        places = tf.concat([ids.indices[:, :-1], values[:, tf.newaxis]], 1)
        is_known = (values >= 0) & (values < buckets)
        shape = tf.concat([ids.dense_shape[:-1], [buckets]], 0)
        counts = tf.scatter_nd(tf.boolean_mask(places, is_known), tf.boolean_mask(amounts, is_known), shape)
        counts.set_shape(ids.get_shape()[:-1].concatenate([buckets]))
        return counts


@dataclass(frozen=True)
class EmbeddingColumn(WrappingColumn):
    """A learnt vector for each id, combined over an example's ids."""

    dimension: int
    combiner: str
    initializer: Any
    ckpt_to_load_from: Any
    tensor_name_in_ckpt: str | None
    max_norm: float | None
    trainable: bool

    @property
    def name(self) -> str:
        """The name of its ids with "_embedding"."""
        return f"{self.categorical_column.name}_embedding"

    @property
    def variable_shape(self) -> Any:
        """The shape of one vector."""
        return tf.TensorShape([self.dimension])

    @property
    def _weights_name(self) -> str:
        return "embedding_weights"

    def _weights(self, collections: Any, trainable: bool) -> Any:
        weights = tf.get_variable(
            self._weights_name,
            [self.categorical_column.num_buckets, self.dimension],
            tf.float32,
            self.initializer,
            trainable=self.trainable and trainable,
            collections=collections,
        )
        return self._started(weights)

    def _started(self, weights: Any) -> Any:
        """Returns its variable, which now starts from the checkpoint if there is one."""
        if self.ckpt_to_load_from is not None:
            tf.train.init_from_checkpoint(self.ckpt_to_load_from, {self.tensor_name_in_ckpt: weights})
        return weights

    def _embedded(self, inputs: LazyBuilder, weights: Any) -> Any:
        ids, id_weights = self.categorical_column._get_sparse_tensors(inputs)
        return tf.nn.safe_embedding_lookup_sparse(weights, ids, id_weights, self.combiner, max_norm=self.max_norm)

    def _get_dense_tensor(self, inputs: LazyBuilder, weight_collections: Any = None, trainable: Any = None) -> Any:
        return self._embedded(inputs, self._weights(weight_collections, trainable is not False))


@dataclass(frozen=True)
class SharedEmbeddingColumn(EmbeddingColumn):
    """An embedding whose variable is made once in each graph, by the first of the columns that share it."""

    shared_embedding_collection_name: str

    @property
    def name(self) -> str:
        """The name of its ids with "_shared_embedding"."""
        return f"{self.categorical_column.name}_shared_embedding"

    @property
    def _var_scope_name(self) -> str:
        return self.shared_embedding_collection_name

    def _weights(self, collections: Any, trainable: bool) -> Any:
        shared = tf.get_collection_ref(self.shared_embedding_collection_name)
        if not shared:
            shared.append(super()._weights(collections, trainable))
        shape = [self.categorical_column.num_buckets, self.dimension]
        if len(shared) > 1 or shared[0].get_shape().as_list() != shape:
            raise ValueError(
                f"The collection '{self.shared_embedding_collection_name}' should hold one embedding of shape {shape}, "
                f"but holds {shared}. Choose another shared_embedding_collection_name."
            )
        return shared[0]


@entry_point
def indicator_column(categorical_column: CategoricalColumn) -> IndicatorColumn:
    """Returns a dense column with a place for each id, which counts how often an example has it."""
    require_columns([categorical_column], CategoricalColumn, "A numeric column is dense already.")
    return IndicatorColumn(categorical_column)


@entry_point
def embedding_column(
    categorical_column: CategoricalColumn,
    dimension: int,
    combiner: str = "mean",
    initializer: Any = None,
    ckpt_to_load_from: Any = None,
    tensor_name_in_ckpt: str | None = None,
    max_norm: float | None = None,
    trainable: bool = True,
) -> EmbeddingColumn:
    """Returns a dense column that looks up a vector for each id, and takes their "mean", "sum" or "sqrtn".

    The vectors start from a checkpoint's tensor, or from `initializer`, or else truncated normal with a norm near 1.
    """
    require_columns([categorical_column], CategoricalColumn, "Bucketize a numeric column before it is embedded.")
    require_positive("dimension", dimension)
    if combiner not in _COMBINERS:
        raise ValueError(f"combiner must be one of {_COMBINERS}, but is {combiner!r}.")
    if (ckpt_to_load_from is None) != (tensor_name_in_ckpt is None):
        raise ValueError("Give both ckpt_to_load_from and tensor_name_in_ckpt, or neither.")
    if initializer is None:
        initializer = tf.truncated_normal_initializer(stddev=1 / math.sqrt(dimension))
    if not callable(initializer):
        raise ValueError(f"initializer must be callable, as tf.constant_initializer(...) is, but is {initializer!r}.")
    source = (ckpt_to_load_from, tensor_name_in_ckpt)
    return EmbeddingColumn(categorical_column, int(dimension), combiner, initializer, *source, max_norm, trainable)


def _kind_of(column: CategoricalColumn) -> tuple[type, int]:
    if isinstance(column, WeightedCategoricalColumn):
        return _kind_of(column.categorical_column)
    return type(column), column.num_buckets


@entry_point
def shared_embedding_columns(
    categorical_columns: Iterable[CategoricalColumn],
    dimension: int,
    combiner: str = "mean",
    initializer: Any = None,
    shared_embedding_collection_name: str | None = None,
    ckpt_to_load_from: Any = None,
    tensor_name_in_ckpt: str | None = None,
    max_norm: float | None = None,
    trainable: bool = True,
) -> list[SharedEmbeddingColumn]:
    """Returns an embedding column for each of several columns of one kind and size. They all use one variable."""
    columns = list(categorical_columns)
    require_columns(columns, CategoricalColumn, "Only ids can be embedded.")
    if len(set(map(_kind_of, columns))) != 1:
        raise ValueError(f"Columns that share an embedding must be of one kind and size, but are {columns}.")
    model = embedding_column(
        columns[0], dimension, combiner, initializer, ckpt_to_load_from, tensor_name_in_ckpt, max_norm, trainable
    )
    name = shared_embedding_collection_name or "_".join([*sorted(c.name for c in columns), "shared_embedding"])
    settings = {**vars(model), "shared_embedding_collection_name": name}
    return [SharedEmbeddingColumn(**{**settings, "categorical_column": column}) for column in columns]
