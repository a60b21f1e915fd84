"""keras.preprocessing.image.ImageDataGenerator."""

from __future__ import annotations

import dataclasses
import warnings
from typing import Any

import numpy as np

from graphmill.v1._keras.backend.settings import floatx, normalize_data_format
from graphmill.v1._keras.names import keras_export
from graphmill.v1._keras.utilities import pictures
from graphmill.v1._keras.utilities.image_batches import DirectoryIterator, NumpyArrayIterator
from graphmill.v1._keras.utilities.image_tables import DataFrameIterator

_TINY = 1e-6
_AFFINE = ("theta", "tx", "ty", "shear", "zx", "zy")


def _up_to(limit: float) -> float:
    return np.random.uniform(-limit, limit) if limit else 0


def _shift(limit: Any, size: int) -> Any:
    """A float is a range, a list holds the choices, and an integer n stands for 0 to n - 1. Below 1, it is a share."""
    if not np.any(limit):
        return 0
    shift = _up_to(limit) if isinstance(limit, float) else np.random.choice(limit) * np.random.choice([-1, 1])
    return shift * size if np.max(limit) < 1 else shift


@keras_export("preprocessing.image")
@dataclasses.dataclass(eq=False)
class ImageDataGenerator:
    """Moves images at random, and then normalizes them. The options that begin with featurewise or zca need `fit`."""

    featurewise_center: bool = False
    samplewise_center: bool = False
    featurewise_std_normalization: bool = False
    samplewise_std_normalization: bool = False
    zca_whitening: bool = False
    zca_epsilon: float = 1e-6
    rotation_range: float = 0
    width_shift_range: Any = 0.0
    height_shift_range: Any = 0.0
    brightness_range: Any = None
    shear_range: float = 0.0
    zoom_range: Any = 0.0
    channel_shift_range: float = 0.0
    fill_mode: str = "nearest"
    cval: float = 0.0
    horizontal_flip: bool = False
    vertical_flip: bool = False
    rescale: float | None = None
    preprocessing_function: Any = None
    data_format: Any = None
    validation_split: float = 0.0
    dtype: Any = None

    def __post_init__(self) -> None:
        self.data_format, self.dtype = normalize_data_format(self.data_format), self.dtype or floatx()
        self._rows, self._columns, self._channels = (1, 2, 0) if self.data_format == "channels_first" else (0, 1, 2)
        if not hasattr(self.zoom_range, "__len__"):
            self.zoom_range = [1 - self.zoom_range, 1 + self.zoom_range]
        self.featurewise_center |= self.featurewise_std_normalization or self.zca_whitening
        self.featurewise_std_normalization &= not self.zca_whitening
        self.samplewise_center |= self.samplewise_std_normalization
        self.mean: Any = None
        self.std: Any = None
        self.principal_components: Any = None

    def flow(self, x: Any, y: Any = None, batch_size: int = 32, shuffle: bool = True, *args: Any, **kwargs: Any) -> Any:
        """Returns endless batches of an array's images, with their labels."""
        return NumpyArrayIterator(x, y, self, batch_size, shuffle, *args, **kwargs)

    def flow_from_directory(self, directory: Any, *args: Any, **kwargs: Any) -> Any:
        """Returns endless batches of the images in a folder's subfolders, which are their classes."""
        return DirectoryIterator(directory, self, *args, **kwargs)

    def flow_from_dataframe(self, dataframe: Any, directory: Any = None, *args: Any, **kwargs: Any) -> Any:
        """Returns endless batches of the images that a table of pandas names, with its labels."""
        return DataFrameIterator(dataframe, directory, self, *args, **kwargs)

    def get_random_transform(self, img_shape: Any, seed: int | None = None) -> dict[str, Any]:
        """Draws the arguments for `apply_transform`."""
        if seed is not None:
            np.random.seed(seed)
        drawn: dict[str, Any] = {
            "theta": _up_to(self.rotation_range),
            "tx": _shift(self.height_shift_range, img_shape[self._rows]),
            "ty": _shift(self.width_shift_range, img_shape[self._columns]),
            "shear": _up_to(self.shear_range),
        }
        low, high = self.zoom_range
        drawn["zx"], drawn["zy"] = (1, 1) if low == high == 1 else np.random.uniform(low, high, 2)
        drawn["flip_horizontal"] = np.random.random() < 0.5 and self.horizontal_flip
        drawn["flip_vertical"] = np.random.random() < 0.5 and self.vertical_flip
        drawn["channel_shift_intensity"] = _up_to(self.channel_shift_range) or None
        drawn["brightness"] = None if self.brightness_range is None else np.random.uniform(*self.brightness_range)
        return drawn

    def apply_transform(self, x: Any, transform_parameters: Any) -> Any:
        """Moves one image as a dict like that of `get_random_transform` says."""
        given = transform_parameters
        axes = {"row_axis": self._rows, "col_axis": self._columns, "channel_axis": self._channels}
        amounts = {name: given[name] for name in _AFFINE if name in given}
        x = pictures.apply_affine_transform(x, **amounts, **axes, fill_mode=self.fill_mode, cval=self.cval)
        if given.get("channel_shift_intensity") is not None:
            x = pictures.apply_channel_shift(x, given["channel_shift_intensity"])
        x = np.flip(x, self._columns) if given.get("flip_horizontal") else x
        x = np.flip(x, self._rows) if given.get("flip_vertical") else x
        return x if given.get("brightness") is None else pictures.apply_brightness_shift(x, given["brightness"])

    def random_transform(self, x: Any, seed: int | None = None) -> Any:
        """Moves one image at random."""
        return self.apply_transform(x, self.get_random_transform(x.shape, seed))

    def standardize(self, x: Any) -> Any:
        """Normalizes an image of floats, in place."""
        x = self.preprocessing_function(x) if self.preprocessing_function else x
        if self.rescale:
            x *= self.rescale
        if self.samplewise_center:
            x -= x.mean()
        if self.samplewise_std_normalization:
            x /= x.std() + _TINY
        if self.featurewise_center and self.mean is None:
            warnings.warn("This ImageDataGenerator normalizes by feature, so call its fit() first.", stacklevel=2)
        elif self.featurewise_center:
            x -= self.mean
        if self.featurewise_std_normalization and self.std is not None:
            x /= self.std + _TINY
        if self.principal_components is not None:
            x = (x.reshape(-1, len(self.principal_components)) @ self.principal_components).reshape(x.shape)
        return x

    def fit(self, x: Any, augment: bool = False, rounds: int = 1, seed: int | None = None) -> None:
        """Learns each channel's mean and deviation, and the whitening, from these images."""
        x = np.array(x, self.dtype)
        if x.ndim != 4:
            raise ValueError(f"fit() takes a batch of images, with four axes, but got shape {x.shape}.")
        if seed is not None:
            np.random.seed(seed)
        x *= self.rescale or 1
        if augment:
            x = np.array([self.random_transform(image) for _ in range(rounds) for image in x], self.dtype)
        others = (0, self._rows + 1, self._columns + 1)
        self.mean, self.std = x.mean(others, keepdims=True)[0], x.std(others, keepdims=True)[0]
        if self.zca_whitening:
            flat = (x - self.mean).reshape(len(x), -1)
            directions, variances, _ = np.linalg.svd(flat.T @ flat / len(flat), hermitian=True)
            self.principal_components = directions / np.sqrt(variances + self.zca_epsilon) @ directions.T
