"""Whole pipelines from files to batches of named features."""

from __future__ import annotations

import collections
from collections.abc import Mapping, Sequence
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._data import experimental
from graphmill.v1._data.csv_columns import CsvSample
from graphmill.v1._data.dataset import AUTOTUNE, Dataset
from graphmill.v1._data.files import CsvDataset, TFRecordDataset
from graphmill.v1._data.transformations import Transformation, parallel_interleave
from graphmill.v1._data.transformations import ignore_errors as ignoring_errors
from graphmill.v1._exports import export
from graphmill.v1._framework.arguments import as_list
from graphmill.v1._framework.typing import TensorLike


def _matching_paths(file_pattern: Any) -> list[str]:
    paths = [path for pattern in as_list(file_pattern) for path in tf.gfile.Glob(pattern)]
    if not paths:
        raise ValueError(f"No files match {file_pattern!r}.")
    return sorted(paths)


def _shuffled_and_repeated(dataset: Dataset, shuffle: bool, buffer_size: int, seed: Any, epochs: int | None) -> Dataset:
    shuffled = dataset.shuffle(buffer_size, seed) if shuffle else dataset
    return shuffled if epochs == 1 else shuffled.repeat(epochs)


def _with_label(label: str | None) -> Callable[[dict[str, Any]], Any]:
    return lambda features: features if label is None else (features, features.pop(label))


@export(*experimental("parse_example_dataset"))
def parse_example_dataset(features: Mapping[str, Any], num_parallel_calls: TensorLike = 1) -> Transformation:
    """Applies tf.parse_example to each batch of serialized examples."""
    if not features:
        raise ValueError("features must name at least one feature.")
    return lambda dataset: dataset.map(lambda batch: tf.parse_example(batch, features), num_parallel_calls)


@export(*experimental("make_batched_features_dataset"))
def make_batched_features_dataset(
    file_pattern: Any,
    batch_size: TensorLike,
    features: Mapping[str, Any],
    reader: Callable[..., Dataset] = TFRecordDataset,
    label_key: str | None = None,
    reader_args: Sequence[Any] | None = None,
    num_epochs: int | None = None,
    shuffle: bool = True,
    shuffle_buffer_size: int = 10000,
    shuffle_seed: Any = None,
    prefetch_buffer_size: TensorLike = AUTOTUNE,
    reader_num_threads: TensorLike = 1,
    parser_num_threads: TensorLike = 2,
    sloppy_ordering: bool = False,
    drop_final_batch: bool = False,
) -> Dataset:
    """Returns batches of parsed examples: dicts of features, or with `label_key` pairs of those and the labels."""
    if label_key is not None and label_key not in features:
        raise ValueError(f"label_key is {label_key!r}, which is not one of the features {sorted(features)}.")
    paths = Dataset.list_files(file_pattern, shuffle, shuffle_seed)
    records = paths.apply(
        parallel_interleave(lambda path: reader(path, *(reader_args or ())), reader_num_threads, sloppy=sloppy_ordering)
    )
    if isinstance(records.element_spec, tuple):  # Some readers give keys as well.
        records = records.map(lambda _, record: record)
    records = _shuffled_and_repeated(records, shuffle, shuffle_buffer_size, shuffle_seed, num_epochs)
    batches = records.batch(batch_size, drop_final_batch or num_epochs is None)
    parsed = batches.apply(parse_example_dataset(features, parser_num_threads))
    return (parsed if label_key is None else parsed.map(_with_label(label_key))).prefetch(prefetch_buffer_size)


@export("contrib.data.read_batch_features")
def read_batch_features(
    file_pattern: Any,
    batch_size: TensorLike,
    features: Mapping[str, Any],
    reader: Callable[..., Dataset] = TFRecordDataset,
    reader_args: Sequence[Any] | None = None,
    randomize_input: bool = True,
    num_epochs: int | None = None,
    capacity: int = 10000,
) -> Any:
    """Returns a dict of tensors that hold the next batch of parsed examples."""
    batches = make_batched_features_dataset(
        file_pattern, batch_size, features, reader, None, reader_args, num_epochs, randomize_input, capacity
    )
    return batches.make_one_shot_iterator().get_next()


@export(*experimental("make_csv_dataset"))
def make_csv_dataset(
    file_pattern: Any,
    batch_size: TensorLike,
    column_names: Sequence[str] | None = None,
    column_defaults: Sequence[Any] | None = None,
    label_name: str | None = None,
    select_columns: Sequence[str | int] | None = None,
    field_delim: str = ",",
    use_quote_delim: bool = True,
    na_value: str = "",
    header: bool = True,
    num_epochs: int | None = None,
    shuffle: bool = True,
    shuffle_buffer_size: int = 10000,
    shuffle_seed: Any = None,
    prefetch_buffer_size: TensorLike = AUTOTUNE,
    num_parallel_reads: TensorLike = 1,
    sloppy: bool = False,
    num_rows_for_inference: int | None = 100,
    compression_type: str | None = None,
    ignore_errors: bool = False,
) -> Dataset:
    """Returns batches of CSV rows: dicts of columns, or with `label_name` pairs of those and the labels.

    Names that are not given come from the header, and dtypes from the first `num_rows_for_inference` rows.
    """
    paths = _matching_paths(file_pattern)
    sample = CsvSample(paths, field_delim, use_quote_delim, header, compression_type)
    all_names = sample.names(column_names)
    selected = sample.positions(select_columns, all_names)
    names = [all_names[position] for position in selected]
    if column_defaults is None:
        column_defaults = sample.defaults(selected, len(all_names), na_value, num_rows_for_inference)
    if len(column_defaults) != len(names):
        raise ValueError(f"There are {len(column_defaults)} column_defaults for the {len(names)} columns {names}.")
    if label_name is not None and label_name not in names:
        raise ValueError(f"label_name is {label_name!r}, which is not one of the columns {names}.")

    def read(path: Any) -> Dataset:
        kept = None if select_columns is None else selected
        rows = CsvDataset(
            path, column_defaults, compression_type, None, header, field_delim, use_quote_delim, na_value, kept
        )
        return rows.apply(ignoring_errors()) if ignore_errors else rows

    files = _shuffled_and_repeated(Dataset.from_tensor_slices(paths), shuffle, len(paths), shuffle_seed, 1)
    rows = files.apply(parallel_interleave(read, num_parallel_reads, sloppy=sloppy))
    rows = _shuffled_and_repeated(rows, shuffle, shuffle_buffer_size, shuffle_seed, num_epochs)
    batches = rows.batch(batch_size, drop_remainder=num_epochs is None)
    named = batches.map(lambda *columns: _with_label(label_name)(collections.OrderedDict(zip(names, columns))))
    return named.prefetch(prefetch_buffer_size)
