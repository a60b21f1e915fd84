"""What every queue can do."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.dtypes import DType
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_shape import TensorShape, as_shape
from graphmill.v1._framework.tracebacks import warn_of_trap


def op_type_for(handle: Tensor, op_type: str) -> str:
    """Returns the version of a queue's or reader's op that takes this kind of handle."""
    return f"{op_type}V2" if handle.dtype == tf.resource else op_type


class Components:
    """The dtypes, shapes and names of the tensors in each element of a queue or staging area."""

    def __init__(self, dtypes: Sequence[DType], shapes: Sequence[Any] | None, names: Sequence[str] | None) -> None:
        for label, values in (("shapes", shapes), ("names", names)):
            if values is not None and len(values) != len(dtypes):
                raise ValueError(f"There are {len(dtypes)} dtypes but {len(values)} {label}; each component needs one.")
        self._dtypes = list(dtypes)
        self._shapes = [as_shape(shape) for shape in ([None] * len(dtypes) if shapes is None else shapes)]
        self._names = None if names is None else list(names)

    @property
    def dtypes(self) -> list[DType]:
        """The dtype of each component."""
        return self._dtypes

    @property
    def shapes(self) -> list[TensorShape]:
        """The shape of each component."""
        return self._shapes

    @property
    def names(self) -> list[str] | None:
        """The name of each component, if elements are dicts."""
        return self._names

    def _as_list(self, values: Any) -> list[Any]:
        if not isinstance(values, dict):
            if self._names:
                raise ValueError(f"The components are named, so it takes a dict with the keys {self._names}.")
            return list(values) if isinstance(values, (list, tuple)) else [values]
        if not self._names:
            raise ValueError("It takes a dict only if it was made with `names`.")
        if set(values) != set(self._names):
            raise ValueError(f"The dict has the keys {list(values)}, but the components are {self._names}.")
        return [values[name] for name in self._names]

    def _converted(self, values: Sequence[Any]) -> list[Tensor]:
        return [
            tf.convert_to_tensor(value, dtype, name=f"component_{index}")
            for index, (value, dtype) in enumerate(zip(values, self._dtypes))
        ]

    def _packed(self, tensors: Sequence[Tensor], leading: Sequence[int | None] = ()) -> Any:
        for tensor, shape in zip(tensors, self._shapes):
            tensor.set_shape(TensorShape(leading).concatenate(shape))
        if self._names:
            return dict(zip(self._names, tensors))
        return tensors[0] if len(tensors) == 1 else list(tensors)


class QueueBase(Components):
    """Holds elements from one run to the next. Enqueueing waits while it is full, and dequeueing while it is empty."""

    def __init__(
        self, dtypes: Sequence[DType], shapes: Sequence[Any] | None, names: Sequence[str] | None, queue_ref: Tensor
    ) -> None:
        super().__init__(dtypes, shapes, names)
        self._queue_ref = queue_ref
        self._name = queue_ref.op.name.rpartition("/")[2]

    @staticmethod
    def from_list(index: Any, queues: Sequence[QueueBase]) -> QueueBase:
        """Returns a queue that stands, in each run, for `queues[index]`."""
        if not isinstance(queues, list) or not queues or not all(isinstance(queue, QueueBase) for queue in queues):
            raise TypeError(f"queues must be a list of at least one queue, but is {queues!r}.")
        first = queues[0]
        shapes = first.shapes
        for queue in queues[1:]:
            if (queue.dtypes, queue.names) != (first.dtypes, first.names):
                raise TypeError(f"The queues '{first.name}' and '{queue.name}' differ in their dtypes or names.")
            shapes = [ours.most_specific_compatible_shape(theirs) for ours, theirs in zip(shapes, queue.shapes)]
        handle = tf.gather(tf.stack([queue.queue_ref for queue in queues]), index)
        return QueueBase(first.dtypes, shapes, first.names, handle)

    @property
    def queue_ref(self) -> Tensor:
        """Its handle."""
        return self._queue_ref

    @property
    def name(self) -> str:
        """The name of the operation that makes it."""
        return self._queue_ref.op.name

    def enqueue(self, vals: Any, name: str | None = None) -> Operation:
        """Returns an operation that adds one element: a tensor, a list with one for each component, or a dict."""
        return self._enqueue("QueueEnqueue", vals, name, "enqueue")

    def enqueue_many(self, vals: Any, name: str | None = None) -> Operation:
        """Returns an operation that adds an element for each row of the components."""
        return self._enqueue("QueueEnqueueMany", vals, name, "EnqueueMany")

    def dequeue(self, name: str | None = None) -> Any:
        """Removes one element. Once the queue is closed and empty, that raises OutOfRangeError."""
        return self._packed(self._apply("Dequeue", name=name, component_types=self._dtypes))

    def dequeue_many(self, n: Any, name: str | None = None) -> Any:
        """Removes `n` elements and stacks them. Once the queue is closed with fewer, that raises OutOfRangeError."""
        tensors = self._apply("DequeueMany", n, name=name, component_types=self._dtypes)
        count = tf.get_static_value(tensors[0].op.inputs[1])
        return self._packed(tensors, [None if count is None else int(count)])

    def dequeue_up_to(self, n: Any, name: str | None = None) -> Any:
        """Like `dequeue_many`, but a closed queue gives whatever is left."""
        return self._packed(self._apply("DequeueUpTo", n, name=name, component_types=self._dtypes), [None])

    def close(self, cancel_pending_enqueues: bool = False, name: str | None = None) -> Operation:
        """Returns an operation after which enqueueing raises CancelledError. What is in the queue can still be had."""
        operation: Operation = self._apply("Close", name=name, cancel_pending_enqueues=cancel_pending_enqueues)
        return operation

    def is_closed(self, name: str | None = None) -> Tensor:
        """Returns whether it is closed."""
        op_type = op_type_for(self._queue_ref, "QueueIsClosed")
        return apply_tensor_op(op_type, self._queue_ref, name=name or f"{self._name}_Is_Closed")

    def size(self, name: str | None = None) -> Tensor:
        """Returns how many elements it holds."""
        size: Tensor = self._apply("Size", name=name)
        return size

    def _apply(self, action: str, *inputs: Any, name: str | None, **attrs: Any) -> Any:
        op_type = op_type_for(self._queue_ref, f"Queue{action}")
        return apply_op(op_type, self._queue_ref, *inputs, name=name or f"{self._name}_{action}", **attrs)

    def _enqueue(self, op_type: str, vals: Any, name: str | None, suffix: str) -> Operation:
        values = self._as_list(vals)
        with tf.name_scope(name, f"{self._name}_{suffix}", [self._queue_ref, *values]) as scope:
            tensors = self._converted(values)
            row_count = TensorShape([None] if op_type == "QueueEnqueueMany" else [])
            for tensor, shape in zip(tensors, self._shapes):
                if row_count.ndims:
                    row_count = row_count.merge_with(tensor.shape.with_rank_at_least(1)[:1])
                tensor.shape[row_count.ndims :].assert_is_compatible_with(shape)
            if len(values) > len(tensors):
                warn_of_trap(
                    f"The list has {len(values)} items, but each element of '{self.name}' has only {len(tensors)}, "
                    "so the rest are dropped. To enqueue the list as one tensor, wrap it: [values]."
                )
            operation: Operation = apply_op(op_type_for(self._queue_ref, op_type), self._queue_ref, tensors, name=scope)
            return operation
