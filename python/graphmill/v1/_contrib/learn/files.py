"""Finds data sets' files, and reads those that are CSV."""

from __future__ import annotations

import csv
import os
import tempfile
import urllib.request
from typing import Any, NamedTuple

import numpy as np

from graphmill.v1._rnn.names import export_in

_public = export_in("contrib.learn.datasets.base")


@_public
class Dataset(NamedTuple):
    """Features and their targets."""

    data: Any
    target: Any


@_public
class Datasets(NamedTuple):
    """The three parts of a data set."""

    train: Any
    validation: Any
    test: Any


def _read_rows(filename: str) -> list[list[str]]:
    with open(filename, newline="", encoding="utf-8-sig") as file:
        return [row for row in csv.reader(file) if row]


def _as_dataset(rows: list[list[str]], target_dtype: Any, features_dtype: Any, target_column: int) -> Dataset:
    targets = [row.pop(target_column) for row in rows]
    return Dataset(np.array(rows, features_dtype), np.array(targets, target_dtype))


@_public
def load_csv_with_header(filename: str, target_dtype: Any, features_dtype: Any, target_column: int = -1) -> Dataset:
    """Reads a CSV file whose first row starts with the numbers of examples and of features."""
    header, *rows = _read_rows(filename)
    dataset = _as_dataset(rows, target_dtype, features_dtype, target_column)
    if dataset.data.shape != tuple(map(int, header[:2])):
        raise ValueError(f"The header of {filename} promises {header[:2]} values, but it has {dataset.data.shape}.")
    return dataset


@_public
def load_csv_without_header(filename: str, target_dtype: Any, features_dtype: Any, target_column: int = -1) -> Dataset:
    """Reads a CSV file with an example in every row."""
    return _as_dataset(_read_rows(filename), target_dtype, features_dtype, target_column)


@_public
def maybe_download(filename: str, work_directory: str, source_url: str) -> str:
    """Returns the path of a file in the folder, after downloading it if it is not there."""
    path = os.path.join(work_directory, filename)
    if os.path.exists(path):
        return path
    os.makedirs(work_directory or ".", exist_ok=True)
    # A download that breaks off must not pass for the file next time.
    with tempfile.TemporaryDirectory(dir=work_directory or ".") as drafts:
        try:
            draft, _ = urllib.request.urlretrieve(source_url, os.path.join(drafts, "download"))
        except OSError as error:
            raise OSError(
                f"{path} is missing, and {source_url} could not be fetched: {error}. Put it there."
            ) from error
        os.replace(draft, path)
    print("Successfully downloaded", filename, os.path.getsize(path), "bytes.")
    return path
