"""Keras layers that take features through columns, and own their embeddings."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._columns.base import DenseColumn, LazyBuilder, ordered_columns, require_columns, width_of
from graphmill.v1._columns.embedding import EmbeddingColumn, SharedEmbeddingColumn
from graphmill.v1._columns.layers import as_rows, require_one_batch_size
from graphmill.v1._columns.sequences import joined_steps, require_sequences
from graphmill.v1._keras.engine.layer import Layer


class _FeaturesLayer(Layer):
    def __init__(
        self, feature_columns: Iterable[Any], trainable: bool = True, name: str | None = None, **kwargs: Any
    ) -> None:
        super().__init__(trainable, name, **kwargs)
        self._feature_columns = ordered_columns(feature_columns)
        require_columns(self._feature_columns, DenseColumn, "Wrap ids in an embedding_column or an indicator_column.")
        if any(isinstance(column, SharedEmbeddingColumn) for column in self._feature_columns):
            raise ValueError("A Keras layer cannot share its embeddings. Use tf.feature_column.input_layer.")
        self._embeddings: dict[str, Any] = {}

    def build(self, input_shape: Any) -> None:
        """Makes the embeddings."""
        for column in self._feature_columns:
            if isinstance(column, EmbeddingColumn):
                shape = [column.categorical_column.num_buckets, column.dimension]
                name = f"{column._var_scope_name}/embedding_weights"
                weights = self.add_weight(name, shape, tf.float32, column.initializer, trainable=column.trainable)
                self._embeddings[column.name] = column._started(weights)
        self.built = True

    def get_config(self) -> dict[str, Any]:
        """Returns the arguments from which `from_config` makes an equal layer. The columns stay objects."""
        return {**super().get_config(), "feature_columns": list(self._feature_columns)}

    def _tensors(self, inputs: LazyBuilder) -> dict[Any, Any]:
        return {
            column: column._embedded(inputs, self._embeddings[column.name])
            if column.name in self._embeddings
            else column._get_dense_tensor(inputs)
            for column in self._feature_columns
        }

    @property
    def _width(self) -> int:
        return sum(map(width_of, self._feature_columns))


class DenseFeatures(_FeaturesLayer):
    """Turns a dict of features into the matrix of dense columns, side by side in the order of their names."""

    def call(self, features: Mapping[str, Any], cols_to_output_tensors: dict[Any, Any] | None = None) -> Any:
        """Returns the matrix, and fills the dict with each column's part."""
        outputs = {column: as_rows(column, tensor) for column, tensor in self._tensors(LazyBuilder(features)).items()}
        require_one_batch_size(outputs)
        if cols_to_output_tensors is not None:
            cols_to_output_tensors.update(outputs)
        return tf.concat(list(outputs.values()), 1)

    def compute_output_shape(self, input_shape: Any) -> Any:
        """Returns the shape [batch, width]."""
        return tf.TensorShape([None, self._width])


class SequenceFeatures(_FeaturesLayer):
    """Turns a dict of features into sequences of the shape [batch, step, width], and their lengths."""

    def call(self, features: Mapping[str, Any]) -> Any:
        """Returns the sequences and their lengths."""
        require_sequences(self._feature_columns)
        inputs = LazyBuilder(features)
        return joined_steps(self._tensors(inputs), inputs)
