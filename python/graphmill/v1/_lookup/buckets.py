"""Tables of ids that hash the words that they lack into extra buckets."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from graphmill import v1 as tf
from graphmill.v1._exports import export, export_value
from graphmill.v1._framework.dtypes import as_dtype
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import DTypeLike, TensorLike
from graphmill.v1._lookup.initializers import TableInitializerBase
from graphmill.v1._lookup.tables import HashTable, LookupInterface, as_keys, on_values


@export("contrib.lookup.HasherSpec")
class HasherSpec(NamedTuple):
    """Chooses a hash: "fasthash", "legacy", or "stronghash" with a key."""

    hasher: str
    key: Any


@export("contrib.lookup.StrongHashSpec")
class StrongHashSpec(HasherSpec):
    """Chooses SipHash, with a key of two integers."""

    __slots__ = ()

    def __new__(cls, key: Sequence[int]) -> Any:
        if len(key) != 2:
            raise ValueError(f"The key must be two integers, but is {key!r}.")
        return super().__new__(cls, "stronghash", key)


FAST_HASH = HasherSpec("fasthash", None)
export_value(FAST_HASH, "contrib.lookup.FastHashSpec")


@export("contrib.lookup.IdTableWithHashBuckets")
class IdTableWithHashBuckets(LookupInterface):
    """Gives a key its id in `table`, or else one of the `num_oov_buckets` ids that follow the table's own."""

    def __init__(
        self,
        table: Any,
        num_oov_buckets: int,
        hasher_spec: HasherSpec = FAST_HASH,
        name: str | None = None,
        key_dtype: DTypeLike = None,
    ) -> None:
        if key_dtype is None:
            key_dtype = tf.string if table is None else table.key_dtype
        super().__init__(key_dtype, tf.int64)
        stored = stored_key_dtype(self.key_dtype)
        if table is not None and (table.key_dtype, table.value_dtype) != (stored, tf.int64):
            raise TypeError(
                f"The table must map {stored.name} to int64, not {table.key_dtype.name} to {table.value_dtype.name}."
            )
        if num_oov_buckets < (1 if table is None else 0):
            raise ValueError(f"num_oov_buckets must be at least 0, or 1 without a table, but is {num_oov_buckets}.")
        if not isinstance(hasher_spec, HasherSpec):
            raise TypeError(f"hasher_spec must be a HasherSpec, but is {hasher_spec!r}.")
        self._table, self._buckets, self._hasher = table, num_oov_buckets, hasher_spec
        self._name = (name or ("hash_bucket" if table is None else table.name)).rstrip("/").rpartition("/")[2]
        self._resource_handle = None if table is None else table.resource_handle

    @property
    def name(self) -> str:
        """The table's name, without its scope."""
        return self._name

    @property
    def initializer(self) -> Operation:
        """The op that fills the table."""
        operation: Operation = tf.no_op() if self._table is None else self._table.initializer
        return operation

    init = initializer

    def size(self, name: str | None = None) -> Any:
        """Returns the number of ids, those of the buckets included."""
        with name_scope(name, f"{self.name}_Size"):
            return (tf.constant(0, tf.int64) if self._table is None else self._table.size()) + self._buckets

    def lookup(self, keys: Any, name: str | None = None) -> Any:
        """Returns the id of each key. Sparse keys give a SparseTensor."""
        with name_scope(name, f"{self.name}_Lookup", [keys]):
            return on_values(keys, self._find)

    def _find(self, keys: TensorLike) -> Any:
        keys = as_keys(keys, self.key_dtype)
        if self._table is None:
            return self._bucket_of(keys)
        ids = self._table.lookup(tf.cast(keys, tf.int64) if self.key_dtype.is_integer else keys)
        if self._buckets == 0:
            return ids
        return tf.where(tf.not_equal(ids, self._table.default_value), ids, self._bucket_of(keys) + self._table.size())

    def _bucket_of(self, keys: Tensor) -> Any:
        words = keys if keys.dtype == tf.string else tf.as_string(keys)
        hasher, key = self._hasher
        if hasher == "fasthash":
            return tf.string_to_hash_bucket_fast(words, self._buckets, name="hash_bucket")
        if hasher == "legacy":
            return tf.string_to_hash_bucket(words, self._buckets, name="hash_bucket")
        if hasher == "stronghash":
            return tf.string_to_hash_bucket_strong(words, self._buckets, key, name="hash_bucket")
        raise ValueError(f"The hasher must be 'fasthash', 'legacy' or 'stronghash', but is {hasher!r}.")


def stored_key_dtype(dtype: DTypeLike) -> Any:
    """Returns the dtype in which a table of ids holds such keys."""
    dtype = as_dtype(dtype).base_dtype
    if dtype != tf.string and not dtype.is_integer:
        raise TypeError(f"The keys must be strings or integers, but are {dtype.name}.")
    return tf.int64 if dtype.is_integer else dtype


@export("lookup.StaticVocabularyTable")
class StaticVocabularyTable(IdTableWithHashBuckets):
    """Gives a key the id that `initializer` gives it, or else one of the `num_oov_buckets` ids that follow those."""

    def __init__(
        self,
        initializer: TableInitializerBase | None,
        num_oov_buckets: int,
        lookup_key_dtype: DTypeLike = None,
        name: str | None = None,
    ) -> None:
        if num_oov_buckets < 1:
            raise ValueError(f"num_oov_buckets must be at least 1, but is {num_oov_buckets}; or use a StaticHashTable.")
        table = None if initializer is None else HashTable(initializer, -1)
        super().__init__(table, num_oov_buckets, name=name, key_dtype=lookup_key_dtype)
