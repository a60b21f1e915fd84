"""Columns that turn one feature of strings or integers into ids."""

from __future__ import annotations

import abc
import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._columns.base import CategoricalColumn, LazyBuilder, as_sparse_input, require_positive, with_values
from graphmill.v1._columns.numeric import require_key
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._lookup.vocabularies import index_table_from_file, index_table_from_list


class KeyedColumn(CategoricalColumn):
    """A column that gives an id for each value of the feature `key`."""

    key: str
    dtype: Any

    @property
    def name(self) -> str:
        """The feature's key."""
        return self.key

    @property
    def parse_example_spec(self) -> dict[str, Any]:
        """A feature of any length."""
        return {self.key: tf.VarLenFeature(self.dtype)}

    @abc.abstractmethod
    def _ids_of(self, values: Any) -> Any:
        """Returns the ids of a vector of strings or of int64."""

    def _transform_feature(self, inputs: LazyBuilder) -> Any:
        feature = inputs.get(self.key)
        if not (feature.dtype.is_integer if self.dtype.is_integer else feature.dtype == tf.string):
            raise ValueError(
                f"The column '{self.key}' reads {self.dtype.name} values, but its feature is {feature.dtype.name}."
            )
        sparse = as_sparse_input(feature)
        values = tf.cast(sparse.values, tf.int64) if self.dtype.is_integer else sparse.values
        return with_values(sparse, self._ids_of(values))

    @property
    def _table_dtype(self) -> Any:
        return tf.int64 if self.dtype.is_integer else tf.string


@dataclass(frozen=True)
class HashedCategoricalColumn(KeyedColumn):
    """Ids from a hash of each value's text."""

    key: str
    hash_bucket_size: int
    dtype: Any

    @property
    def num_buckets(self) -> int:
        """The number of hash buckets."""
        return self.hash_bucket_size

    def _ids_of(self, values: Any) -> Any:
        text = tf.as_string(values) if self.dtype.is_integer else values
        return tf.strings.to_hash_bucket_fast(text, self.hash_bucket_size, name="lookup")


@dataclass(frozen=True)
class VocabularyListCategoricalColumn(KeyedColumn):
    """Ids from each value's place in a list."""

    key: str
    vocabulary_list: tuple[Any, ...]
    dtype: Any
    default_value: int
    num_oov_buckets: int

    @property
    def num_buckets(self) -> int:
        """The words, and the buckets for other words."""
        return len(self.vocabulary_list) + self.num_oov_buckets

    def _ids_of(self, values: Any) -> Any:
        words = tf.constant(self.vocabulary_list, self._table_dtype)
        table = index_table_from_list(
            words,
            self.num_oov_buckets,
            self.default_value,
            dtype=self._table_dtype,
            name=f"{self._var_scope_name}_lookup",
        )
        return table.lookup(values)


@dataclass(frozen=True)
class VocabularyFileCategoricalColumn(KeyedColumn):
    """Ids from each value's line in a file."""

    key: str
    vocabulary_file: str
    vocabulary_size: int
    num_oov_buckets: int
    dtype: Any
    default_value: int

    @property
    def num_buckets(self) -> int:
        """The words, and the buckets for other words."""
        return self.vocabulary_size + self.num_oov_buckets

    def _ids_of(self, values: Any) -> Any:
        arguments = (self.vocabulary_file, self.num_oov_buckets, self.vocabulary_size, self.default_value)
        table = index_table_from_file(*arguments, key_dtype=self._table_dtype, name=f"{self._var_scope_name}_lookup")
        return table.lookup(values)


@dataclass(frozen=True)
class IdentityCategoricalColumn(KeyedColumn):
    """Integers that are ids already."""

    key: str
    number_buckets: int
    default_value: int | None
    dtype = tf.int64

    @property
    def num_buckets(self) -> int:
        """One more than the largest id."""
        return self.number_buckets

    def _ids_of(self, values: Any) -> Any:
        is_outside = (values < 0) | (values >= self.number_buckets)
        if self.default_value is not None:
            return tf.where(is_outside, tf.fill(tf.shape(values), tf.constant(self.default_value, tf.int64)), values)
        rule = f"The ids of '{self.key}' must be in [0, {self.number_buckets}), unless it has a default_value, but has"
        check = tf.Assert(~tf.reduce_any(is_outside), [rule, tf.boolean_mask(values, is_outside)])
        with tf.control_dependencies([check]):
            return tf.identity(values)


