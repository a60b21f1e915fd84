"""Reads batches in threads, ahead of their use."""

from __future__ import annotations

import collections
import functools
import itertools
import random
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Callable

import numpy as np

from graphmill.v1._keras.names import keras_export

_END = object()


def read_ahead(tasks: Iterable[Callable[[], Any]], workers: int, lookahead: int) -> Iterator[Any]:
    """Yields the tasks' results in order, while threads work on the next ones."""
    if not workers:
        yield from (task() for task in tasks)
        return
    pool = ThreadPoolExecutor(workers)
    pending: collections.deque[Future[Any]] = collections.deque()
    try:
        for task in tasks:
            pending.append(pool.submit(task))
            if len(pending) > lookahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


@keras_export("utils")
class SequenceEnqueuer:
    """The base of the enqueuers, whose workers are always threads. A subclass defines `get`."""

    def __init__(self, sequence: Any, use_multiprocessing: bool = False) -> None:
        self.sequence, self.use_multiprocessing = sequence, use_multiprocessing
        self.workers = self._lookahead = 0
        self._is_running = False
        self._batches: Iterator[Any] = iter(())

    def is_running(self) -> bool:
        """Whether it has been started and not stopped."""
        return self._is_running

    def start(self, workers: int = 1, max_queue_size: int = 10) -> None:
        """Has `workers` threads keep up to `max_queue_size` batches ready, from the first that is asked for."""
        self.workers, self._lookahead, self._is_running = workers, max_queue_size, True
        self._batches = self._read()

    def stop(self, timeout: float | None = None) -> None:
        """Ends the iterators of `get`, and drops the batches that are ready."""
        self._is_running, self._batches = False, iter(())

    def get(self) -> Iterator[Any]:
        """Yields the batches, while it is running."""
        while (batch := next(self._batches, _END)) is not _END:
            yield batch

    def _read(self) -> Iterator[Any]:
        return iter(())


@keras_export("utils")
class OrderedEnqueuer(SequenceEnqueuer):
    """Reads a Sequence, epoch after epoch."""

    def __init__(self, sequence: Any, use_multiprocessing: bool = False, shuffle: bool = False) -> None:
        super().__init__(sequence, use_multiprocessing)
        self.shuffle = shuffle

    def _read(self) -> Iterator[Any]:
        while count := len(self.sequence):
            order = random.sample(range(count), count) if self.shuffle else range(count)
            tasks = (functools.partial(self.sequence.__getitem__, at) for at in order)
            yield from read_ahead(tasks, self.workers, self._lookahead)
            self.sequence.on_epoch_end()


@keras_export("utils")
class GeneratorEnqueuer(SequenceEnqueuer):
    """Reads a generator, in one thread, until it ends."""

    def __init__(
        self, sequence: Any, use_multiprocessing: bool = False, random_seed: int | None = None, wait_time: Any = None
    ) -> None:
        super().__init__(sequence, use_multiprocessing)
        self.random_seed = random_seed

    def _read(self) -> Iterator[Any]:
        if self.use_multiprocessing and self.random_seed is not None:  # It is the seed of the worker processes.
            np.random.seed(self.random_seed)
        tasks = itertools.repeat(functools.partial(next, self.sequence, _END))
        batches = read_ahead(tasks, min(self.workers, 1), self._lookahead)
        yield from itertools.takewhile(lambda batch: batch is not _END, batches)
