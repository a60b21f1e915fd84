"""keras.preprocessing.text."""

from __future__ import annotations

import collections
import hashlib
import json
import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from graphmill.v1._keras.names import keras_export

_PUNCTUATION = '!"#$%&()*+,-./:;<=>?@[\\]^_`{|}~\t\n'
_OPTIONS = ("num_words", "filters", "lower", "split", "char_level", "oov_token", "document_count")
_TABLES = ("word_counts", "word_docs", "index_docs", "index_word", "word_index")


@keras_export("preprocessing.text")
def text_to_word_sequence(text: str, filters: str = _PUNCTUATION, lower: bool = True, split: str = " ") -> list[str]:
    """Returns the words between separators, which are `split` and each character of `filters`."""
    text = text.lower() if lower else text
    return list(filter(None, text.translate(dict.fromkeys(map(ord, filters), split)).split(split)))


def _md5(word: str) -> int:
    return int(hashlib.md5(word.encode(), usedforsecurity=False).hexdigest(), 16)


@keras_export("preprocessing.text")
def hashing_trick(
    text: str, n: int, hash_function: Any = None, filters: str = _PUNCTUATION, lower: bool = True, split: str = " "
) -> list[int]:
    """Returns a number from 1 to n - 1 for each word. Only "md5" gives the same numbers in each process."""
    digest = _md5 if hash_function == "md5" else hash_function or hash
    return [digest(word) % (n - 1) + 1 for word in text_to_word_sequence(text, filters, lower, split)]


@keras_export("preprocessing.text")
def one_hot(text: str, n: int, filters: str = _PUNCTUATION, lower: bool = True, split: str = " ") -> list[int]:
    """`hashing_trick` with Python's hash."""
    return hashing_trick(text, n, None, filters, lower, split)


@keras_export("preprocessing.text")
class Tokenizer:
    """Numbers words from 1, the most frequent first. Only those below `num_words` appear in its results."""

    def __init__(
        self,
        num_words: int | None = None,
        filters: str = _PUNCTUATION,
        lower: bool = True,
        split: str = " ",
        char_level: bool = False,
        oov_token: Any = None,
        document_count: int = 0,
        nb_words: int | None = None,
    ) -> None:
        self.num_words = num_words or nb_words  # Keras 1's name.
        self.filters, self.lower, self.split, self.char_level = filters, lower, split, char_level
        self.oov_token, self.document_count = oov_token, document_count
        self.word_counts: dict[Any, int] = collections.OrderedDict()
        self.word_docs: dict[Any, int] = collections.defaultdict(int)
        self.index_docs: dict[int, int] = collections.defaultdict(int)
        self.word_index: dict[Any, int] = {}
        self.index_word: dict[int, Any] = {}

    def _words(self, text: Any) -> list[Any]:
        if self.char_level or isinstance(text, list):
            return [word.lower() for word in text] if self.lower else list(text)
        return text_to_word_sequence(text, self.filters, self.lower, self.split)

    def fit_on_texts(self, texts: Iterable[Any]) -> None:
        """Counts the words of strings, or of lists of words, and numbers all words anew."""
        for words in map(self._words, texts):
            self.document_count += 1
            for word, count in collections.Counter(words).items():
                self.word_counts[word] = self.word_counts.get(word, 0) + count
                self.word_docs[word] += 1
        ranked = sorted(self.word_counts, key=lambda word: -self.word_counts[word])
        ranked = ranked if self.oov_token is None else [self.oov_token, *ranked]
        self.word_index = {word: number for number, word in enumerate(ranked, 1)}
        self.index_word = {number: word for word, number in self.word_index.items()}
        self.index_docs.update({self.word_index[word]: count for word, count in self.word_docs.items()})

    def fit_on_sequences(self, sequences: Any) -> None:
        """Counts in how many sequences each number occurs, for the mode "tfidf"."""
        for sequence in sequences:
            self.document_count += 1
            for number in set(sequence):
                self.index_docs[number] += 1

    def _known(self, numbers: Iterable[Any]) -> list[int]:
        """Replaces the numbers of unknown and rare words by that of `oov_token`, or leaves them out."""
        unknown, limit = self.word_index.get(self.oov_token), self.num_words or math.inf
        replaced = (number if number is not None and number < limit else unknown for number in numbers)
        return [number for number in replaced if number is not None]

    def texts_to_sequences_generator(self, texts: Iterable[Any]) -> Iterator[list[int]]:
        """Yields the numbers of each text's words."""
        return (self._known(map(self.word_index.get, self._words(text))) for text in texts)

    def texts_to_sequences(self, texts: Iterable[Any]) -> list[list[int]]:
        """Returns the numbers of each text's words."""
        return list(self.texts_to_sequences_generator(texts))

    def sequences_to_texts_generator(self, sequences: Iterable[Any]) -> Iterator[str]:
        """Yields the words of each sequence, with spaces between them."""
        for sequence in sequences:
            numbers = self._known(number if number in self.index_word else None for number in sequence)
            yield " ".join(self.index_word[number] for number in numbers)

    def sequences_to_texts(self, sequences: Iterable[Any]) -> list[str]:
        """Returns the words of each sequence, with spaces between them."""
        return list(self.sequences_to_texts_generator(sequences))

    def texts_to_matrix(self, texts: Iterable[Any], mode: str = "binary") -> Any:
        """`sequences_to_matrix` for texts."""
        return self.sequences_to_matrix(self.texts_to_sequences(texts), mode)

    def sequences_to_matrix(self, sequences: Any, mode: str = "binary") -> Any:
        """Returns a row for each sequence and a column for each word, of "binary", "count", "freq" or "tfidf"."""
        if not self.num_words and not self.word_index:
            raise ValueError("Give the Tokenizer `num_words`, or fit it on some texts first.")
        if mode not in ("binary", "count", "freq", "tfidf") or (mode == "tfidf" and not self.document_count):
            raise ValueError(f"The mode is 'binary', 'count', 'freq' or, after fitting, 'tfidf'. It is {mode!r}.")
        matrix = np.zeros((len(sequences), self.num_words or len(self.word_index) + 1))
        for row, sequence in zip(matrix, sequences):
            for number, count in collections.Counter(number for number in sequence if number < len(row)).items():
                rarity = math.log(1 + self.document_count / (1 + self.index_docs.get(number, 0)))
                values = {
                    "binary": 1,
                    "count": count,
                    "freq": count / len(sequence),
                    "tfidf": (1 + math.log(count)) * rarity,
                }
                row[number] = values[mode]
        return matrix

    def get_config(self) -> dict[str, Any]:
        """Returns the options, and the tables as JSON."""
        return {name: getattr(self, name) for name in _OPTIONS} | {
            name: json.dumps(getattr(self, name)) for name in _TABLES
        }

    def to_json(self, **kwargs: Any) -> str:
        """Returns the text from which `tokenizer_from_json` makes an equal tokenizer."""
        return json.dumps({"class_name": type(self).__name__, "config": self.get_config()}, **kwargs)


@keras_export("preprocessing.text")
def tokenizer_from_json(json_string: str) -> Tokenizer:
    """Makes a tokenizer from the result of `to_json`."""
    config = json.loads(json_string)["config"]
    tokenizer = Tokenizer(**{name: config[name] for name in _OPTIONS})
    for name in _TABLES:
        table = json.loads(config[name])
        getattr(tokenizer, name).update({int(key) if name.startswith("index") else key: table[key] for key in table})
    return tokenizer
