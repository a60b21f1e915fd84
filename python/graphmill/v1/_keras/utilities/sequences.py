"""keras.utils' Sequence, and keras.preprocessing.sequence."""

from __future__ import annotations

import random
from collections.abc import Iterator
from typing import Any

import numpy as np

from graphmill.v1._keras.names import keras_export

_EULER = 0.577


@keras_export("utils")
class Sequence:
    """Batches that can be read in any order. A subclass defines `__getitem__` and `__len__`."""

    def __getitem__(self, index: int) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define __getitem__.")

    def __len__(self) -> int:
        raise NotImplementedError(f"{type(self).__name__} must define __len__.")

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def on_epoch_end(self) -> None:
        """Called after all batches have been read."""


@keras_export("preprocessing.sequence")
def pad_sequences(
    sequences: Any,
    maxlen: int | None = None,
    dtype: Any = "int32",
    padding: str = "pre",
    truncating: str = "pre",
    value: Any = 0.0,
) -> Any:
    """Returns an array with a row for each sequence, padded or cut at its start ("pre") or its end ("post")."""
    if not {padding, truncating} <= {"pre", "post"}:
        raise ValueError(f"padding and truncating must be 'pre' or 'post', not {padding!r} and {truncating!r}.")
    if not hasattr(sequences, "__len__") or not all(hasattr(sequence, "__len__") for sequence in sequences):
        raise ValueError("`sequences` must be a list of lists. For a single sequence, pass [sequence].")
    maxlen = max(map(len, sequences), default=0) if maxlen is None else maxlen
    step_shape = next((np.shape(sequence)[1:] for sequence in sequences if len(sequence)), ())
    padded = np.full((len(sequences), maxlen, *step_shape), value, dtype)
    for row, sequence in zip(padded, sequences):
        length = min(len(sequence), maxlen)
        if length:
            kept = sequence[-length:] if truncating == "pre" else sequence[:length]
            row[slice(-length, None) if padding == "pre" else slice(length)] = kept
    return padded


@keras_export("preprocessing.sequence")
def make_sampling_table(size: int, sampling_factor: float = 1e-5) -> Any:
    """Returns the chance to keep the word of each rank, so that frequent words are thinned as Zipf's law suggests."""
    ranks = np.maximum(np.arange(size), 1)
    rarity = ranks * (np.log(ranks) + _EULER) + 0.5 - 1 / (12 * ranks)
    return np.minimum(1.0, np.sqrt(sampling_factor * rarity))


@keras_export("preprocessing.sequence")
def skipgrams(
    sequence: Any,
    vocabulary_size: int,
    window_size: int = 4,
    negative_samples: float = 1.0,
    shuffle: bool = True,
    categorical: bool = False,
    sampling_table: Any = None,
    seed: int | None = None,
) -> tuple[list[Any], list[Any]]:
    """Returns pairs of words, and for each a 1 if they are neighbours or a 0 if the second was drawn at random."""
    pairs = []
    for at, word in enumerate(sequence):
        if word and (sampling_table is None or sampling_table[word] >= random.random()):
            near = range(max(at - window_size, 0), min(at + window_size + 1, len(sequence)))
            pairs += [[word, sequence[other]] for other in near if other != at and sequence[other]]
    words = random.sample([word for word, _ in pairs], len(pairs))
    drawn = [
        [words[at % len(words)], random.randint(1, vocabulary_size - 1)]
        for at in range(int(len(pairs) * negative_samples))
    ]
    examples = [(pair, 1) for pair in pairs] + [(pair, 0) for pair in drawn]
    if shuffle:
        (random if seed is None else random.Random(seed)).shuffle(examples)
    return [pair for pair, _ in examples], [[1 - label, label] if categorical else label for _, label in examples]


@keras_export("preprocessing.sequence")
class TimeseriesGenerator(Sequence):
    """Batches of windows of `length` steps, each with the target of the step that follows it."""

    def __init__(
        self,
        data: Any,
        targets: Any,
        length: int,
        sampling_rate: int = 1,
        stride: int = 1,
        start_index: int = 0,
        end_index: int | None = None,
        shuffle: bool = False,
        reverse: bool = False,
        batch_size: int = 128,
    ) -> None:
        self.data, self.targets, self.length, self.sampling_rate = data, targets, length, sampling_rate
        self.shuffle, self.reverse, self.batch_size = shuffle, reverse, batch_size
        self._ends = range(start_index + length, len(data) if end_index is None else end_index + 1, stride)
        if len(data) != len(targets) or not self._ends:
            raise ValueError(
                f"The data needs as many steps as the targets, and more than start_index + length = "
                f"{start_index + length}. They have {len(data)} and {len(targets)}."
            )

    def __len__(self) -> int:
        return -(-len(self._ends) // self.batch_size)

    def __getitem__(self, index: int) -> Any:
        ends: Any = self._ends[index * self.batch_size :][: self.batch_size]
        if self.shuffle:
            ends = np.random.randint(self._ends.start, self._ends.stop, self.batch_size)
        windows = np.array([self.data[end - self.length : end : self.sampling_rate] for end in ends])
        return windows[:, ::-1] if self.reverse else windows, np.array([self.targets[end] for end in ends])
