"""tf.contrib.learn's functions that read batches of records through queues, and those that run a graph briefly."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Callable

from graphmill import v1 as tf


def read_keyed_batch_examples(
    file_pattern: Any,
    batch_size: Any,
    reader: Callable[[], Any],
    randomize_input: bool = True,
    num_epochs: int | None = None,
    queue_capacity: int = 10000,
    num_threads: int = 1,
    read_batch_size: int = 1,
    parse_fn: Callable[[Any], Any] | None = None,
    name: str | None = None,
    seed: int | None = None,
) -> tuple[Any, Any]:
    """Returns the keys and the records of a batch from the files that match. `parse_fn` parses each record."""
    paths = [path for pattern in tf.nest.flatten(file_pattern) for path in sorted(tf.gfile.Glob(pattern))]
    if not paths:
        raise ValueError(f"No files match {file_pattern}.")
    with tf.name_scope(name, "read_batch_examples"):
        files = tf.train.string_input_producer(paths, num_epochs, randomize_input, seed, name="file_name_queue")
        sources = []
        for _ in range(num_threads):
            key, record = reader().read_up_to(files, read_batch_size) if read_batch_size > 1 else reader().read(files)
            example = record if parse_fn is None else parse_fn(record)
            sources.append([key, *tf.nest.flatten(example)])
        options = {"enqueue_many": read_batch_size > 1, "allow_smaller_final_batch": num_epochs is not None}
        if randomize_input:
            kept = int(0.4 * queue_capacity)
            keys, *parts = tf.train.shuffle_batch_join(sources, batch_size, queue_capacity, kept, seed, **options)
        else:
            keys, *parts = tf.train.batch_join(sources, batch_size, queue_capacity, **options)
        return keys, tf.nest.pack_sequence_as(example, parts)


def read_batch_examples(file_pattern: Any, batch_size: Any, reader: Any, *args: Any, **kwargs: Any) -> Any:
    """Like `read_keyed_batch_examples`, without the keys."""
    return read_keyed_batch_examples(file_pattern, batch_size, reader, *args, **kwargs)[1]


def read_batch_features(
    file_pattern: Any,
    batch_size: Any,
    features: Any,
    reader: Callable[[], Any],
    randomize_input: bool = True,
    num_epochs: int | None = None,
    queue_capacity: int = 10000,
    feature_queue_capacity: int = 100,
    reader_num_threads: int = 1,
    num_enqueue_threads: int = 2,
    parse_fn: Callable[[Any], Any] | None = None,
    name: str | None = None,
    read_batch_size: int | None = None,
) -> Any:
    """Returns the parsed features of a batch of Examples. They are parsed when they are fetched."""
    queueing = randomize_input, num_epochs, queue_capacity, reader_num_threads, read_batch_size or batch_size
    return tf.parse_example(read_batch_examples(file_pattern, batch_size, reader, *queueing, parse_fn, name), features)


def read_batch_record_features(
    file_pattern: Any,
    batch_size: Any,
    features: Any,
    randomize_input: bool = True,
    num_epochs: int | None = None,
    queue_capacity: int = 10000,
    reader_num_threads: int = 1,
    name: str = "dequeue_record_examples",
) -> Any:
    """Like `read_batch_features`, from TFRecord files."""
    source = file_pattern, batch_size, features, tf.TFRecordReader, randomize_input, num_epochs, queue_capacity
    return read_batch_features(*source, reader_num_threads=reader_num_threads, name=name)


def run_feeds(output_dict: Any, feed_dicts: Iterable[Any], restore_checkpoint_path: str | None = None) -> list[Any]:
    """Runs the outputs once for each dict of feeds, in a new session with everything initialized or restored."""
    with tf.Session() as session:
        if restore_checkpoint_path:
            tf.train.Saver().restore(session, restore_checkpoint_path)
        else:
            session.run(tf.global_variables_initializer())
        session.run([tf.local_variables_initializer(), tf.tables_initializer()])
        coordinator = tf.train.Coordinator()
        threads = tf.train.start_queue_runners(session, coordinator)
        try:
            return [session.run(output_dict, feeds) for feeds in feed_dicts]
        finally:
            coordinator.request_stop()
            coordinator.join(threads)


def run_n(output_dict: Any, feed_dict: Any = None, restore_checkpoint_path: str | None = None, n: int = 1) -> list[Any]:
    """Like `run_feeds`, with the same feeds `n` times."""
    return run_feeds(output_dict, [feed_dict] * n, restore_checkpoint_path)


def infer(restore_checkpoint_path: str | None, output_dict: Any, feed_dict: Any = None) -> Any:
    """Like `run_feeds`, once."""
    return run_feeds(output_dict, [feed_dict], restore_checkpoint_path)[0]
