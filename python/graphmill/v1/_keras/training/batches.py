"""Turns arrays, generators, Sequences, datasets and tensors into a model's batches."""

from __future__ import annotations

import functools
import itertools
import math
import random
from collections.abc import Iterator
from typing import Any, Callable

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._framework import nest
from graphmill.v1._keras.backend.session import session_for
from graphmill.v1._keras.names import is_standalone
from graphmill.v1._keras.training.arrays import input_arrays, sample_count, training_arrays
from graphmill.v1._keras.training.steps import fed_inputs
from graphmill.v1._keras.utilities.enqueuers import read_ahead
from graphmill.v1._keras.utilities.sequences import Sequence

_DEFAULT_BATCH_SIZE = 32
_END = object()

Prepare = Callable[..., list[Any]]  # From x, y and sample_weight to the list that a model's function takes.


class Batches:
    """Iterating gives the batches of one epoch. Progress counts `samples` where they are known, and else `steps`."""

    samples: int | None = None
    steps: int | None = None
    batch_size: int | None = None

    def __iter__(self) -> Iterator[list[Any]]:
        raise NotImplementedError

    def one_batch(self) -> list[Any]:
        """Returns all of arrays, or the next batch of anything else."""
        self.steps = 1
        return next(iter(self))


class ArrayBatches(Batches):
    """Slices of arrays."""

    def __init__(self, arrays: list[Any], batch_size: int | None, steps: int | None, shuffle: Any) -> None:
        self.arrays, self._shuffle = arrays, shuffle
        self._count = sample_count(arrays)
        self._order: Any = self._count
        self.samples, self.steps = (None, steps) if steps else (self._count, None)
        # With only a number of steps, each takes all the data.
        self.batch_size = batch_size or (None if steps else _DEFAULT_BATCH_SIZE)

    def one_batch(self) -> list[Any]:
        """Returns the arrays."""
        return self.arrays

    def _rows(self) -> Iterator[Any]:
        assert self._count is not None
        size = self.batch_size or self._count
        slices = [slice(start, start + size) for start in range(0, self._count, size)]
        if self._shuffle == "batch":
            return iter(random.sample(slices, len(slices)))
        if not self._shuffle:
            return iter(slices)
        self._order = np.random.permutation(self._order if is_standalone() else self._count)
        return (self._order[rows] for rows in slices)

    def __iter__(self) -> Iterator[list[Any]]:
        if self._count is None:
            if not self.steps:
                raise ValueError("A model whose inputs are tensors needs `steps_per_epoch` or `steps`.")
            return itertools.repeat(self.arrays, self.steps)
        passes = itertools.chain.from_iterable(self._rows() for _ in range(self.steps or 1))
        return (
            [None if array is None else array[rows] for array in self.arrays]
            for rows in itertools.islice(passes, self.steps)
        )


class _Streamed(Batches):
    def __init__(self, prepare: Prepare, steps: int | None) -> None:
        self._prepare, self.steps = prepare, steps

    def _items(self) -> Iterator[Any]:
        raise NotImplementedError

    def __iter__(self) -> Iterator[list[Any]]:
        return map(self._prepare, self._items())


class _GeneratorBatches(_Streamed):
    def __init__(self, generator: Any, prepare: Prepare, steps: int | None, workers: int, lookahead: int) -> None:
        super().__init__(prepare, steps)
        self._generator, self._reading = generator, (min(workers, 1), lookahead)

    def _items(self) -> Iterator[Any]:
        take = functools.partial(next, self._generator, _END)
        tasks = itertools.islice(itertools.repeat(take), self.steps)
        return itertools.takewhile(lambda item: item is not _END, read_ahead(tasks, *self._reading))


class _SequenceBatches(_Streamed):
    def __init__(self, sequence: Any, prepare: Prepare, steps: int | None, shuffle: bool, *reading: int) -> None:
        super().__init__(prepare, steps or len(sequence))
        self._sequence, self._shuffle, self._reading = sequence, shuffle, reading
        self._unread: list[int] = []

    def _items(self) -> Iterator[Any]:
        wanted = self.steps or 0
        while wanted and len(self._sequence):
            if not self._unread:
                self._unread = list(range(len(self._sequence)))
                if self._shuffle:
                    random.shuffle(self._unread)
            positions, self._unread = self._unread[:wanted], self._unread[wanted:]
            wanted -= len(positions)
            yield from read_ahead(
                (functools.partial(self._sequence.__getitem__, at) for at in positions), *self._reading
            )
            if not self._unread:
                self._sequence.on_epoch_end()


