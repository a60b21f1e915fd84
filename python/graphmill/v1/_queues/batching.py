"""Batches of examples, in the order in which threads make them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._queues.base import QueueBase
from graphmill.v1._queues.examples import Examples, dequeue_batch, fifo_queue, values_of
from graphmill.v1._queues.producers import summarize_fullness
from graphmill.v1._queues.runner import QueueRunner, add_queue_runner


def batch_scope(name: str | None, default_name: str, sources: Sequence[Any]) -> Any:
    """Returns a name scope in the graph of the examples."""
    return tf.name_scope(name, default_name, [value for source in sources for value in values_of(source)])


def batches(examples: Examples, queue: QueueBase, threads: int, size: Any, allow_smaller: bool, name: str) -> Any:
    """Adds the runner that fills the queue, and returns a batch from it."""
    add_queue_runner(QueueRunner(queue, examples.enqueue_ops(queue) * threads))
    return examples.restored(dequeue_batch(queue, size, allow_smaller, name))


def _ordered_queue(examples: Examples, capacity: int, shapes: Any, shared_name: str | None, pads: bool) -> QueueBase:
    queue = fifo_queue(pads, capacity, examples.dtypes, examples.shapes(shapes), shared_name=shared_name)
    summarize_fullness(queue, capacity)
    return queue


@entry_point
def batch(
    tensors: Any,
    batch_size: Any,
    num_threads: int = 1,
    capacity: int = 32,
    enqueue_many: bool = False,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """Returns batches of the examples that a runner's threads compute from `tensors`, a list or dict.

    With `enqueue_many`, each row is an example. With `dynamic_pad`, extents that vary are padded with zeros.
    """
    with batch_scope(name, "batch", [tensors]) as scope:
        examples = Examples([tensors], True, enqueue_many)
        queue = _ordered_queue(examples, capacity, shapes, shared_name, dynamic_pad)
        return batches(examples, queue, num_threads, batch_size, allow_smaller_final_batch, scope)


@entry_point
def maybe_batch(
    tensors: Any,
    keep_input: Any,
    batch_size: Any,
    num_threads: int = 1,
    capacity: int = 32,
    enqueue_many: bool = False,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """Like `batch`, but only for the examples where `keep_input` is true."""
    with batch_scope(name, "batch", [tensors]) as scope:
        examples = Examples([tensors], keep_input, enqueue_many)
        queue = _ordered_queue(examples, capacity, shapes, shared_name, dynamic_pad)
        return batches(examples, queue, num_threads, batch_size, allow_smaller_final_batch, scope)


@entry_point
def batch_join(
    tensors_list: Sequence[Any],
    batch_size: Any,
    capacity: int = 32,
    enqueue_many: bool = False,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """Like `batch`, with a thread for each list or dict of `tensors_list`."""
    with batch_scope(name, "batch_join", tensors_list) as scope:
        examples = Examples(tensors_list, True, enqueue_many)
        queue = _ordered_queue(examples, capacity, shapes, shared_name, dynamic_pad)
        return batches(examples, queue, 1, batch_size, allow_smaller_final_batch, scope)


@entry_point
def maybe_batch_join(
    tensors_list: Sequence[Any],
    keep_input: Any,
    batch_size: Any,
    capacity: int = 32,
    enqueue_many: bool = False,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """Like `batch_join`, but only for the examples where `keep_input` is true."""
    with batch_scope(name, "batch_join", tensors_list) as scope:
        examples = Examples(tensors_list, keep_input, enqueue_many)
        queue = _ordered_queue(examples, capacity, shapes, shared_name, dynamic_pad)
        return batches(examples, queue, 1, batch_size, allow_smaller_final_batch, scope)
