"""keras.datasets. Each `load_data` returns (x_train, y_train), (x_test, y_test), from files under ~/.keras/datasets."""

from __future__ import annotations

import gzip
import json
import pickle
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from graphmill.v1._exports import export
from graphmill.v1._keras.backend.settings import image_data_format
from graphmill.v1._keras.utilities.downloads import get_file

_ORIGIN = "https://storage.googleapis.com/tensorflow/tf-keras-datasets/"
_CIFAR_ORIGIN = "https://www.cs.toronto.edu/~kriz/"


class _ArrayUnpickler(pickle.Unpickler):
    """Reads lists, dicts and arrays, and runs nothing else that a file names."""

    def find_class(self, module: str, name: str) -> Any:
        makers = {"_reconstruct": np.empty(0).__reduce__()[0], "ndarray": np.ndarray, "dtype": np.dtype}
        if module.partition(".")[0] != "numpy" or name not in makers:
            raise pickle.UnpicklingError(f"A data set may hold only arrays, but this file asks for {module}.{name}.")
        return makers[name]


def _read_npz(path: str, origin: str, *names: str) -> list[Any]:
    arrays = []
    with zipfile.ZipFile(get_file(path, _ORIGIN + origin)) as archive:
        for name in names:
            with archive.open(f"{name}.npy") as file:
                np.lib.format.read_magic(file)
                if np.lib.format.read_array_header_1_0(file)[2].hasobject:
                    arrays.append(_ArrayUnpickler(file, encoding="latin1").load())
                else:
                    file.seek(0)
                    arrays.append(np.lib.format.read_array(file))
    return arrays


def _split(x: Any, y: Any, cut: int) -> Any:
    return (x[:cut], y[:cut]), (x[cut:], y[cut:])


@export("keras.datasets.mnist.load_data")
def load_mnist(path: str = "mnist.npz") -> Any:
    """Returns the handwritten digits of LeCun, Cortes and Burges."""
    x_train, y_train, x_test, y_test = _read_npz(path, "mnist.npz", "x_train", "y_train", "x_test", "y_test")
    return (x_train, y_train), (x_test, y_test)


@export("keras.datasets.fashion_mnist.load_data")
def load_fashion_mnist() -> Any:
    """Returns Zalando's pictures of clothes."""

    def read(name: str, header: int) -> Any:
        with gzip.open(get_file(name, _ORIGIN + name, cache_subdir="datasets/fashion-mnist")) as file:
            return np.frombuffer(file.read(), np.uint8, offset=header)

    return tuple(
        (read(f"{part}-images-idx3-ubyte.gz", 16).reshape(-1, 28, 28), read(f"{part}-labels-idx1-ubyte.gz", 8))
        for part in ("train", "t10k")
    )


def _read_cifar(folder: str, names: list[str], label_key: str) -> Any:
    batches = []
    for name in names:
        with Path(folder, name).open("rb") as file:
            batches.append(_ArrayUnpickler(file, encoding="latin1").load())
    images = np.concatenate([batch["data"] for batch in batches]).reshape(-1, 3, 32, 32)
    labels = np.concatenate([batch[label_key] for batch in batches])[:, None]
    return images.transpose(0, 2, 3, 1) if image_data_format() == "channels_last" else images, labels


@export("keras.datasets.cifar10.load_data")
def load_cifar10() -> Any:
    """Returns Krizhevsky's small photographs in 10 classes."""
    folder = get_file("cifar-10-batches-py", _CIFAR_ORIGIN + "cifar-10-python.tar.gz", untar=True)
    images, labels = _read_cifar(folder, [f"data_batch_{number}" for number in range(1, 6)], "labels")
    return (images, labels.astype(np.uint8)), _read_cifar(folder, ["test_batch"], "labels")


