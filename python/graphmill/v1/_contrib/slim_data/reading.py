"""Reads records from many files, with several readers at once."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._queues.producers import summarize_fullness
from graphmill.v1._rnn.names import export_in

_public = export_in("contrib.slim.parallel_reader")


@_public
class ParallelReader:
    """A reader whose records come from several others, by way of one queue of keys and values."""

    def __init__(self, reader_class: Any, common_queue: Any, num_readers: int = 4, reader_kwargs: Any = None) -> None:
        if list(common_queue.dtypes) != [tf.string, tf.string]:
            raise TypeError(f"common_queue must hold two strings, a key and a value, not {common_queue.dtypes}.")
        self._readers = [reader_class(**(reader_kwargs or {})) for _ in range(num_readers)]
        self.num_readers = num_readers
        self.common_queue = common_queue

    def _fill_from(self, queue: Any) -> None:
        enqueues = [self.common_queue.enqueue(reader.read(queue)) for reader in self._readers]
        tf.train.add_queue_runner(tf.train.QueueRunner(self.common_queue, enqueues))

    def read(self, queue: Any, name: str | None = None) -> Any:
        """Returns the next key and value from the files that `queue` names. Adds a queue runner."""
        self._fill_from(queue)
        return self.common_queue.dequeue(name=name)

    def read_up_to(self, queue: Any, num_records: Any, name: str | None = None) -> Any:
        """Like `read`, for a batch of records."""
        self._fill_from(queue)
        return self.common_queue.dequeue_up_to(num_records, name)

    def num_records_produced(self, name: str | None = None) -> Any:
        """Returns how many records the readers have read."""
        return tf.add_n([reader.num_records_produced() for reader in self._readers], name=name)

    def num_work_units_completed(self, name: str | None = None) -> Any:
        """Returns how many files the readers have finished."""
        return tf.add_n([reader.num_work_units_completed() for reader in self._readers], name=name)


@_public
def get_data_files(data_sources: Any) -> list[str]:
    """Returns the files that a path, a pattern or a list of them names."""
    if isinstance(data_sources, (list, tuple)):
        files = [file for source in data_sources for file in get_data_files(source)]
    else:
        files = tf.gfile.Glob(data_sources) if set("*?[") & set(data_sources) else [data_sources]
    if not files:
        raise ValueError(f"No data files found in {data_sources}.")
    return files


@_public
def parallel_read(
    data_sources: Any,
    reader_class: Any,
    num_epochs: int | None = None,
    num_readers: int = 4,
    reader_kwargs: Any = None,
    shuffle: bool = True,
    dtypes: Any = None,
    capacity: int = 256,
    min_after_dequeue: int = 128,
    seed: int | None = None,
    scope: str | None = None,
) -> Any:
    """Returns the next key and value from a ParallelReader. `shuffle` mixes both the files and the records."""
    files = get_data_files(data_sources)
    dtypes = dtypes or [tf.string, tf.string]
    with tf.name_scope(scope, "parallel_read"):
        names = tf.train.string_input_producer(files, num_epochs, shuffle, seed, name="filenames")
        if shuffle:
            queue = tf.RandomShuffleQueue(capacity, min_after_dequeue, dtypes, seed=seed, name="common_queue")
        else:
            queue = tf.FIFOQueue(capacity, dtypes, name="common_queue")
        summarize_fullness(queue, capacity)
        return ParallelReader(reader_class, queue, num_readers, reader_kwargs).read(names)


@_public
def single_pass_read(data_sources: Any, reader_class: Any, reader_kwargs: Any = None, scope: str | None = None) -> Any:
    """Returns the next key and value of one pass through the files, in order."""
    files = get_data_files(data_sources)
    with tf.name_scope(scope, "single_pass_read"):
        names = tf.train.string_input_producer(files, 1, shuffle=False, capacity=1, name="filenames")
        return reader_class(**(reader_kwargs or {})).read(names)
