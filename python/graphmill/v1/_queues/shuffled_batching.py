"""Batches of examples in random order."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._queues.base import QueueBase
from graphmill.v1._queues.batching import batch_scope, batches
from graphmill.v1._queues.examples import Examples
from graphmill.v1._queues.kinds import RandomShuffleQueue
from graphmill.v1._queues.producers import summarize_fullness


def _shuffling_queue(
    examples: Examples, capacity: int, shapes: Any, shared_name: str | None, kept: int, seed: int | None
) -> QueueBase:
    if capacity <= kept:
        raise ValueError(f"capacity {capacity} must be bigger than min_after_dequeue {kept}.")
    shapes = examples.shapes(shapes)
    queue = RandomShuffleQueue(capacity, kept, examples.dtypes, shapes, seed=seed, shared_name=shared_name)
    summarize_fullness(queue, capacity, kept)
    return queue


@entry_point
def shuffle_batch(
    tensors: Any,
    batch_size: Any,
    capacity: int,
    min_after_dequeue: int,
    num_threads: int = 1,
    seed: int | None = None,
    enqueue_many: bool = False,
    shapes: Any = None,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """Like `batch`, but draws each example at random from at least `min_after_dequeue` others."""
    with batch_scope(name, "shuffle_batch", [tensors]) as scope:
        examples = Examples([tensors], True, enqueue_many)
        queue = _shuffling_queue(examples, capacity, shapes, shared_name, min_after_dequeue, seed)
        return batches(examples, queue, num_threads, batch_size, allow_smaller_final_batch, scope)


@entry_point
def maybe_shuffle_batch(
    tensors: Any,
    batch_size: Any,
    capacity: int,
    min_after_dequeue: int,
    keep_input: Any,
    num_threads: int = 1,
    seed: int | None = None,
    enqueue_many: bool = False,
    shapes: Any = None,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """Like `shuffle_batch`, but only for the examples where `keep_input` is true."""
    with batch_scope(name, "shuffle_batch", [tensors]) as scope:
        examples = Examples([tensors], keep_input, enqueue_many)
        queue = _shuffling_queue(examples, capacity, shapes, shared_name, min_after_dequeue, seed)
        return batches(examples, queue, num_threads, batch_size, allow_smaller_final_batch, scope)


@entry_point
def shuffle_batch_join(
    tensors_list: Sequence[Any],
    batch_size: Any,
    capacity: int,
    min_after_dequeue: int,
    seed: int | None = None,
    enqueue_many: bool = False,
    shapes: Any = None,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """Like `shuffle_batch`, with a thread for each list or dict of `tensors_list`."""
    with batch_scope(name, "shuffle_batch_join", tensors_list) as scope:
        examples = Examples(tensors_list, True, enqueue_many)
        queue = _shuffling_queue(examples, capacity, shapes, shared_name, min_after_dequeue, seed)
        return batches(examples, queue, 1, batch_size, allow_smaller_final_batch, scope)


@entry_point
def maybe_shuffle_batch_join(
    tensors_list: Sequence[Any],
    batch_size: Any,
    capacity: int,
    min_after_dequeue: int,
    keep_input: Any,
    seed: int | None = None,
    enqueue_many: bool = False,
    shapes: Any = None,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """Like `shuffle_batch_join`, but only for the examples where `keep_input` is true."""
    with batch_scope(name, "shuffle_batch_join", tensors_list) as scope:
        examples = Examples(tensors_list, keep_input, enqueue_many)
        queue = _shuffling_queue(examples, capacity, shapes, shared_name, min_after_dequeue, seed)
        return batches(examples, queue, 1, batch_size, allow_smaller_final_batch, scope)
