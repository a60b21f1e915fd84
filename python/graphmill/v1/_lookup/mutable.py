"""Tables that change, and that a Saver keeps."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._checkpoints.saveables import Resource, SaveableObject, SaveSpec
from graphmill.v1._exports import export
from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.conversion import convert
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import DTypeLike, TensorLike
from graphmill.v1._lookup.tables import LookupInterface, as_keys


class _SaveableTable(SaveableObject):
    def __init__(self, table: _MutableTable, name: str) -> None:
        keys, values = table.export()
        super().__init__(table, [SaveSpec(keys, "", f"{name}-keys"), SaveSpec(values, "", f"{name}-values")], name)

    def restore(self, restored_tensors: Sequence[Tensor], restored_shapes: Any = None) -> Any:
        with name_scope(None, f"{self.op.name}_table_restore", restored_tensors):
            return apply_op("LookupTableImportV2", self.op.resource_handle, *restored_tensors)


class _MutableTable(LookupInterface, Resource):
    _checkpoint_attribute = "table"

    def _saveable_under(self, key: str) -> SaveableObject:
        return _SaveableTable(self, key)

    def _create(self, op_type: str, *inputs: Tensor, is_saved: bool, name: str | None, **attrs: Any) -> None:
        self._resource_handle = apply_tensor_op(
            op_type, *inputs, use_node_name_sharing=is_saved, value_dtype=self.value_dtype, name=name, **attrs
        )
        if is_saved:
            self.saveable = _SaveableTable(self, name or self.name)
            tf.add_to_collection(tf.GraphKeys.SAVEABLE_OBJECTS, self.saveable)

    def insert(self, keys: TensorLike, values: TensorLike, name: str | None = None) -> Operation:
        """Returns an op that gives each key its value, in place of any that it had."""
        with name_scope(name, f"{self.name}_lookup_table_insert", [keys, values]):
            entries = as_keys(keys, self.key_dtype), convert(values, self.value_dtype, "values")
            operation: Operation = apply_op("LookupTableInsertV2", self.resource_handle, *entries)
            return operation

    def remove(self, keys: TensorLike, name: str | None = None) -> Operation:
        """Returns an op that removes those of the keys that are in the table."""
        with name_scope(name, f"{self.name}_lookup_table_remove", [keys]):
            operation: Operation = apply_op("LookupTableRemoveV2", self.resource_handle, as_keys(keys, self.key_dtype))
            return operation

    def export(self, name: str | None = None) -> tuple[Tensor, Tensor]:
        """Returns the keys and the values as a checkpoint holds them."""
        return self._export(name, "lookup_table_export_values")


@export("contrib.lookup.MutableHashTable")
class MutableHashTable(_MutableTable):
    """A table that starts empty. Its values have the shape of `default_value`."""

    def __init__(
        self,
        key_dtype: DTypeLike,
        value_dtype: DTypeLike,
        default_value: TensorLike,
        name: str | None = "MutableHashTable",
        checkpoint: bool = True,
    ) -> None:
        super().__init__(key_dtype, value_dtype)
        with tf.init_scope():
            self._default_value = convert(default_value, self.value_dtype)
            shape = self._default_value.shape
            op_type = "MutableHashTableV2" if shape.ndims == 0 else "MutableHashTableOfTensorsV2"
            value_shape = None if shape.ndims == 0 else shape
            self._create(op_type, is_saved=checkpoint, name=name, key_dtype=self.key_dtype, value_shape=value_shape)


@export(
    "contrib.lookup.MutableDenseHashTable", "lookup.experimental.DenseHashTable", "python.ops.lookup_ops.DenseHashTable"
)
class DenseHashTable(_MutableTable):
    """A mutable table whose keys may be vectors. `empty_key` and `deleted_key` mark the unused rows of its export."""

    def __init__(
        self,
        key_dtype: DTypeLike,
        value_dtype: DTypeLike,
        default_value: TensorLike,
        empty_key: TensorLike,
        deleted_key: TensorLike,
        initial_num_buckets: int | None = None,
        name: str | None = "MutableDenseHashTable",
        checkpoint: bool = True,
    ) -> None:
        super().__init__(key_dtype, value_dtype)
        with tf.init_scope():
            self._default_value = convert(default_value, self.value_dtype, "default_value")
            marks = convert(empty_key, self.key_dtype, "empty_key"), convert(deleted_key, self.key_dtype, "deleted_key")
            self._key_rank = marks[0].shape.ndims or 0
            self._create(
                "MutableDenseHashTableV2",
                *marks,
                is_saved=checkpoint,
                name=name,
                value_shape=self._default_value.shape,
                initial_num_buckets=initial_num_buckets,
            )

    insert_or_assign = _MutableTable.insert
    erase = _MutableTable.remove
