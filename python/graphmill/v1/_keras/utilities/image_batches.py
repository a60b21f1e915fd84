"""Endless batches of augmented images, from arrays or from folders."""

from __future__ import annotations

import os
import threading
from pathlib import Path
from typing import Any

import numpy as np

from graphmill.v1._keras.names import keras_export
from graphmill.v1._keras.utilities import pictures
from graphmill.v1._keras.utilities.labels import to_categorical
from graphmill.v1._keras.utilities.sequences import Sequence

IMAGE_SUFFIXES = (".bmp", ".jpeg", ".jpg", ".png", ".ppm", ".tif", ".tiff")
_CLASS_MODES = ("binary", "categorical", "input", "sparse", None)


@keras_export("preprocessing.image")
class Iterator(Sequence):
    """A Sequence over `n` samples that is also an endless iterator. A subclass makes the batch for some indices."""

    def __init__(self, n: int, batch_size: int, shuffle: bool, seed: int | None) -> None:
        self.n, self.batch_size, self.shuffle, self.seed = n, batch_size, shuffle, seed
        self.batch_index = self.total_batches_seen = 0
        self.index_array: Any = None
        self.lock = threading.Lock()

    def __len__(self) -> int:
        return -(-self.n // self.batch_size)

    def __iter__(self) -> Iterator:
        return self

    def __getitem__(self, index: int) -> Any:
        if index >= len(self):
            raise ValueError(f"Asked for batch {index}, but there are only {len(self)}.")
        return self._get_batches_of_transformed_samples(self._indices(index, self.index_array is None))

    def __next__(self) -> Any:
        with self.lock:
            indices = self._indices(self.batch_index, self.batch_index == 0)
            self.batch_index = (self.batch_index + 1) % max(len(self), 1)
        return self._get_batches_of_transformed_samples(indices)

    def next(self) -> Any:
        """Returns the next batch."""
        return self.__next__()

    def reset(self) -> None:
        """Goes back to the first batch."""
        self.batch_index = 0

    def on_epoch_end(self) -> None:
        """Chooses the next epoch's order."""
        self.index_array = np.random.permutation(self.n) if self.shuffle else np.arange(self.n)

    def _indices(self, batch: int, starts_epoch: bool) -> Any:
        if self.seed is not None:  # So that images and masks with one seed are moved alike.
            np.random.seed(self.seed + self.total_batches_seen)
        self.total_batches_seen += 1
        if starts_epoch:
            Iterator.on_epoch_end(self)
        return self.index_array[batch * self.batch_size :][: self.batch_size]

    def _get_batches_of_transformed_samples(self, index_array: Any) -> Any:
        raise NotImplementedError


class _Augmenting(Iterator):
    def __init__(
        self,
        generator: Any,
        *order: Any,
        save_to_dir: Any = None,
        save_prefix: str = "",
        save_format: str = "png",
    ) -> None:
        super().__init__(*order)
        self.image_data_generator, self.data_format = generator, generator.data_format
        self.save_to_dir, self.save_prefix, self.save_format = save_to_dir, save_prefix, save_format

    def _augmented(self, images: list[Any], indices: Any) -> Any:
        generator = self.image_data_generator
        batch = np.array([generator.standardize(generator.random_transform(x)) for x in images], generator.dtype)
        for index, image in zip(indices, batch if self.save_to_dir else ()):
            name = f"{self.save_prefix}_{index}_{np.random.randint(10**7)}.{self.save_format}"
            pictures.save_img(os.path.join(self.save_to_dir, name), image, self.data_format)
        return batch


def rows_of_subset(count: int, subset: str | None, validation_share: float) -> slice:
    if subset not in (None, "training", "validation"):
        raise ValueError(f"subset must be 'training' or 'validation', not {subset!r}.")
    cut = int(count * validation_share)
    return slice(None) if subset is None else slice(cut) if subset == "validation" else slice(cut, None)


@keras_export("preprocessing.image")
class NumpyArrayIterator(_Augmenting):
    """Batches from an array of images. If `x` is a tuple, its second item holds further inputs, left as they are."""

    def __init__(
        self,
        x: Any,
        y: Any,
        image_data_generator: Any,
        batch_size: int = 32,
        shuffle: bool = False,
        sample_weight: Any = None,
        seed: int | None = None,
        *,
        subset: str | None = None,
        **saving: Any,
    ) -> None:
        has_others = isinstance(x, (tuple, list)) and np.ndim(x[0]) == 4
        images, others = (x[0], x[1] if isinstance(x[1], list) else [x[1]]) if has_others else (x, [])
        lengths = [len(array) for array in (images, *others, y, sample_weight) if array is not None]
        if np.ndim(images) != 4 or len(set(lengths)) > 1:
            raise ValueError(
                f"Images need four axes, and labels as many rows. Got {np.shape(images)} and {lengths[1:]}."
            )
        rows = rows_of_subset(len(images), subset, image_data_generator.validation_split)
        self.x = np.asarray(images[rows], image_data_generator.dtype)
        self.x_misc = [np.asarray(other)[rows] for other in others]
        self.y, self.sample_weight = (
            None if array is None else np.asarray(array)[rows] for array in (y, sample_weight)
        )
        super().__init__(image_data_generator, len(self.x), batch_size, shuffle, seed, **saving)

    def _get_batches_of_transformed_samples(self, index_array: Any) -> Any:
        images = self._augmented(list(self.x[index_array]), index_array)
        inputs = [images, *(other[index_array] for other in self.x_misc)] if self.x_misc else images
        rest = [array[index_array] for array in (self.y, self.sample_weight) if array is not None]
        return inputs if self.y is None else (inputs, *rest)


def _images_under(folder: Path, follow_links: bool) -> list[Path]:
    walk = sorted(os.walk(folder, followlinks=follow_links))
    return [
        Path(root, name) for root, _, names in walk for name in sorted(names) if name.lower().endswith(IMAGE_SUFFIXES)
    ]


class ImageFiles(_Augmenting):
    """Batches of the images at `filepaths`."""

    filepaths: list[str]

    def _read_as(self, generator: Any, target_size: Any, color_mode: str, interpolation: str) -> None:
        self.target_size, self.color_mode, self.interpolation = tuple(target_size), color_mode, interpolation
        channels = {"grayscale": 1, "rgba": 4}.get(color_mode, 3)
        is_first = generator.data_format == "channels_first"
        self.image_shape = (channels, *target_size) if is_first else (*target_size, channels)

    def _images(self, indices: Any) -> Any:
        options = (False, self.color_mode, self.target_size, self.interpolation)
        loaded = [pictures.load_img(self.filepaths[index], *options) for index in indices]
        return self._augmented([pictures.img_to_array(image, self.data_format) for image in loaded], indices)


@keras_export("preprocessing.image")
class DirectoryIterator(ImageFiles):
    """Batches from a folder that has a subfolder of images for each class."""

    def __init__(
        self,
        directory: Any,
        image_data_generator: Any,
        target_size: Any = (256, 256),
        color_mode: str = "rgb",
        classes: Any = None,
        class_mode: str | None = "categorical",
        batch_size: int = 32,
        shuffle: bool = True,
        seed: int | None = None,
        *,
        follow_links: bool = False,
        subset: str | None = None,
        interpolation: str = "nearest",
        **saving: Any,
    ) -> None:
        if class_mode not in _CLASS_MODES:
            raise ValueError(f"class_mode must be one of {_CLASS_MODES}, not {class_mode!r}.")
        self.directory, self.class_mode = directory, class_mode
        self._read_as(image_data_generator, target_size, color_mode, interpolation)
        names = classes or sorted(entry.name for entry in Path(directory).iterdir() if entry.is_dir())
        self.class_indices, self.num_classes = {name: number for number, name in enumerate(names)}, len(names)
        found = [_images_under(Path(directory, name), follow_links) for name in names]
        found = [paths[rows_of_subset(len(paths), subset, image_data_generator.validation_split)] for paths in found]
        self.filepaths = [str(path) for paths in found for path in paths]
        self.filenames = [os.path.relpath(path, directory) for path in self.filepaths]
        self.classes = self.labels = np.repeat(np.arange(len(names), dtype=np.int32), list(map(len, found)))
        self.samples = len(self.filepaths)
        print(f"Found {self.samples} images belonging to {self.num_classes} classes.")
        super().__init__(image_data_generator, self.samples, batch_size, shuffle, seed, **saving)

    def _get_batches_of_transformed_samples(self, index_array: Any) -> Any:
        images = self._images(index_array)
        labels = self.classes[index_array].astype(images.dtype)
        if self.class_mode == "categorical":
            labels = to_categorical(labels[:, None], self.num_classes, images.dtype)
        return images if self.class_mode is None else (images, images.copy() if self.class_mode == "input" else labels)