def checked_key_dtype(key: str, dtype: Any) -> Any:
    """Returns the dtype of a categorical feature, which must be string or an integer."""
    require_key(key)
    dtype = tf.as_dtype(dtype)
    if dtype != tf.string and not dtype.is_integer:
        raise ValueError(
            f"The categorical column '{key}' must read strings or integers, but its dtype is {dtype.name}."
        )
    return dtype


def _require_one_fallback(key: str, num_oov_buckets: int, has_default: bool) -> None:
    if num_oov_buckets < 0:
        raise ValueError(f"num_oov_buckets must not be negative, but is {num_oov_buckets}.")
    if num_oov_buckets and has_default:
        raise ValueError(f"Give the column '{key}' num_oov_buckets or default_value for unknown words, but not both.")


@entry_point
def categorical_column_with_hash_bucket(key: str, hash_bucket_size: int, dtype: Any = tf.string) -> KeyedColumn:
    """Returns a column whose ids are hashes of strings or integers, modulo `hash_bucket_size`."""
    require_positive("hash_bucket_size", hash_bucket_size)
    return HashedCategoricalColumn(key, int(hash_bucket_size), checked_key_dtype(key, dtype))


@entry_point
def categorical_column_with_vocabulary_list(
    key: str, vocabulary_list: Iterable[Any], dtype: Any = None, default_value: int = -1, num_oov_buckets: int = 0
) -> KeyedColumn:
    """Returns a column whose ids are places in a list. Other words are hashed into the buckets, or get the default."""
    words = () if vocabulary_list is None else tuple(vocabulary_list)
    if not words or len(set(words)) < len(words):
        raise ValueError(
            f"The vocabulary of '{key}' must hold one or more different words, but is {vocabulary_list!r}."
        )
    sample = np.asarray(words)
    found = checked_key_dtype(key, tf.string if sample.dtype.kind in "OSU" else sample.dtype)
    dtype = found if dtype is None else checked_key_dtype(key, dtype)
    if dtype.is_integer != found.is_integer:
        raise ValueError(f"The column '{key}' has the dtype {dtype.name}, but its vocabulary is of {found.name}.")
    _require_one_fallback(key, num_oov_buckets, default_value != -1)
    return VocabularyListCategoricalColumn(key, words, dtype, default_value, num_oov_buckets)


@entry_point
def categorical_column_with_vocabulary_file(
    key: str,
    vocabulary_file: Any,
    vocabulary_size: int | None = None,
    num_oov_buckets: int = 0,
    default_value: int | None = None,
    dtype: Any = tf.string,
) -> KeyedColumn:
    """Returns a column whose ids are line numbers among the first `vocabulary_size` lines of a file, by default all."""
    if not vocabulary_file or (vocabulary_size is None and not tf.gfile.Exists(vocabulary_file)):
        raise ValueError(f"The vocabulary_file of '{key}', {vocabulary_file!r}, does not exist.")
    if vocabulary_size is None:
        with tf.gfile.GFile(vocabulary_file, "rb") as lines:
            vocabulary_size = sum(1 for _ in lines)
    require_positive("vocabulary_size", vocabulary_size)
    _require_one_fallback(key, num_oov_buckets or 0, default_value is not None)
    return VocabularyFileCategoricalColumn(
        key,
        os.fsdecode(vocabulary_file),
        vocabulary_size,
        num_oov_buckets or 0,
        checked_key_dtype(key, dtype),
        -1 if default_value is None else default_value,
    )


@entry_point
def categorical_column_with_identity(key: str, num_buckets: int, default_value: int | None = None) -> KeyedColumn:
    """Returns a column of integers in [0, num_buckets). Others become `default_value`, or else are an error."""
    require_key(key)
    require_positive("num_buckets", num_buckets)
    if default_value is not None and not 0 <= default_value < num_buckets:
        raise ValueError(f"The default_value of '{key}' must be in [0, {num_buckets}), but is {default_value}.")
    return IdentityCategoricalColumn(key, int(num_buckets), default_value)
