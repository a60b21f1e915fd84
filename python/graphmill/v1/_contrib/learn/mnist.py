"""Reads MNIST's four files, and serves batches from them."""

from __future__ import annotations

import gzip
import math
import os
import struct
from typing import Any

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._contrib.learn.files import Datasets, maybe_download
from graphmill.v1._exports import export_value
from graphmill.v1._rnn.names import export_in

_public = export_in("contrib.learn.datasets.mnist")

DEFAULT_SOURCE_URL = "https://storage.googleapis.com/cvdf-datasets/mnist/"
export_value(DEFAULT_SOURCE_URL, "contrib.learn.datasets.mnist.DEFAULT_SOURCE_URL")

_UNSIGNED_BYTES = 0x800  # An IDX file's first word is this plus its rank.
_FAKE_EXAMPLES = 10000


def _read_idx(file: Any, rank: int) -> Any:
    name = getattr(file, "name", "the file")
    print("Extracting", name)
    with gzip.GzipFile(fileobj=file) as stream:
        content = stream.read()
    start = 4 * (rank + 1)
    magic, *shape = struct.unpack(f">{rank + 1}I", content[:start].ljust(start, b"\0"))
    if magic != _UNSIGNED_BYTES + rank:
        raise ValueError(f"Invalid magic number {magic} in MNIST file {name}: it must be {_UNSIGNED_BYTES + rank}.")
    if len(content) - start < math.prod(shape):
        raise ValueError(f"{name} should hold {shape} bytes, but has only {len(content) - start}. Download it again.")
    return np.frombuffer(content, np.uint8, math.prod(shape), start).reshape(shape)


@_public
def extract_images(f: Any) -> Any:
    """Returns the [count, rows, columns, 1] bytes in an open, gzipped file of images."""
    return _read_idx(f, 3)[..., None]


@_public
def dense_to_one_hot(labels_dense: Any, num_classes: int) -> Any:
    """Returns a row for each label, with 1 in its column."""
    rows = np.zeros((len(labels_dense), num_classes))
    rows[np.arange(len(rows)), np.ravel(labels_dense)] = 1
    return rows


@_public
def extract_labels(f: Any, one_hot: bool = False, num_classes: int = 10) -> Any:
    """Returns the labels in an open, gzipped file."""
    labels = _read_idx(f, 1)
    return dense_to_one_hot(labels, num_classes) if one_hot else labels


@_public
class DataSet:
    """Images and labels. With the dtype float32, pixels are scaled to [0, 1]. Making one seeds NumPy's generator."""

    def __init__(
        self,
        images: Any,
        labels: Any,
        fake_data: bool = False,
        one_hot: bool = False,
        dtype: Any = tf.float32,
        reshape: bool = True,
        seed: int | None = None,
    ) -> None:
        graph_seed, own_seed = tf.get_seed(seed)
        np.random.seed(graph_seed if seed is None else own_seed)
        dtype = tf.as_dtype(dtype).base_dtype
        if dtype not in (tf.uint8, tf.float32):
            raise TypeError(f"Invalid image dtype {dtype.name}: it must be uint8 or float32.")
        if not fake_data:
            if len(images) != len(labels):
                raise ValueError(f"There are {len(images)} images, but {len(labels)} labels.")
            if reshape:
                images = images.reshape(len(images), math.prod(images.shape[1:]))
            if dtype == tf.float32:
                images = np.multiply(images, 1 / 255, dtype=np.float32)
        self.one_hot = one_hot
        self._images, self._labels = images, labels
        self._num_examples = _FAKE_EXAMPLES if fake_data else len(images)
        self._epochs_completed = self._index_in_epoch = 0

    @property
    def images(self) -> Any:
        """The images, in this epoch's order."""
        return self._images

    @property
    def labels(self) -> Any:
        """The labels, in this epoch's order."""
        return self._labels

    @property
    def num_examples(self) -> int:
        """The number of images."""
        return self._num_examples

    @property
    def epochs_completed(self) -> int:
        """How many times batches have run past the end."""
        return self._epochs_completed

    def _shuffle(self) -> None:
        order = np.random.permutation(self._num_examples)
        self._images, self._labels = self._images[order], self._labels[order]

    def _take(self, count: int) -> tuple[Any, Any]:
        rows = slice(self._index_in_epoch, self._index_in_epoch + count)
        self._index_in_epoch += count
        return self._images[rows], self._labels[rows]

    def next_batch(self, batch_size: int, fake_data: bool = False, shuffle: bool = True) -> tuple[Any, Any]:
        """Returns the next images and labels. A batch may span two epochs."""
        if fake_data:
            return [[1] * 784] * batch_size, [[1] + [0] * 9 if self.one_hot else 0] * batch_size
        if shuffle and self._epochs_completed == self._index_in_epoch == 0:
            self._shuffle()
        left = max(self._num_examples - self._index_in_epoch, 0)
        if batch_size <= left:
            return self._take(batch_size)
        old_images, old_labels = self._take(left)
        self._epochs_completed += 1
        self._index_in_epoch = 0
        if shuffle:
            self._shuffle()
        images, labels = self._take(batch_size - left)
        return np.concatenate([old_images, images]), np.concatenate([old_labels, labels])


def _read_part(prefix: str, folder: str, source_url: str, one_hot: bool) -> tuple[Any, Any]:
    names = (f"{prefix}-images-idx3-ubyte.gz", f"{prefix}-labels-idx1-ubyte.gz")
    images_path, labels_path = (maybe_download(name, os.fspath(folder), source_url + name) for name in names)
    with open(images_path, "rb") as images, open(labels_path, "rb") as labels:
        return extract_images(images), extract_labels(labels, one_hot)


@_public
def read_data_sets(
    train_dir: str,
    fake_data: bool = False,
    one_hot: bool = False,
    dtype: Any = tf.float32,
    reshape: bool = True,
    validation_size: int = 5000,
    seed: int | None = None,
    source_url: str = DEFAULT_SOURCE_URL,
) -> Datasets:
    """Reads MNIST's four .gz files from a folder, after downloading those that it lacks."""
    parts: list[tuple[Any, Any]] = [([], [])] * 3
    if not fake_data:
        (images, labels), test = (
            _read_part(prefix, train_dir, source_url or DEFAULT_SOURCE_URL, one_hot) for prefix in ("train", "t10k")
        )
        if not 0 <= validation_size <= len(images):
            raise ValueError(f"Validation size should be between 0 and {len(images)}, but is {validation_size}.")
        parts = [(images[rows], labels[rows]) for rows in (slice(validation_size, None), slice(validation_size))]
        parts.append(test)
    return Datasets(*(DataSet(*part, fake_data, one_hot, dtype, reshape, seed) for part in parts))


@_public
def load_mnist(train_dir: str = "MNIST-data") -> Datasets:
    """Returns `read_data_sets(train_dir)`."""
    return read_data_sets(train_dir)


@export_in("contrib.learn.datasets")
def load_dataset(name: str) -> Datasets:
    """Returns a data set by name. The only one is "mnist"."""
    if name != "mnist":
        raise ValueError(f"Name of dataset is not found: {name!r}. graphmill has only 'mnist'.")
    return load_mnist()