@export("keras.datasets.cifar100.load_data")
def load_cifar100(label_mode: str = "fine") -> Any:
    """Returns Krizhevsky's small photographs in 100 "fine" or 20 "coarse" classes."""
    if label_mode not in ("fine", "coarse"):
        raise ValueError(f"label_mode must be 'fine' or 'coarse', not {label_mode!r}.")
    folder = get_file("cifar-100-python", _CIFAR_ORIGIN + "cifar-100-python.tar.gz", untar=True)
    return tuple(_read_cifar(folder, [part], f"{label_mode}_labels") for part in ("train", "test"))


def _shuffled(seed: int, *parts: Any) -> tuple[Any, Any]:
    """Shuffles each pair of samples and labels, and joins them. Like Keras, it seeds NumPy's global generator."""
    np.random.seed(seed)
    orders = [np.random.permutation(len(x)) for x, _ in parts]
    x, y = (np.concatenate([part[at][order] for part, order in zip(parts, orders)]) for at in (0, 1))
    return x, y


@export("keras.datasets.boston_housing.load_data")
def load_boston_housing(path: str = "boston_housing.npz", test_split: float = 0.2, seed: int = 113) -> Any:
    """Returns Harrison and Rubinfeld's house prices."""
    x, y = _shuffled(seed, _read_npz(path, "boston_housing.npz", "x", "y"))
    return _split(x, y, int(len(x) * (1 - test_split)))


def _renumbered(
    texts: Any, labels: Any, num_words: Any, skip_top: Any, maxlen: Any, start_char: Any, oov_char: Any, index_from: int
) -> Any:
    start = [] if start_char is None else [start_char]
    texts = [start + [word + index_from for word in text] for text in texts]
    kept = [at for at, text in enumerate(texts) if not maxlen or len(text) < maxlen]
    limit = num_words or max(max(texts[at]) for at in kept)
    result = np.empty(len(kept), object)
    for row, at in enumerate(kept):
        words = (word if skip_top <= word < limit else oov_char for word in texts[at])
        result[row] = [word for word in words if word is not None]
    return result, labels[kept]


@export("keras.datasets.imdb.load_data")
def load_imdb(
    path: str = "imdb.npz",
    num_words: int | None = None,
    skip_top: int = 0,
    maxlen: int | None = None,
    seed: int = 113,
    start_char: int | None = 1,
    oov_char: int | None = 2,
    index_from: int = 3,
    nb_words: int | None = None,
) -> Any:
    """Returns the film reviews of Maas et al. as lists of word ranks, with 1 for praise."""
    arrays = _read_npz(path, "imdb.npz", "x_train", "y_train", "x_test", "y_test")
    options: Any = (num_words or nb_words, skip_top, maxlen, start_char, oov_char, index_from)
    x, y = _renumbered(*_shuffled(seed, arrays[:2], arrays[2:]), *options)
    return _split(x, y, len(arrays[0]))


@export("keras.datasets.reuters.load_data")
def load_reuters(
    path: str = "reuters.npz",
    num_words: int | None = None,
    skip_top: int = 0,
    maxlen: int | None = None,
    test_split: float = 0.2,
    seed: int = 113,
    start_char: int | None = 1,
    oov_char: int | None = 2,
    index_from: int = 3,
    nb_words: int | None = None,
) -> Any:
    """Returns Reuters' news as lists of word ranks, with their topics."""
    options: Any = (num_words or nb_words, skip_top, maxlen, start_char, oov_char, index_from)
    x, y = _renumbered(*_shuffled(seed, _read_npz(path, "reuters.npz", "x", "y")), *options)
    return _split(x, y, int(len(x) * (1 - test_split)))


@export("keras.datasets.imdb.get_word_index")
def imdb_word_index(path: str = "imdb_word_index.json") -> Any:
    """Returns each word's rank."""
    return json.loads(Path(get_file(path, _ORIGIN + "imdb_word_index.json")).read_bytes())


@export("keras.datasets.reuters.get_word_index")
def reuters_word_index(path: str = "reuters_word_index.json") -> Any:
    """Returns each word's rank."""
    return json.loads(Path(get_file(path, _ORIGIN + "reuters_word_index.json")).read_bytes())
