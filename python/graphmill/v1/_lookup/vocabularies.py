"""Tables between the words of a vocabulary and their positions."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.conversion import convert
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import DTypeLike, TensorLike
from graphmill.v1._lookup.buckets import FAST_HASH, HasherSpec, IdTableWithHashBuckets, stored_key_dtype
from graphmill.v1._lookup.initializers import (
    KeyValueTensorInitializer,
    TableInitializerBase,
    TextFileIdTableInitializer,
    TextFileIndex,
    TextFileStringTableInitializer,
)
from graphmill.v1._lookup.tables import HashTable, LookupInterface


def _id_table(
    initializer: TableInitializerBase, default_value: int, buckets: int, hasher_spec: HasherSpec, key_dtype: DTypeLike
) -> LookupInterface:
    table = HashTable(initializer, default_value)
    if buckets == 0 and table.key_dtype == key_dtype:
        return table
    return IdTableWithHashBuckets(table, buckets, hasher_spec, key_dtype=key_dtype)


def _positions(words: Tensor) -> Any:
    return tf.range(tf.size(words, out_type=dtypes.int64))


def _vocabulary(words: TensorLike, dtype: DTypeLike) -> Any:
    if words is None:
        raise ValueError("A vocabulary needs a vector of words, but got None.")
    vector, stored = convert(words), stored_key_dtype(dtype)
    if vector.dtype.base_dtype != dtypes.string if stored == dtypes.string else not vector.dtype.is_integer:
        raise ValueError(
            f"The vocabulary holds {vector.dtype.name}, but the table is for {stored.name}; pass its dtype."
        )
    return vector if stored == dtypes.string else tf.cast(vector, stored)


@export("contrib.lookup.index_table_from_file")
def index_table_from_file(
    vocabulary_file: Any = None,
    num_oov_buckets: int = 0,
    vocab_size: int | None = None,
    default_value: int = -1,
    hasher_spec: HasherSpec = FAST_HASH,
    key_dtype: DTypeLike = dtypes.string,
    name: str | None = None,
    key_column_index: int = TextFileIndex.WHOLE_LINE,
    value_column_index: int = TextFileIndex.LINE_NUMBER,
    delimiter: str = "\t",
) -> LookupInterface:
    """Returns a table from each line of a file to its number. Other words get a bucket, or else `default_value`."""
    stored = stored_key_dtype(key_dtype)
    with name_scope(name, "string_to_index"), name_scope(None, "hash_table"):
        initializer = TextFileIdTableInitializer(
            vocabulary_file, key_column_index, value_column_index, vocab_size, delimiter, "table_init", stored
        )
        return _id_table(initializer, default_value, num_oov_buckets, hasher_spec, key_dtype)


@export("python.ops.lookup_ops.index_table_from_tensor")
def index_table_from_list(
    vocabulary_list: TensorLike,
    num_oov_buckets: int = 0,
    default_value: int = -1,
    hasher_spec: HasherSpec = FAST_HASH,
    dtype: DTypeLike = dtypes.string,
    name: str | None = None,
) -> LookupInterface:
    """Returns a table from each word of a vector to its position. Others get a bucket, or else `default_value`."""
    with tf.init_scope(), name_scope(name, "string_to_index"):
        words = _vocabulary(vocabulary_list, dtype)
        with name_scope(None, "hash_table"):
            initializer = KeyValueTensorInitializer(words, _positions(words), name="table_init")
            return _id_table(initializer, default_value, num_oov_buckets, hasher_spec, dtype)


@export("contrib.lookup.index_table_from_tensor")
def index_table_from_tensor(
    mapping: TensorLike,
    num_oov_buckets: int = 0,
    default_value: int = -1,
    hasher_spec: HasherSpec = FAST_HASH,
    dtype: DTypeLike = dtypes.string,
    name: str | None = None,
) -> LookupInterface:
    """Returns a table from each word of a vector to its position. Others get a bucket, or else `default_value`."""
    return index_table_from_list(mapping, num_oov_buckets, default_value, hasher_spec, dtype, name)


@export("contrib.lookup.index_to_string_table_from_file")
def index_to_string_table_from_file(
    vocabulary_file: Any,
    vocab_size: int | None = None,
    default_value: str = "UNK",
    name: str | None = None,
    key_column_index: int = TextFileIndex.LINE_NUMBER,
    value_column_index: int = TextFileIndex.WHOLE_LINE,
    delimiter: str = "\t",
) -> HashTable:
    """Returns a table from the number of each line of a file to its text."""
    with name_scope(name, "index_to_string"):
        initializer = TextFileStringTableInitializer(
            vocabulary_file, key_column_index, value_column_index, vocab_size, delimiter, "table_init"
        )
        return HashTable(initializer, default_value)


@export("python.ops.lookup_ops.index_to_string_table_from_tensor")
def index_to_string_table_from_list(
    vocabulary_list: TensorLike, default_value: str = "UNK", name: str | None = None
) -> HashTable:
    """Returns a table from each position in a vector to its word."""
    with tf.init_scope(), name_scope(name, "index_to_string"):
        words = _vocabulary(vocabulary_list, dtypes.string)
        return HashTable(KeyValueTensorInitializer(_positions(words), words, name="table_init"), default_value)


@export("contrib.lookup.index_to_string_table_from_tensor")
def index_to_string_table_from_tensor(
    mapping: TensorLike, default_value: str = "UNK", name: str | None = None
) -> HashTable:
    """Returns a table from each position in a vector to its word."""
    return index_to_string_table_from_list(mapping, default_value, name)


@export("contrib.lookup.string_to_index_table_from_file")
def string_to_index_table_from_file(
    vocabulary_file: Any = None,
    num_oov_buckets: int = 0,
    vocab_size: int | None = None,
    default_value: int = -1,
    hasher_spec: HasherSpec = FAST_HASH,
    name: str | None = None,
) -> LookupInterface:
    """The older name of index_table_from_file."""
    return index_table_from_file(vocabulary_file, num_oov_buckets, vocab_size, default_value, hasher_spec, name=name)


@export("contrib.lookup.string_to_index_table_from_tensor")
def string_to_index_table_from_tensor(
    mapping: TensorLike,
    num_oov_buckets: int = 0,
    default_value: int = -1,
    hasher_spec: HasherSpec = FAST_HASH,
    name: str | None = None,
) -> LookupInterface:
    """The older name of index_table_from_tensor."""
    return index_table_from_list(mapping, num_oov_buckets, default_value, hasher_spec, name=name)


@export("contrib.lookup.string_to_index")
def string_to_index(tensor: TensorLike, mapping: TensorLike, default_value: int = -1, name: str | None = None) -> Any:
    """Returns each string's position in `mapping`, through a table that tf.tables_initializer() must fill."""
    return index_table_from_list(mapping, default_value=default_value, name=name).lookup(tensor)


@export("contrib.lookup.index_to_string")
def index_to_string(
    tensor: TensorLike, mapping: TensorLike, default_value: str = "UNK", name: str | None = None
) -> Any:
    """Returns the word at each position in `mapping`, through a table that tf.tables_initializer() must fill."""
    return index_to_string_table_from_list(mapping, default_value, name).lookup(tensor)
