"""What all tables share, and the table that is filled once."""

from __future__ import annotations

from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.conversion import convert, is_tensor
from graphmill.v1._framework.dtypes import DType
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.sparse_tensor import SparseTensor
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._lookup.initializers import KeyedTypes, TableInitializerBase


def as_keys(keys: TensorLike, dtype: DType) -> Tensor:
    """Converts keys, which must have the table's dtype."""
    tensor = convert(keys, None if is_tensor(keys) else dtype, "keys")
    if tensor.dtype.base_dtype != dtype:
        fix = "; use tf.cast" if tensor.dtype.is_integer and dtype.is_integer else ""
        raise TypeError(f"The table's keys are {dtype.name}, but got {tensor.dtype.name}{fix}.")
    return tensor


def on_values(keys: Any, look_up: Callable[[TensorLike], Tensor]) -> Any:
    """Applies `look_up` to dense keys, or to the values of sparse ones."""
    return keys._with_values(look_up(keys.values)) if isinstance(keys, SparseTensor) else look_up(keys)


@export("contrib.lookup.LookupInterface")
class LookupInterface(KeyedTypes):
    """The base of all tables."""

    _resource_handle: Any = None
    _default_value: Tensor
    _key_rank = 0

    @property
    def resource_handle(self) -> Any:
        """The tensor that stands for the table in ops."""
        return self._resource_handle

    @property
    def name(self) -> str:
        """The table's name, without its scope."""
        return str(self.resource_handle.op.name.rpartition("/")[2])

    def size(self, name: str | None = None) -> Tensor:
        """Returns the number of entries."""
        with name_scope(name, f"{self.name}_Size", [self.resource_handle]):
            return apply_tensor_op("LookupTableSizeV2", self.resource_handle)

    def lookup(self, keys: Any, name: str | None = None) -> Any:
        """Returns the value of each key, or the default value. Sparse keys give a SparseTensor."""
        with name_scope(name, f"{self.name}_Lookup", [keys]):
            return on_values(keys, self._find)

    def _find(self, keys: TensorLike) -> Tensor:
        keys = as_keys(keys, self.key_dtype)
        values = apply_tensor_op("LookupTableFindV2", self.resource_handle, keys, self._default_value)
        if keys.shape.ndims is not None:
            values.set_shape(keys.shape[: keys.shape.ndims - self._key_rank].concatenate(self._default_value.shape))
        return values

    def _export(self, name: str | None, suffix: str) -> tuple[Tensor, Tensor]:
        with name_scope(name, f"{self.name}_{suffix}", [self.resource_handle]):
            keys, values = apply_op(
                "LookupTableExportV2", self.resource_handle, Tkeys=self.key_dtype, Tvalues=self.value_dtype
            )
        return keys, values


@export("contrib.lookup.InitializableLookupTableBase")
class InitializableLookupTableBase(LookupInterface):
    """The base of the tables that an initializer fills."""

    _init_op: Operation

    def __init__(self, default_value: TensorLike, initializer: TableInitializerBase) -> None:
        super().__init__(initializer.key_dtype, initializer.value_dtype)
        with tf.init_scope():
            self._default_value = convert(default_value, self.value_dtype)
            if self._default_value.shape.ndims not in (None, 0):
                raise ValueError(f"default_value must be a scalar, but has shape {self._default_value.shape}.")
            self._resource_handle = self._create_resource()
            self._init_op = initializer.initialize(self)

    def _create_resource(self) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} must define _create_resource.")

    @property
    def default_value(self) -> Tensor:
        """The value of a key that is not in the table."""
        return self._default_value

    @property
    def initializer(self) -> Operation:
        """The op that fills the table."""
        return self._init_op

    init = initializer


@export("contrib.lookup.HashTable")
class HashTable(InitializableLookupTableBase):
    """A table that is filled once, by tf.tables_initializer() or its own `initializer`."""

    def __init__(
        self,
        initializer: TableInitializerBase,
        default_value: TensorLike,
        shared_name: str | None = None,
        name: str | None = None,
    ) -> None:
        self._shared_name = shared_name or initializer._shared_name
        self._wanted_name = name or "hash_table"
        super().__init__(default_value, initializer)

    def _create_resource(self) -> Tensor:
        return apply_tensor_op(
            "HashTableV2",
            shared_name=self._shared_name,
            key_dtype=self.key_dtype,
            value_dtype=self.value_dtype,
            name=self._wanted_name,
        )

    def export(self, name: str | None = None) -> tuple[Tensor, Tensor]:
        """Returns a vector of all the keys, and one of their values."""
        keys, values = self._export(name, "Export")
        keys.set_shape([None])
        values.set_shape([None])
        return keys, values


@export("lookup.StaticHashTable", "python.ops.lookup_ops.StaticHashTableV1")
class StaticHashTable(HashTable):
    """A table that is filled once, by tf.tables_initializer() or its own `initializer`."""

    def __init__(self, initializer: TableInitializerBase, default_value: TensorLike, name: str | None = None) -> None:
        super().__init__(initializer, default_value, name=name)
