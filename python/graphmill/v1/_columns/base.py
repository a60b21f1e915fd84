"""What all columns share, and the cache that transforms each feature once."""

from __future__ import annotations

import abc
import dataclasses
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from graphmill import v1 as tf

_Column = TypeVar("_Column", bound="FeatureColumn")


class FeatureColumn(abc.ABC):
    """The base of all columns, which are frozen dataclasses and own no part of any graph."""

    @property
    @abc.abstractmethod
    def name(self) -> str:
        """The name by which columns are ordered."""

    @property
    @abc.abstractmethod
    def parse_example_spec(self) -> dict[str, Any]:
        """How to parse the features that it reads."""

    @abc.abstractmethod
    def _transform_feature(self, inputs: LazyBuilder) -> Any:
        """Returns its feature as numbers or ids. That takes no variable."""

    @property
    def _parse_example_spec(self) -> dict[str, Any]:
        return self.parse_example_spec

    @property
    def _var_scope_name(self) -> str:
        return re.sub(r"[^A-Za-z0-9_.\-/]", "_", self.name)

    @property
    def _is_sequence(self) -> bool:
        return False

    def _replace(self: _Column, **changes: Any) -> _Column:
        return dataclasses.replace(self, **changes)  # type: ignore[type-var]


class DenseColumn(FeatureColumn):
    """A column that gives the same number of floats for each example."""

    @property
    @abc.abstractmethod
    def variable_shape(self) -> Any:
        """The shape of one example's floats."""

    @property
    def _variable_shape(self) -> Any:
        return self.variable_shape

    def _get_dense_tensor(self, inputs: LazyBuilder, weight_collections: Any = None, trainable: Any = None) -> Any:
        return inputs.get(self)


class IdWeightPair(NamedTuple):
    """A categorical column's sparse ids, and their weights or None."""

    id_tensor: Any
    weight_tensor: Any


class CategoricalColumn(FeatureColumn):
    """A column that gives any number of ids for each example."""

    @property
    @abc.abstractmethod
    def num_buckets(self) -> int:
        """One more than the largest id."""

    @property
    def _num_buckets(self) -> int:
        return self.num_buckets

    def _get_sparse_tensors(
        self, inputs: LazyBuilder, weight_collections: Any = None, trainable: Any = None
    ) -> IdWeightPair:
        return IdWeightPair(inputs.get(self), None)


def _with_value_axis(key: str, feature: Any) -> Any:
    """Returns a feature with at least two axes, of which the first is the batch."""
    tensor = tf.convert_to_tensor_or_sparse_tensor(feature)
    rank, is_sparse = tensor.get_shape().ndims, isinstance(tensor, tf.SparseTensor)
    if rank == 0:
        raise ValueError(f"The feature '{key}' is a scalar, but needs a row for each example. Batch the input.")
    if rank is not None and rank > 1:
        return tensor
    if rank == 1 and not is_sparse:
        return tf.expand_dims(tensor, -1)
    shape = tf.shape(tensor)
    missing = tf.ones([1] if rank == 1 else [tf.maximum(2 - tf.size(shape), 0)], tf.int32)
    return (tf.sparse.reshape if is_sparse else tf.reshape)(tensor, tf.concat([shape, missing], 0))


class LazyBuilder:
    """Gives raw features by key and transformed ones by column, and builds each once."""

    def __init__(self, features: Mapping[str, Any]) -> None:
        if not isinstance(features, Mapping):
            raise ValueError(f"Feature columns read from a dict of keys to tensors, but the features are {features!r}.")
        self._features = features
        self._built: dict[Any, Any] = {}

    def get(self, key: str | FeatureColumn) -> Any:
        """Returns a feature, or a column's transformation."""
        if key not in self._built:
            if isinstance(key, FeatureColumn):
                self._built[key] = key._transform_feature(self)
            elif key in self._features:
                self._built[key] = _with_value_axis(key, self._features[key])
            else:
                raise ValueError(f"Feature {key} is not in features dictionary, which has {list(self._features)}.")
        return self._built[key]


def as_sparse_input(tensor: Any) -> Any:
    """Returns a sparse tensor. In a dense one, "" and -1 stand for missing values."""
    if isinstance(tensor, tf.SparseTensor):
        return tensor
    places = tf.where(tf.not_equal(tensor, "" if tensor.dtype == tf.string else tf.cast(-1, tensor.dtype)))
    return tf.SparseTensor(places, tf.gather_nd(tensor, places), tf.shape(tensor, out_type=tf.int64))


def with_values(sparse: Any, values: Any) -> Any:
    """Returns a sparse tensor with other values in the same places."""
    return tf.SparseTensor(sparse.indices, values, sparse.dense_shape)


def width_of(column: DenseColumn) -> int:
    """Returns how many floats a column gives for one example."""
    return int(math.prod(column.variable_shape.as_list()))


def require_positive(name: str, value: int | None) -> None:
    """Raises ValueError unless the argument with this name is at least 1."""
    if value is None or value < 1:
        raise ValueError(f"{name} must be at least 1, but is {value}.")


def require_columns(columns: Iterable[Any], kind: type, advice: str) -> None:
    """Raises ValueError with the advice if one of the columns is not of this kind."""
    for column in columns:
        if not isinstance(column, kind):
            raise ValueError(f"Expected a {kind.__name__}, but got {column!r}. {advice}")


def ordered_columns(given: Any) -> Sequence[Any]:
    """Returns one column, or any iterable of them, as a list in the order of their names."""
    if isinstance(given, Mapping):
        raise ValueError("feature_columns must be a list of columns, but is a dict. Pass its values.")
    columns = [given] if isinstance(given, FeatureColumn) else list(given)
    require_columns(columns, FeatureColumn, "Make columns with the functions of tf.feature_column.")
    names = [column.name for column in columns]
    if not names or len(set(names)) < len(names):
        raise ValueError(f"feature_columns must hold one or more columns with different names, but has {names}.")
    return sorted(columns, key=lambda column: column.name)


def make_parse_example_spec(feature_columns: Iterable[FeatureColumn]) -> dict[str, Any]:
    """Returns the `features` argument of `tf.parse_example` for what these columns read."""
    columns = list(feature_columns)
    require_columns(columns, FeatureColumn, "Make columns with the functions of tf.feature_column.")
    specs: dict[str, Any] = {}
    for column in columns:
        for key, spec in column.parse_example_spec.items():
            if specs.setdefault(key, spec) != spec:
                raise ValueError(f"The columns read the feature '{key}' both as {specs[key]} and as {spec}.")
    return specs
