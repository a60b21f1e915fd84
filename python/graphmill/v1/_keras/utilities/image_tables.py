"""Endless batches of the images that a table of pandas names."""

from __future__ import annotations

import os
import warnings
from typing import Any

import numpy as np

from graphmill.v1._keras.names import keras_export
from graphmill.v1._keras.utilities.image_batches import IMAGE_SUFFIXES, ImageFiles, rows_of_subset

_MODES_WITH_CLASSES = ("binary", "categorical", "sparse")
_CLASS_MODES = (*_MODES_WITH_CLASSES, "input", "multi_output", "other", "raw", None)


def _names_in(label: Any) -> list[Any]:
    return list(label) if isinstance(label, (list, tuple)) else [label]


def _with_suffixes(stems: list[str], directory: Any) -> list[str]:
    images = (name for name in sorted(os.listdir(directory)) if name.lower().endswith(IMAGE_SUFFIXES))
    names = {os.path.splitext(name)[0]: name for name in images}
    return [names.get(stem, stem) for stem in stems]


@keras_export("preprocessing.image")
class DataFrameIterator(ImageFiles):
    """Batches of the files in column `x_col`. A label in `y_col` is a class, a list of classes, or else "raw"."""

    def __init__(
        self,
        dataframe: Any,
        directory: Any = None,
        image_data_generator: Any = None,
        x_col: str = "filename",
        y_col: Any = "class",
        weight_col: str | None = None,
        target_size: Any = (256, 256),
        color_mode: str = "rgb",
        classes: Any = None,
        class_mode: str | None = "categorical",
        batch_size: int = 32,
        shuffle: bool = True,
        seed: int | None = None,
        *,
        subset: str | None = None,
        interpolation: str = "nearest",
        validate_filenames: bool = True,
        has_ext: bool = True,
        drop_duplicates: bool = False,
        **saving: Any,
    ) -> None:
        if class_mode not in _CLASS_MODES:
            raise ValueError(f"class_mode must be one of {_CLASS_MODES}, not {class_mode!r}.")
        self.directory, self.class_mode = directory or "", class_mode
        self._read_as(image_data_generator, target_size, color_mode, interpolation)
        table = dataframe.drop_duplicates(x_col) if drop_duplicates else dataframe.copy()
        names = list(map(str, table[x_col]))
        table = table.assign(**{x_col: names if has_ext else _with_suffixes(names, directory)})
        table = self._with_images(table, x_col) if validate_filenames else table
        table = self._with_classes(table, y_col, classes) if class_mode in _MODES_WITH_CLASSES else table
        table = table.iloc[rows_of_subset(len(table), subset, image_data_generator.validation_split)]
        self.filenames, self.samples = list(table[x_col]), len(table)
        self.filepaths = [os.path.join(self.directory, name) for name in self.filenames]
        self.sample_weight = None if weight_col is None else table[weight_col].to_numpy()
        self.labels = self._labels_in(table, y_col)
        among = f" belonging to {len(self.class_indices)} classes" if class_mode in _MODES_WITH_CLASSES else ""
        print(f"Found {self.samples} {'validated' if validate_filenames else 'non-validated'} image filenames{among}.")
        super().__init__(image_data_generator, self.samples, batch_size, shuffle, seed, **saving)

    def _with_images(self, table: Any, column: str) -> Any:
        paths = [os.path.join(self.directory, name) for name in table[column]]
        are_there = np.array([path.lower().endswith(IMAGE_SUFFIXES) and os.path.isfile(path) for path in paths], bool)
        if not are_there.all():
            first = paths[are_there.argmin()]
            warnings.warn(f"Skipping {(~are_there).sum()} rows that name no image, such as {first!r}.", stacklevel=4)
        return table[are_there]

    def _with_classes(self, table: Any, column: str, classes: Any) -> Any:
        names = list(dict.fromkeys(classes or sorted({name for label in table[column] for name in _names_in(label)})))
        if self.class_mode == "binary" and len(names) != 2:
            raise ValueError(f"class_mode='binary' needs two classes, but column {column!r} has {len(names)}.")
        self.class_indices = {name: number for number, name in enumerate(names)}
        return table[np.array([any(name in self.class_indices for name in _names_in(x)) for x in table[column]], bool)]

    def _labels_in(self, table: Any, column: Any) -> Any:
        if self.class_mode in _MODES_WITH_CLASSES:
            known = self.class_indices
            self.classes = [
                [known[name] for name in label if name in known] if isinstance(label, (list, tuple)) else known[label]
                for label in table[column]
            ]
            return self.classes
        if self.class_mode == "multi_output":
            return [np.array(table[name].tolist()) for name in column]
        return table[column].to_numpy() if self.class_mode in ("other", "raw") else None

    def _targets(self, indices: Any, images: Any) -> Any:
        if self.class_mode == "input":
            return images.copy()
        if self.class_mode == "multi_output":
            return [column[indices] for column in self.labels]
        if self.class_mode in ("other", "raw"):
            return self.labels[indices]
        if self.class_mode != "categorical":
            return np.array([self.classes[index] for index in indices], images.dtype)
        marks = np.zeros((len(indices), len(self.class_indices)), images.dtype)
        for row, index in zip(marks, indices):
            row[self.classes[index]] = 1
        return marks

    def _get_batches_of_transformed_samples(self, index_array: Any) -> Any:
        images = self._images(index_array)
        weights = [] if self.sample_weight is None else [self.sample_weight[index_array]]
        return images if self.class_mode is None else (images, self._targets(index_array, images), *weights)
