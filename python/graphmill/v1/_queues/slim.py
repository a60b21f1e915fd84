"""slim's helpers for queues."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._queues.base import QueueBase
from graphmill.v1._queues.coordinator import Coordinator
from graphmill.v1._queues.examples import fifo_queue
from graphmill.v1._queues.producers import summarize_fullness
from graphmill.v1._queues.runner import QueueRunner, add_queue_runner, start_queue_runners

_runners_block = threading.Lock()


class NestedQueueRunnerError(Exception):
    """One QueueRunners block was opened inside another."""


@contextlib.contextmanager
def QueueRunners(session: Any) -> Iterator[Coordinator]:
    """Returns a context in which the graph's queue runners run. It gives their coordinator."""
    if not _runners_block.acquire(blocking=False):
        raise NestedQueueRunnerError("QueueRunners cannot be nested.")
    with contextlib.ExitStack() as block:
        block.callback(_runners_block.release)
        coord = Coordinator()
        block.callback(coord.join)
        block.callback(coord.request_stop)
        start_queue_runners(session, coord)
        yield coord


@entry_point
def prefetch_queue(
    tensors: Any,
    capacity: int = 8,
    num_threads: int = 1,
    dynamic_pad: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> QueueBase:
    """Returns a queue that a runner fills with the values of a list or dict of tensors, usually whole batches."""
    names = list(tensors) if isinstance(tensors, dict) else None
    values = list(tensors.values() if isinstance(tensors, dict) else tensors)
    with tf.name_scope(name, "prefetch_queue", values):
        dtypes, shapes = [value.dtype for value in values], [value.get_shape() for value in values]
        queue = fifo_queue(dynamic_pad, capacity, dtypes, shapes, names, shared_name)
        add_queue_runner(QueueRunner(queue, [queue.enqueue(tensors)] * num_threads))
        summarize_fullness(queue, capacity)
        return queue