class _TensorBatches(_Streamed):
    """What tensors give at each run. Without a number of steps, a dataset starts afresh in each epoch."""

    def __init__(self, source: Any, prepare: Prepare, steps: int | None) -> None:
        super().__init__(prepare, steps)
        self._start = None
        if isinstance(source, tf.data.Dataset):
            source = tf.data.make_initializable_iterator(source)
            self._start = source.initializer
        self._has_end = hasattr(source, "get_next")
        self._tensors = source.get_next() if self._has_end else source

    def _items(self) -> Iterator[Any]:
        if not self._has_end and not self.steps:
            raise ValueError("With tensors as data, give `steps_per_epoch` or `steps`.")
        session = session_for(next(filter(tf.is_tensor, nest.flatten(self._tensors))).graph)
        if self._start is not None:
            session.run(self._start)
            self._start = None if self.steps else self._start
        leaves = nest.flatten(self._tensors)
        for _ in itertools.islice(itertools.count(), self.steps):
            try:
                values = iter(session.run(list(filter(tf.is_tensor, leaves))))
            except tf.errors.OutOfRangeError:
                return
            yield nest.pack_sequence_as(
                self._tensors, [next(values) if tf.is_tensor(leaf) else leaf for leaf in leaves]
            )


def _is_stream(x: Any) -> bool:
    is_data = hasattr(x, "make_one_shot_iterator") or hasattr(x, "get_next")
    return is_data or isinstance(x, Sequence) or hasattr(x, "__next__")


def _holds_tensors(data: Any) -> bool:
    items = data.values() if isinstance(data, dict) else data[:8] if isinstance(data, (list, tuple)) else [data]
    return any(isinstance(item, tf.Tensor) for item in items)


def as_batches(
    model: Any,
    x: Any,
    y: Any,
    sample_weight: Any,
    batch_size: int | None = None,
    steps: Any = None,
    shuffle: Any = False,
    class_weight: Any = None,
    has_targets: bool = True,
    workers: int = 1,
    lookahead: int = 10,
) -> Batches:
    """Returns the batches of any kind of data."""

    def prepare(item: Any) -> list[Any]:
        is_tuple = isinstance(item, tuple) or (has_targets and isinstance(item, list))
        if not has_targets:
            # Targets may come along. A tuple as long as the model's several inputs is those.
            are_inputs = is_tuple and len(item) == len(model.inputs or ()) > 1 and not nest.is_nested(item[0])
            return input_arrays(model, item[0] if is_tuple and not are_inputs else item)
        if is_tuple and not 1 <= len(item) <= 3:
            raise ValueError(f"A batch must be (x, y) or (x, y, sample_weight), but this has {len(item)} parts.")
        inputs, targets, weights = [*(item if is_tuple else [item]), None, None][:3]
        return training_arrays(model, inputs, targets, weights, class_weight)

    steps = None if steps is None else math.ceil(steps)  # Python 3 made a float of many a `samples / batch_size`.
    if _is_stream(x):
        if y is not None or sample_weight is not None:
            raise ValueError("A generator, Sequence or dataset gives its own targets and weights, so leave out `y`.")
        if isinstance(x, Sequence):
            return _SequenceBatches(x, prepare, steps, shuffle, workers, lookahead)
        if hasattr(x, "get_next") or not hasattr(x, "__next__"):
            return _TensorBatches(x, prepare, steps)
        return _GeneratorBatches(x, prepare, steps, workers, lookahead)
    if _holds_tensors(x) or _holds_tensors(y):
        return _TensorBatches((x, y, sample_weight) if has_targets else (x,), prepare, steps)
    arrays = training_arrays(model, x, y, sample_weight, class_weight) if has_targets else input_arrays(model, x)
    fixed = [tensor.shape[0].value for _, tensor in fed_inputs(model)[:1] if tensor.shape.ndims]
    return ArrayBatches(arrays, batch_size or next(iter(fixed), None), steps, shuffle)


def split_off_validation(model: Any, data: tuple[Any, Any, Any], share: float) -> tuple[Any, Any]:
    """Returns (x, y, sample_weight) for the first samples, and for the last `share` of them."""
    if _is_stream(data[0]) or _holds_tensors(data[0]):
        raise ValueError("validation_split needs arrays. With other data, give validation_data.")
    arrays = training_arrays(model, *data, None)
    inputs, targets = len(fed_inputs(model)), len(model._steps.objective().targets.fed)
    cut = int((sample_count(arrays) or 0) * (1 - share))

    def part(rows: slice) -> Any:
        cut_arrays = [None if array is None else array[rows] for array in arrays]
        return cut_arrays[:inputs], cut_arrays[inputs : inputs + targets], cut_arrays[inputs + targets :]

    return part(slice(0, cut)), part(slice(cut, None))
