"""Turns rows of categories into rows of ids."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from graphmill.v1._contrib.learn.vocabulary import CategoricalVocabulary
from graphmill.v1._rnn.names import export_in


def _is_missing(value: Any) -> bool:
    return isinstance(value, (float, np.floating)) and math.isnan(value)


@export_in("contrib.learn.preprocessing")
class CategoricalProcessor:
    """Keeps a vocabulary for each column, or with `share` one for all. NaN and what is unknown get the id 0."""

    def __init__(self, min_frequency: int = 0, share: bool = False, vocabularies: Any = None) -> None:
        self.min_frequency = min_frequency
        self.share = share
        self.vocabularies_ = vocabularies

    def freeze(self, freeze: bool = True) -> None:
        """Stops, or resumes, the numbering of new categories."""
        for vocabulary in self.vocabularies_:
            vocabulary.freeze(freeze)

    def fit(self, x: Iterable[Any], unused_y: Any = None) -> CategoricalProcessor:
        """Learns the categories that come more than `min_frequency` times, and freezes the vocabularies."""
        for row in x:
            if self.vocabularies_ is None:
                shared = CategoricalVocabulary()
                self.vocabularies_ = [shared if self.share else CategoricalVocabulary() for _ in row]
            for column, value in enumerate(row):
                if not _is_missing(value):
                    self.vocabularies_[column].add(value)
        if self.min_frequency > 0:
            for vocabulary in self.vocabularies_:
                vocabulary.trim(self.min_frequency)
        self.freeze()
        return self

    def transform(self, x: Iterable[Any]) -> Iterator[Any]:
        """Yields an int64 row for each row."""
        self.freeze()
        for row in x:
            yield np.array([self.vocabularies_[column].get(value) for column, value in enumerate(row)], np.int64)

    def fit_transform(self, x: Iterable[Any], unused_y: Any = None) -> Iterator[Any]:
        """Does `fit`, and then `transform`."""
        return self.fit(x).transform(x)
