"""Batches whose examples are alike, such as in length."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._queues.base import QueueBase
from graphmill.v1._queues.batching import batch_scope
from graphmill.v1._queues.examples import Examples, dequeue_batch, fifo_queue, run_if, values_of
from graphmill.v1._queues.kinds import PaddingFIFOQueue
from graphmill.v1._queues.producers import summarize_fullness
from graphmill.v1._queues.runner import QueueRunner, add_queue_runner


def _per_bucket(value: Any, count: int, name: str) -> list[Any]:
    if not isinstance(value, (list, tuple)):
        return [value] * count
    if len(value) != count:
        raise ValueError(f"{name} has {len(value)} items, but there are {count} buckets.")
    return list(value)


def _add_runner(queues: Sequence[QueueBase], enqueue_ops: Sequence[Any]) -> None:
    close, cancel = (tf.group([queue.close(cancels) for queue in queues]) for cancels in (False, True))
    closing_errors = (tf.errors.OutOfRangeError, tf.errors.CancelledError)
    add_queue_runner(QueueRunner(queues[0], enqueue_ops, close, cancel, closing_errors))


def _static_size(sizes: Sequence[Any]) -> int | None:
    known = [tf.get_static_value(tf.convert_to_tensor(size)) for size in sizes]
    return int(known[0]) if all(size is not None and size == known[0] for size in known) else None


@entry_point
def bucket(
    tensors: Any,
    which_bucket: Any,
    batch_size: Any,
    num_buckets: int,
    num_threads: int = 1,
    capacity: int = 32,
    bucket_capacities: Any = None,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    keep_input: Any = True,
    shared_name: str | None = None,
    name: str | None = None,
) -> tuple[Any, Any]:
    """Like `tf.train.batch`, with a queue for each bucket. Returns a bucket's number and a batch from it.

    `batch_size` and `bucket_capacities` may be lists. `capacity` counts the batches that are ready.
    """
    sizes = _per_bucket(batch_size, num_buckets, "batch_size")
    rooms = _per_bucket(capacity if bucket_capacities is None else bucket_capacities, num_buckets, "bucket_capacities")
    with batch_scope(name, "bucket", [tensors]):
        examples = Examples([tensors], keep_input, enqueue_many=False)
        shapes = examples.shapes(shapes)
        which_bucket = tf.convert_to_tensor(which_bucket, tf.int32, name="which_bucket")
        queues = [
            fifo_queue(
                dynamic_pad,
                room,
                examples.dtypes,
                shapes,
                shared_name=shared_name and f"{shared_name}_{index}",
                name=f"bucket_queue_{index}",
            )
            for index, room in enumerate(rooms)
        ]
        rows = tf.TensorShape([None if allow_smaller_final_batch else _static_size(sizes)])
        top_shapes: list[Any] = [[], *(rows.concatenate(shape) for shape in queues[0].shapes)]
        top = PaddingFIFOQueue(capacity, [tf.int32, *examples.dtypes], top_shapes, None, shared_name, "top_queue")
        moves = [
            top.enqueue([index, *dequeue_batch(queue, size, allow_smaller_final_batch, f"read_bucket_{index}")])
            for index, (queue, size) in enumerate(zip(queues, sizes))
        ]
        sorts = [
            run_if(tf.equal(which_bucket, index), functools.partial(_enqueue, examples, queue))
            for index, queue in enumerate(queues)
        ]
        _add_runner([top], moves)
        _add_runner(queues, [tf.group(sorts, name="group_enqueues")] * num_threads)
        for queue in queues:
            tf.summary.scalar(f"bucket/{queue.name}/size", tf.cast(queue.size(), tf.float32))
        summarize_fullness(top, capacity, name=f"bucket/{top.name}/fraction_of_{capacity}_full")
        number, *batch = top.dequeue(name="dequeue_top")
        return number, examples.restored(batch)


def _enqueue(examples: Examples, queue: QueueBase) -> Any:
    return tf.group(examples.enqueue_ops(queue))


@entry_point
def bucket_by_sequence_length(
    input_length: Any,
    tensors: Any,
    batch_size: Any,
    bucket_boundaries: Any,
    num_threads: int = 1,
    capacity: int = 32,
    bucket_capacities: Any = None,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    keep_input: Any = True,
    shared_name: str | None = None,
    name: str | None = None,
) -> tuple[Any, Any]:
    """Returns the lengths and the tensors of a batch whose lengths all lie between two neighbouring boundaries."""
    if isinstance(bucket_boundaries, (list, tuple)):
        if not all(isinstance(boundary, int) for boundary in bucket_boundaries):
            raise TypeError(f"bucket_boundaries must be integers, but are {bucket_boundaries}.")
        if not bucket_boundaries or list(bucket_boundaries) != sorted(set(bucket_boundaries)):
            raise ValueError(f"bucket_boundaries must be one or more increasing lengths, not {bucket_boundaries}.")
    elif not isinstance(bucket_boundaries, tf.Tensor):
        raise TypeError(f"bucket_boundaries must be a list, a tuple or a tensor, but is {bucket_boundaries!r}.")
    with batch_scope(name, "bucket_by_sequence_length", [[input_length], tensors]):
        boundaries = tf.convert_to_tensor(bucket_boundaries, tf.int32)
        boundaries.shape.with_rank(1).assert_is_fully_defined()
        length = tf.convert_to_tensor(input_length, tf.int32, name="input_length")
        _, (lengths, *batch) = bucket(
            [length, *values_of(tensors)],
            tf.reduce_sum(tf.cast(boundaries <= length, tf.int32)),
            batch_size,
            boundaries.shape.num_elements() + 1,
            num_threads,
            capacity,
            bucket_capacities,
            None if shapes is None else [[], *values_of(shapes)],
            dynamic_pad,
            allow_smaller_final_batch,
            keep_input,
            shared_name,
        )
        return lengths, dict(zip(sorted(tensors, key=str), batch)) if isinstance(tensors, dict) else batch
