"""What fills a table that never changes: two tensors, or a text file."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_op
from graphmill.v1._framework.conversion import convert
from graphmill.v1._framework.dtypes import DType, as_dtype
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import DTypeLike, TensorLike

if TYPE_CHECKING:
    from graphmill.v1._lookup.tables import LookupInterface


class KeyedTypes:
    """Has the dtypes of keys and of values."""

    def __init__(self, key_dtype: DTypeLike, value_dtype: DTypeLike) -> None:
        self._key_dtype = as_dtype(key_dtype)
        self._value_dtype = as_dtype(value_dtype)

    @property
    def key_dtype(self) -> DType:
        """The dtype of the keys."""
        return self._key_dtype

    @property
    def value_dtype(self) -> DType:
        """The dtype of the values."""
        return self._value_dtype


@export("contrib.lookup.TableInitializerBase")
class TableInitializerBase(KeyedTypes):
    """The base of what fills a table."""

    _shared_name = ""

    def initialize(self, table: LookupInterface) -> Operation:
        """Returns the op that fills `table`, and adds it to those that tf.tables_initializer runs."""
        raise NotImplementedError(f"{type(self).__name__} must define initialize.")

    def _add_initializer(self, table: LookupInterface, op_type: str, *inputs: Any, **attrs: Any) -> Operation:
        if (table.key_dtype, table.value_dtype) != (self.key_dtype, self.value_dtype):
            raise TypeError(
                f"The table maps {table.key_dtype.name} to {table.value_dtype.name}, but the initializer maps "
                f"{self.key_dtype.name} to {self.value_dtype.name}."
            )
        operation: Operation = apply_op(op_type, table.resource_handle, *inputs, **attrs)
        operation.graph.add_to_collection(tf.GraphKeys.TABLE_INITIALIZERS, operation)
        return operation


@export("lookup.KeyValueTensorInitializer", "contrib.lookup.KeyValueTensorInitializer")
class KeyValueTensorInitializer(TableInitializerBase):
    """Fills a table from a vector of keys and one of values."""

    def __init__(
        self,
        keys: TensorLike,
        values: TensorLike,
        key_dtype: DTypeLike = None,
        value_dtype: DTypeLike = None,
        name: str | None = None,
    ) -> None:
        with tf.init_scope():
            self._keys = convert(keys, key_dtype and as_dtype(key_dtype), "keys")
            self._values = convert(values, value_dtype and as_dtype(value_dtype), "values")
        self._name = name or "key_value_init"
        super().__init__(self._keys.dtype, self._values.dtype)

    def initialize(self, table: LookupInterface) -> Operation:
        """Returns the op that fills `table`, and adds it to those that tf.tables_initializer runs."""
        with name_scope(self._name, values=[self._keys, self._values]):
            return self._add_initializer(table, "LookupTableImportV2", self._keys, self._values)


@export("lookup.TextFileIndex", "contrib.lookup.TextFileIndex")
class TextFileIndex:
    """What can stand in place of the number of a column."""

    WHOLE_LINE = -2
    LINE_NUMBER = -1


def _check_column(role: str, column: int, dtype: DType) -> None:
    if column < TextFileIndex.WHOLE_LINE:
        raise ValueError(f"{role}_index must be the number of a column or a TextFileIndex, but is {column}.")
    if column == TextFileIndex.LINE_NUMBER and dtype != dtypes.int64:
        raise ValueError(f"Line numbers are int64, but {role}_dtype is {dtype.name}.")
    if column == TextFileIndex.WHOLE_LINE and dtype != dtypes.string and not (role == "key" and dtype.is_integer):
        raise ValueError(f"A whole line is a string, but {role}_dtype is {dtype.name}.")


@export("lookup.TextFileInitializer", "contrib.lookup.TextFileInitializer")
class TextFileInitializer(TableInitializerBase):
    """Fills a table from each line of a file, or from the first `vocab_size`."""

    def __init__(
        self,
        filename: Any,
        key_dtype: DTypeLike,
        key_index: int,
        value_dtype: DTypeLike,
        value_index: int,
        vocab_size: int | None = None,
        delimiter: str = "\t",
        name: str | None = None,
    ) -> None:
        super().__init__(key_dtype, value_dtype)
        if isinstance(filename, os.PathLike):
            filename = os.fspath(filename)
        if filename is None or (isinstance(filename, (str, bytes)) and not filename):
            raise ValueError(f"A vocabulary needs the name of its file, but got {filename!r}.")
        _check_column("key", key_index, self.key_dtype)
        _check_column("value", value_index, self.value_dtype)
        if vocab_size is not None and vocab_size < 1:
            raise ValueError(f"vocab_size must be at least 1, but is {vocab_size}.")
        self._name = name
        self._attrs = {
            "key_index": key_index,
            "value_index": value_index,
            "vocab_size": vocab_size,
            "delimiter": delimiter,
        }
        with tf.init_scope():
            self._filename = convert(filename, dtypes.string, "asset_path")
        self._is_asset = not isinstance(filename, Tensor)
        if self._is_asset:
            parts = [filename, *([vocab_size] if vocab_size else []), key_index, value_index]
            if delimiter != "\t" or {self.key_dtype, self.value_dtype} != {dtypes.string, dtypes.int64}:
                parts += [delimiter, self.key_dtype.name, self.value_dtype.name]
            self._shared_name = "_".join(["hash_table", *map(str, parts)])

    def initialize(self, table: LookupInterface) -> Operation:
        """Returns the op that fills `table`. The file becomes an asset, which a SavedModel takes along."""
        with name_scope(self._name, "text_file_init", [self._filename]):
            operation = self._add_initializer(table, "InitializeTableFromTextFileV2", self._filename, **self._attrs)
        if self._is_asset:
            operation.graph.add_to_collection(tf.GraphKeys.ASSET_FILEPATHS, self._filename)
        return operation


@export("contrib.lookup.TextFileStringTableInitializer")
class TextFileStringTableInitializer(TextFileInitializer):
    """Fills a table from ids to strings: by default from each line's number to its text."""

    def __init__(
        self,
        filename: Any,
        key_column_index: int = TextFileIndex.LINE_NUMBER,
        value_column_index: int = TextFileIndex.WHOLE_LINE,
        vocab_size: int | None = None,
        delimiter: str = "\t",
        name: str | None = "text_file_string_table_init",
    ) -> None:
        super().__init__(
            filename, dtypes.int64, key_column_index, dtypes.string, value_column_index, vocab_size, delimiter, name
        )


@export("contrib.lookup.TextFileIdTableInitializer")
class TextFileIdTableInitializer(TextFileInitializer):
    """Fills a table from words to ids: by default from each line's text to its number."""

    def __init__(
        self,
        filename: Any,
        key_column_index: int = TextFileIndex.WHOLE_LINE,
        value_column_index: int = TextFileIndex.LINE_NUMBER,
        vocab_size: int | None = None,
        delimiter: str = "\t",
        name: str | None = "text_file_id_table_init",
        key_dtype: DTypeLike = dtypes.string,
    ) -> None:
        super().__init__(
            filename, key_dtype, key_column_index, dtypes.int64, value_column_index, vocab_size, delimiter, name
        )
