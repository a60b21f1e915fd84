"""Turns words and categories into ids. The attributes' names are those in TensorFlow's pickles."""

from __future__ import annotations

import collections
import math
import pickle
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Callable, TypeVar

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._exports import export_value
from graphmill.v1._rnn.names import export_in

_Published = TypeVar("_Published", bound=Callable[..., Any])

_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z][a-z]+(?=[A-Z])|['\w-]+")
export_value(_WORD, "contrib.learn.preprocessing.TOKENIZER_RE")


def _pickled_in(module: str) -> Callable[[_Published], _Published]:
    """Publishes a value, and makes pickles name it by its public path, which TensorFlow can read too."""
    root = "tensorflow" if sys.modules.get("tensorflow") is tf else tf.__name__

    def publish(value: _Published) -> _Published:
        value.__module__ = f"{root}.contrib.learn.python.learn.preprocessing.{module}"
        return export_in("contrib.learn.preprocessing")(value)

    return publish


@_pickled_in("categorical_vocabulary")
class CategoricalVocabulary:
    """Numbers categories from 1 as they come, and counts them. The id 0 stands for any unknown one."""

    def __init__(self, unknown_token: Any = "<UNK>", support_reverse: bool = True) -> None:
        self._unknown_token = unknown_token
        self._support_reverse = support_reverse
        self._freq: dict[Any, int] = collections.defaultdict(int)
        self._freeze = False
        self._renumber([])

    def _renumber(self, categories: list[Any]) -> None:
        ordered = [self._unknown_token, *categories]
        self._mapping = {category: number for number, category in enumerate(ordered)}
        if self._support_reverse:
            self._reverse_mapping = ordered

    def __len__(self) -> int:
        return len(self._mapping)

    def freeze(self, freeze: bool = True) -> None:
        """Stops, or resumes, the numbering of new categories."""
        self._freeze = freeze

    def get(self, category: Any) -> int:
        """Returns a category's id. A new one gets the next id, or 0 if the vocabulary is frozen."""
        if category not in self._mapping and not self._freeze:
            self._mapping[category] = len(self._mapping)
            if self._support_reverse:
                self._reverse_mapping.append(category)
        return self._mapping.get(category, 0)

    def add(self, category: Any, count: int = 1) -> None:
        """Counts a category."""
        if self.get(category) > 0:
            self._freq[category] = self._freq.get(category, 0) + count

    def trim(self, min_frequency: int, max_frequency: int = -1) -> None:
        """Keeps what is counted strictly between the limits, and renumbers it with the commonest first."""
        limit = max_frequency if max_frequency > 0 else math.inf
        ranked = sorted(self._freq.items(), key=lambda item: (-item[1], isinstance(item[0], str), item[0]))
        self._freq = {category: count for category, count in ranked if min_frequency < count < limit}
        self._renumber(list(self._freq))

    def reverse(self, class_id: int) -> Any:
        """Returns the category of an id."""
        if not self._support_reverse:
            raise ValueError("This vocabulary was made with support_reverse=False, so it cannot look up ids.")
        return self._reverse_mapping[class_id]


@_pickled_in("text")
def tokenizer(iterator: Iterable[str]) -> Iterator[list[str]]:
    """Yields the words of each text."""
    for text in iterator:
        yield _WORD.findall(text)


def _padded(values: Sequence[int], length: int, dtype: Any) -> Any:
    row = np.zeros(length, dtype)
    row[: len(values)] = values
    return row


@_pickled_in("text")
class VocabularyProcessor:
    """Turns texts into rows of word ids, cut or padded with zeros to one length."""

    def __init__(
        self, max_document_length: int, min_frequency: int = 0, vocabulary: Any = None, tokenizer_fn: Any = None
    ) -> None:
        self.max_document_length = max_document_length
        self.min_frequency = min_frequency
        self.vocabulary_ = vocabulary or CategoricalVocabulary()
        self._tokenizer = tokenizer_fn or tokenizer

    def fit(self, raw_documents: Iterable[Any], unused_y: Any = None) -> VocabularyProcessor:
        """Learns the words that come more than `min_frequency` times, and freezes the vocabulary."""
        for words in self._tokenizer(raw_documents):
            for word in words:
                self.vocabulary_.add(word)
        if self.min_frequency > 0:
            self.vocabulary_.trim(self.min_frequency)
        self.vocabulary_.freeze()
        return self

    def fit_transform(self, raw_documents: Iterable[Any], unused_y: Any = None) -> Iterator[Any]:
        """Does `fit`, and then `transform`."""
        return self.fit(raw_documents).transform(raw_documents)

    def transform(self, raw_documents: Iterable[Any]) -> Iterator[Any]:
        """Yields an int64 row for each text."""
        length = self.max_document_length
        for words in self._tokenizer(raw_documents):
            yield _padded([self.vocabulary_.get(word) for _, word in zip(range(length), words)], length, np.int64)

    def reverse(self, documents: Iterable[Any]) -> Iterator[str]:
        """Yields the words of each row of ids, joined by spaces."""
        for ids in documents:
            yield " ".join(map(self.vocabulary_.reverse, ids))

    def save(self, filename: str) -> None:
        """Writes this object as a pickle."""
        content = pickle.dumps(self)
        with open(filename, "wb") as file:
            file.write(content)

    @classmethod
    def restore(cls, filename: str) -> Any:
        """Reads what `save` wrote. Like any pickle, the file can run code, so it must be one that you trust."""
        with open(filename, "rb") as file:
            return pickle.load(file, encoding="utf-8")


@_pickled_in("text")
class ByteProcessor:
    """Turns texts into rows of UTF-8 bytes, cut or padded with zeros to one length."""

    def __init__(self, max_document_length: int) -> None:
        self.max_document_length = max_document_length

    def fit(self, x: Any) -> None:
        """Does nothing, since there is nothing to learn."""

    def transform(self, x: Iterable[Any]) -> Iterator[Any]:
        """Yields a uint8 row for each text."""
        length = self.max_document_length
        for text in x:
            yield _padded(list(tf.compat.as_bytes(text)[:length]), length, np.uint8)

    fit_transform = transform

    def reverse(self, x: Iterable[Any]) -> Iterator[str]:
        """Yields the text of each row."""
        for row in x:
            yield bytes(map(int, row)).rstrip(b"\0").decode(errors="ignore")
