"""The kinds of queue, which differ in which element comes out next."""

from __future__ import annotations

import numbers
import zlib
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.arguments import as_list
from graphmill.v1._framework.dtypes import DType
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_shape import TensorShape, as_shape
from graphmill.v1._queues.base import Components, QueueBase


def listed_components(dtypes: Any, shapes: Any, names: Any) -> tuple[list[DType], list[TensorShape] | None, Any]:
    """Returns the three as lists, where each may have been given for a single component."""
    if isinstance(shapes, (list, tuple)) and all(dim is None or isinstance(dim, numbers.Integral) for dim in shapes):
        shapes = [shapes]
    return (
        [tf.as_dtype(dtype).base_dtype for dtype in as_list(dtypes)],
        None if shapes is None else [as_shape(shape) for shape in as_list(shapes)],
        None if names is None else as_list(names),
    )


def _handle(op_type: str, dtypes: list[DType], shapes: list[TensorShape] | None, name: str, **attrs: Any) -> Tensor:
    Components(dtypes, shapes, None)
    if op_type == "PaddingFIFOQueueV2":
        if shapes is None or any(shape.ndims is None for shape in shapes):
            raise ValueError(f"All shapes must have a defined rank: {shapes}. Give the tensors one with set_shape.")
    elif shapes is not None and not all(shape.is_fully_defined() for shape in shapes):
        raise ValueError(
            f"All shapes must be fully defined: [{', '.join(map(str, shapes))}]. Give the tensors a shape with "
            "set_shape or tf.reshape, or pad them: dynamic_pad=True, or a PaddingFIFOQueue."
        )
    with tf.init_scope():
        return apply_tensor_op(op_type, component_types=dtypes, shapes=shapes or [], name=name, **attrs)


class FIFOQueue(QueueBase):
    """A queue that gives its elements in the order in which they came. Batches need `shapes`."""

    def __init__(
        self,
        capacity: int,
        dtypes: Any,
        shapes: Any = None,
        names: Any = None,
        shared_name: str | None = None,
        name: str = "fifo_queue",
    ) -> None:
        dtypes, shapes, names = listed_components(dtypes, shapes, names)
        handle = _handle("FIFOQueueV2", dtypes, shapes, name, capacity=capacity, shared_name=shared_name)
        super().__init__(dtypes, shapes, names, handle)


class PaddingFIFOQueue(QueueBase):
    """A FIFO queue whose shapes may hold None. A batch is padded there with zeros, to its longest element."""

    def __init__(
        self,
        capacity: int,
        dtypes: Any,
        shapes: Any,
        names: Any = None,
        shared_name: str | None = None,
        name: str = "padding_fifo_queue",
    ) -> None:
        dtypes, shapes, names = listed_components(dtypes, shapes, names)
        handle = _handle("PaddingFIFOQueueV2", dtypes, shapes, name, capacity=capacity, shared_name=shared_name)
        super().__init__(dtypes, shapes, names, handle)


class RandomShuffleQueue(QueueBase):
    """A queue that gives its elements in random order. Until it is closed, it keeps `min_after_dequeue` to mix."""

    def __init__(
        self,
        capacity: int,
        min_after_dequeue: int,
        dtypes: Any,
        shapes: Any = None,
        names: Any = None,
        seed: int | None = None,
        shared_name: str | None = None,
        name: str = "random_shuffle_queue",
    ) -> None:
        dtypes, shapes, names = listed_components(dtypes, shapes, names)
        first, second = tf.get_seed(seed)
        if first is not None and seed is None and shared_name is not None:
            second = zlib.crc32(tf.compat.as_bytes(shared_name))  # The same for every op that shares the queue.
        handle = _handle(
            "RandomShuffleQueueV2",
            dtypes,
            shapes,
            name,
            capacity=capacity,
            min_after_dequeue=min_after_dequeue,
            seed=first,
            seed2=second,
            shared_name=shared_name,
        )
        super().__init__(dtypes, shapes, names, handle)


class PriorityQueue(QueueBase):
    """A queue whose elements start with an int64 priority, before those of `types`. The lowest comes out first."""

    def __init__(
        self,
        capacity: int,
        types: Any,
        shapes: Any = None,
        names: Any = None,
        shared_name: str | None = None,
        name: str = "priority_queue",
    ) -> None:
        types, shapes, names = listed_components(types, shapes, names)
        handle = _handle("PriorityQueueV2", types, shapes, name, capacity=capacity, shared_name=shared_name)
        super().__init__([tf.int64, *types], None if shapes is None else [[], *shapes], names, handle)
