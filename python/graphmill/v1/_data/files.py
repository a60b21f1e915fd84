"""Datasets that read files."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._data import experimental
from graphmill.v1._data.building import add_op
from graphmill.v1._data.dataset import Dataset, require_dataset
from graphmill.v1._data.specs import TensorSpec
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_op
from graphmill.v1._framework.conversion import constant, convert
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import TensorLike

_STRING = TensorSpec([], dtypes.string)
_BUFFER_BYTES = 256 << 10


def _or(value: Any, default: Any) -> Any:
    return default if value is None else value


def _paths(filenames: Any) -> Tensor:
    if isinstance(filenames, (list, tuple)):
        filenames = [os.fspath(name) if isinstance(name, os.PathLike) else name for name in filenames]
    paths = convert(os.fspath(filenames) if isinstance(filenames, os.PathLike) else filenames, dtypes.string)
    flat: Tensor = tf.reshape(paths, [-1], name="flat_filenames")
    return flat


def _read_all(filenames: Any, parallel_reads: TensorLike | None, op_type: str, *settings: Any) -> Tensor:
    """Returns the tensor of a dataset that reads some files, or those that another dataset names."""
    if not isinstance(filenames, Dataset):
        if parallel_reads is None:
            whole: Tensor = add_op(op_type, _STRING, _paths(filenames), *settings)
            return whole
        filenames = Dataset.from_tensor_slices(_paths(filenames))
    if filenames.output_types is not dtypes.string:
        raise TypeError(f"A dataset of file names must hold strings, but its elements are {filenames.element_spec}.")

    def read(path: Tensor) -> Dataset:
        return Dataset(add_op(op_type, _STRING, path, *settings), _STRING)

    joined: Dataset = (
        filenames.flat_map(read)
        if parallel_reads is None
        else filenames.interleave(read, parallel_reads, 1, parallel_reads)
    )
    return joined._variant_tensor


@export("data.TextLineDataset", "contrib.data.TextLineDataset")
class TextLineDataset(Dataset):
    """The lines of text files, without their endings. With `num_parallel_reads`, that many files take turns."""

    @entry_point
    def __init__(
        self,
        filenames: Any,
        compression_type: TensorLike | None = None,
        buffer_size: TensorLike | None = None,
        num_parallel_reads: TensorLike | None = None,
    ) -> None:
        settings = _or(compression_type, ""), _or(buffer_size, _BUFFER_BYTES)
        super().__init__(_read_all(filenames, num_parallel_reads, "TextLineDataset", *settings), _STRING)


@export("data.TFRecordDataset", "contrib.data.TFRecordDataset")
class TFRecordDataset(Dataset):
    """The records of TFRecord files. With `num_parallel_reads`, that many files take turns."""

    @entry_point
    def __init__(
        self,
        filenames: Any,
        compression_type: TensorLike | None = None,
        buffer_size: TensorLike | None = None,
        num_parallel_reads: TensorLike | None = None,
    ) -> None:
        settings = _or(compression_type, ""), _or(buffer_size, _BUFFER_BYTES)
        super().__init__(_read_all(filenames, num_parallel_reads, "TFRecordDataset", *settings), _STRING)


@export("data.FixedLengthRecordDataset", "contrib.data.FixedLengthRecordDataset")
class FixedLengthRecordDataset(Dataset):
    """The pieces of `record_bytes` bytes between each file's header and footer."""

    @entry_point
    def __init__(
        self,
        filenames: Any,
        record_bytes: TensorLike,
        header_bytes: TensorLike | None = None,
        footer_bytes: TensorLike | None = None,
        buffer_size: TensorLike | None = None,
        compression_type: TensorLike | None = None,
        num_parallel_reads: TensorLike | None = None,
    ) -> None:
        layout = _or(header_bytes, 0), record_bytes, _or(footer_bytes, 0)
        settings = *layout, _or(buffer_size, _BUFFER_BYTES), _or(compression_type, "")
        super().__init__(_read_all(filenames, num_parallel_reads, "FixedLengthRecordDatasetV2", *settings), _STRING)


@export(*experimental("CsvDataset"))
class CsvDataset(Dataset):
    """The rows of CSV files, as tuples of scalars. Each column has a default, or a dtype if it is required."""

    @entry_point
    def __init__(
        self,
        filenames: Any,
        record_defaults: Sequence[Any],
        compression_type: TensorLike | None = None,
        buffer_size: TensorLike | None = None,
        header: TensorLike = False,
        field_delim: TensorLike = ",",
        use_quote_delim: TensorLike = True,
        na_value: TensorLike = "",
        select_cols: Any = None,
    ) -> None:
        defaults = [constant([], one) if isinstance(one, dtypes.DType) else convert(one) for one in record_defaults]
        spec = tuple(TensorSpec([], default.dtype) for default in defaults)
        source = _paths(filenames), _or(compression_type, ""), _or(buffer_size, _BUFFER_BYTES)
        dialect = header, field_delim, use_quote_delim, na_value, _or(select_cols, [])
        super().__init__(add_op("ExperimentalCSVDataset", spec, *source, *dialect, defaults), spec)


@export(*experimental("TFRecordWriter"))
class TFRecordWriter:
    """Writes a dataset of strings to a TFRecord file."""

    def __init__(self, filename: TensorLike, compression_type: TensorLike | None = None) -> None:
        self._settings = filename, _or(compression_type, "")

    @entry_point
    def write(self, dataset: Dataset) -> Operation:
        """Returns an operation that writes every element."""
        spec = require_dataset(dataset, "write").element_spec
        if not isinstance(spec, TensorSpec) or not _STRING.is_compatible_with(spec):
            raise TypeError(f"Each element must be one string, but they are {spec}.")
        op: Operation = apply_op("ExperimentalDatasetToTFRecord", dataset._variant_tensor, *self._settings)
        return op
