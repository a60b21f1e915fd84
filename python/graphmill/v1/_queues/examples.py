"""How an example, a list or dict of dense and sparse tensors, passes through a queue."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._queues.base import QueueBase
from graphmill.v1._queues.kinds import FIFOQueue, PaddingFIFOQueue


def fifo_queue(dynamic_pad: bool, *arguments: Any, **keywords: Any) -> QueueBase:
    """Returns a FIFOQueue, or one that pads."""
    return (PaddingFIFOQueue if dynamic_pad else FIFOQueue)(*arguments, **keywords)


def dequeue_batch(queue: QueueBase, size: Any, allow_smaller: bool, name: str) -> list[Any]:
    """Returns the components of a batch as a list."""
    batch = (queue.dequeue_up_to if allow_smaller else queue.dequeue_many)(size, name=name)
    return batch if isinstance(batch, list) else [batch]


def values_of(example: Any) -> list[Any]:
    """Returns the items of a list, or the values of a dict in the order of their keys."""
    return [example[key] for key in sorted(example, key=str)] if isinstance(example, dict) else list(example)


def run_if(condition: Any, make_op: Any) -> Any:
    """Returns something that runs the op if the scalar is true."""
    known = tf.get_static_value(condition)
    if known is None:
        return tf.cond(condition, make_op, tf.no_op)
    return make_op() if known else tf.no_op()


class Examples:
    """The examples that several threads put into one queue. A sparse tensor travels serialised."""

    def __init__(self, sources: Sequence[Any], keep_input: Any, enqueue_many: bool) -> None:
        if not sources or not all(values_of(source) for source in sources):
            raise ValueError("Expected at least one tensor to batch.")
        key_lists = [sorted(source, key=str) if isinstance(source, dict) else None for source in sources]
        if any(keys != key_lists[0] for keys in key_lists):
            raise ValueError(f"The examples must all be lists, or dicts with the same keys, but have {key_lists}.")
        self._keys = key_lists[0]
        self._enqueue_many = enqueue_many
        self._keep = tf.convert_to_tensor(keep_input)
        if self._keep.shape.ndims not in ((0, 1) if enqueue_many else (0,)):
            raise ValueError(
                f"keep_input must be a scalar, or with enqueue_many a vector, but has shape {self._keep.shape}."
            )
        rows = [[_converted(value) for value in values_of(source)] for source in sources]
        self._originals = rows[0]
        for row in rows[1:]:
            self._check_like_first(row)
        self._rows = [[self._dense(value) for value in row] for row in rows]
        self.dtypes = [tensor.dtype.base_dtype for tensor in self._rows[0]]

    def shapes(self, given: Any) -> Any:
        """Returns the shape of each component of one example, unless they are given."""
        if given is not None:
            return values_of(given) if isinstance(given, dict) else given
        shapes = []
        for column in zip(*self._rows):
            shape = tf.TensorShape(None)
            for tensor in column:
                if tensor.shape.ndims is None:
                    raise ValueError(f"Cannot infer Tensor's rank: {tensor}. Give it a shape with set_shape.")
                shape = shape.merge_with(tensor.shape.with_rank_at_least(1)[1:] if self._enqueue_many else tensor.shape)
            shapes.append(shape)
        return shapes

    def enqueue_ops(self, queue: QueueBase) -> list[Any]:
        """Returns, for each source, what puts the examples that are kept into the queue."""
        enqueue = queue.enqueue_many if self._enqueue_many else queue.enqueue
        if self._keep.shape.ndims == 0:
            return [run_if(self._keep, lambda row=row: enqueue(row)) for row in self._rows]
        kept = tf.reshape(tf.where(self._keep), [-1])
        return [enqueue([tf.gather(tensor, kept) for tensor in row]) for row in self._rows]

    def restored(self, batch: Sequence[Any]) -> Any:
        """Returns the batch in the form of an example. A list of one gives just its tensor."""
        values = [
            self._deserialized(tensor, original) if isinstance(original, tf.SparseTensor) else tensor
            for tensor, original in zip(batch, self._originals)
        ]
        if self._keys is not None:
            return dict(zip(self._keys, values))
        return values[0] if len(values) == 1 else values

    def _check_like_first(self, row: Sequence[Any]) -> None:
        ours, theirs = ([value.dtype.base_dtype.name for value in values] for values in (self._originals, row))
        if ours != theirs:
            raise TypeError(f"Expected types to be consistent: {ours} vs. {theirs}.")
        for position, pair in enumerate(zip(self._originals, row)):
            if isinstance(pair[0], tf.SparseTensor) != isinstance(pair[1], tf.SparseTensor):
                raise ValueError(f"Component {position} is sparse in one example and dense in another.")

    def _dense(self, value: Any) -> Any:
        if not isinstance(value, tf.SparseTensor):
            return value
        return (tf.serialize_many_sparse if self._enqueue_many else tf.serialize_sparse)(value)

    def _deserialized(self, serialized: Any, original: Any) -> Any:
        rank = original.dense_shape.shape.with_rank(1).as_list()[0]
        batch_rank = rank if rank is None or self._enqueue_many else rank + 1
        return tf.deserialize_many_sparse(serialized, original.dtype, batch_rank)


def _converted(value: Any) -> Any:
    if isinstance(value, (tf.SparseTensor, tf.SparseTensorValue)):
        return tf.SparseTensor.from_value(value)
    return tf.convert_to_tensor(value)
