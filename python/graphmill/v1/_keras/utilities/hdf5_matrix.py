"""keras.utils.HDF5Matrix."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from graphmill.v1._keras.names import keras_export


@keras_export("utils")
class HDF5Matrix:
    """The rows from `start` to `end` of a dataset in an HDF5 file, read when needed and passed through `normalizer`."""

    def __init__(
        self, datapath: Any, dataset: str, start: int = 0, end: int | None = None, normalizer: Any = None
    ) -> None:
        import h5py

        self.data, self.normalizer = h5py.File(datapath, "r")[dataset], normalizer
        self.start, self.end, _ = slice(start, end).indices(len(self.data))
        first = self[:1]
        self.shape, self.dtype = (len(self), *first.shape[1:]), first.dtype
        self.ndim, self.size = len(self.shape), math.prod(self.shape)

    def __len__(self) -> int:
        return max(self.end - self.start, 0)

    def __getitem__(self, key: Any) -> Any:
        rows = range(self.start, self.end)
        if isinstance(key, slice):
            values = self.data[rows[key].start : rows[key].stop : rows[key].step]
        elif np.ndim(key) == 0:
            values = self.data[rows[key]]
        else:  # HDF5 reads each row once, and in order.
            distinct, places = np.unique([rows[at] for at in key], return_inverse=True)
            values = self.data[distinct.astype(int)][places]
        return values if self.normalizer is None else self.normalizer(values)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return np.asarray(self[:], dtype)
