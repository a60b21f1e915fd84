"""Queues that give a tensor's rows, epoch after epoch."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._queues.base import QueueBase
from graphmill.v1._queues.kinds import FIFOQueue
from graphmill.v1._queues.runner import QueueRunner, add_queue_runner


def summarize_fullness(queue: QueueBase, capacity: int, kept: int | None = None, name: str | None = None) -> None:
    """Adds a summary of how full the queue is, beyond the elements that it keeps back for mixing."""
    size = queue.size() if kept is None else tf.maximum(0, queue.size() - kept)
    room = capacity - (kept or 0)
    name = name or (f"fraction_of_{room}_full" if kept is None else f"fraction_over_{kept}_of_{room}_full")
    tf.summary.scalar(name, tf.cast(size, tf.float32) * (1.0 / room))


def _local_variable(value: Any, name: str, **arguments: Any) -> Any:
    return tf.Variable(value, name=name, trainable=False, collections=[GraphKeys.LOCAL_VARIABLES], **arguments)


@entry_point
def match_filenames_once(pattern: Any, name: str | None = None) -> Any:
    """Returns a local variable that is initialised to the names of the files that match."""
    with tf.name_scope(name, "matching_filenames", [pattern]) as scope:
        return _local_variable(tf.matching_files(pattern), scope, validate_shape=False)


@entry_point
def limit_epochs(tensor: Any, num_epochs: int | None = None, name: str | None = None) -> Any:
    """Returns the tensor `num_epochs` times, counted in a local variable, and then raises OutOfRangeError."""
    if num_epochs is None:
        return tensor
    if num_epochs <= 0:
        raise ValueError(f"num_epochs must be > 0 not {num_epochs}. None sets no limit.")
    with tf.name_scope(name, "limit_epochs", [tensor]) as scope:
        epochs = _local_variable(tf.constant(0, tf.int64), "epochs")
        with tf.control_dependencies([epochs.count_up_to(num_epochs)]):
            return tf.identity(tensor, name=scope)


@entry_point
def input_producer(
    input_tensor: Any,
    element_shape: Any = None,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    summary_name: str | None = None,
    name: str | None = None,
    cancel_op: Any = None,
) -> FIFOQueue:
    """Returns a queue that a runner fills with the tensor's rows, shuffled anew in each epoch."""
    with tf.name_scope(name, "input_producer", [input_tensor]) as scope:
        rows = tf.convert_to_tensor(input_tensor, name="input_tensor")
        shape = rows.shape[1:].merge_with(element_shape)
        if not shape.is_fully_defined():
            raise ValueError(f"The rows of '{rows.name}' have shape {shape}. Give their full shape as element_shape.")
        if shuffle:
            rows = tf.random_shuffle(rows, seed=seed)
        rows = limit_epochs(rows, num_epochs)
        queue = FIFOQueue(capacity, [rows.dtype], [shape], shared_name=shared_name, name=scope)
        add_queue_runner(QueueRunner(queue, [queue.enqueue_many([rows])], cancel_op=cancel_op))
        if summary_name is not None:
            summarize_fullness(queue, capacity, name=summary_name)
        return queue


@entry_point
def string_input_producer(
    string_tensor: Any,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    name: str | None = None,
    cancel_op: Any = None,
) -> FIFOQueue:
    """Returns a queue that a runner fills with these strings, usually file names for a reader."""
    complaint = "string_input_producer requires a non-null input tensor: there are no names. Does the pattern match?"
    if isinstance(string_tensor, (list, tuple)) and not string_tensor:
        raise ValueError(complaint)
    with tf.name_scope(name, "input_producer", [string_tensor]) as scope:
        strings = tf.convert_to_tensor(string_tensor, tf.string)
        if strings.shape.ndims == 0:
            raise ValueError("string_input_producer takes a list of strings, but got a single one. Wrap it: [name].")
        with tf.control_dependencies([tf.Assert(tf.size(strings) > 0, [complaint])]):
            strings = tf.identity(strings)
        summary_name = f"fraction_of_{capacity}_full"
        return input_producer(
            strings, [], num_epochs, shuffle, seed, capacity, shared_name, summary_name, scope, cancel_op
        )


@entry_point
def range_input_producer(
    limit: Any,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    name: str | None = None,
) -> FIFOQueue:
    """Returns a queue that a runner fills with the integers below `limit`."""
    with tf.name_scope(name, "input_producer", [limit]) as scope:
        summary_name = f"fraction_of_{capacity}_full"
        return input_producer(
            tf.range(limit), [], num_epochs, shuffle, seed, capacity, shared_name, summary_name, scope
        )


@entry_point
def slice_input_producer(
    tensor_list: Sequence[Any],
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    name: str | None = None,
) -> list[Any]:
    """Returns the same row of each tensor, and another row in every run."""
    with tf.name_scope(name, "input_producer", tensor_list):
        tensors = [tf.convert_to_tensor_or_indexed_slices(tensor) for tensor in tensor_list]
        if not tensors:
            raise ValueError("slice_input_producer needs at least one tensor.")
        rows = range_input_producer(tf.shape(tensors[0])[0], num_epochs, shuffle, seed, capacity, shared_name)
        index = rows.dequeue()
        return [tf.gather(tensor, index) for tensor in tensors]
