"""tensorflow.models.rnn.ptb.reader, with which TensorFlow 0.x fed language models."""

from __future__ import annotations

import collections
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from graphmill import v1 as tf


def _words(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8-sig").replace("\n", "<eos>").split()


def ptb_raw_data(data_path: str) -> tuple[list[int], list[int], list[int], int]:
    """Returns the three parts of the Penn Treebank as numbers, the commonest word first, and the number of words."""
    texts = [_words(Path(data_path, f"ptb.{part}.txt")) for part in ("train", "valid", "test")]
    counts = collections.Counter(texts[0])
    numbers = {word: number for number, word in enumerate(sorted(counts, key=lambda word: (-counts[word], word)))}
    train, valid, test = ([numbers[word] for word in text if word in numbers] for text in texts)
    return train, valid, test, len(numbers)


def _rows(raw_data: Sequence[int], batch_size: int, num_steps: int) -> tuple[Any, int]:
    length = len(raw_data) // batch_size
    if length <= num_steps:
        raise ValueError(f"{len(raw_data)} words are too few for {batch_size} rows of {num_steps} steps.")
    return np.array(raw_data[: batch_size * length], np.int32).reshape(batch_size, length), (length - 1) // num_steps


def ptb_iterator(raw_data: Sequence[int], batch_size: int, num_steps: int) -> Iterator[tuple[Any, Any]]:
    """Cuts the text into `batch_size` rows, and yields each window of them with the window one word later."""
    rows, count = _rows(raw_data, batch_size, num_steps)
    for start in range(0, count * num_steps, num_steps):
        yield rows[:, start : start + num_steps], rows[:, start + 1 : start + num_steps + 1]


def ptb_producer(raw_data: Sequence[int], batch_size: int, num_steps: int, name: str | None = None) -> tuple[Any, Any]:
    """Like `ptb_iterator`, as two tensors that a queue runner advances."""
    rows, count = _rows(raw_data, batch_size, num_steps)
    with tf.name_scope(name, "PTBProducer"):
        start = tf.train.range_input_producer(count, shuffle=False).dequeue() * num_steps
        window = tf.slice(rows, [0, start], [batch_size, num_steps + 1])
        return window[:, :-1], window[:, 1:]
