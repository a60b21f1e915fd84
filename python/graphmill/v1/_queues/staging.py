"""tf.contrib.staging.StagingArea."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.apply import apply_op
from graphmill.v1._queues.base import Components
from graphmill.v1._queues.kinds import listed_components


class StagingArea(Components):
    """A FIFO queue that never closes, for handing a batch from one run to the next. A limit of 0 is none."""

    def __init__(
        self,
        dtypes: Any,
        shapes: Any = None,
        names: Any = None,
        shared_name: str | None = None,
        capacity: int = 0,
        memory_limit: int = 0,
    ) -> None:
        super().__init__(*listed_components(dtypes, shapes, names))
        self.name = shared_name or tf.get_default_graph().unique_name("StagingArea")
        self.capacity = capacity
        self.memory_limit = memory_limit

    def put(self, values: Any, name: str | None = None) -> Any:
        """Returns an operation that adds one element, and waits while there is no room."""
        values = self._as_list(values)
        if len(values) != len(self._dtypes):
            raise ValueError(f"Unexpected number of inputs: {len(values)}, for {len(self._dtypes)} components.")
        with tf.name_scope(name, f"{self.name}_put", values) as scope:
            tensors = self._converted(values)
            for tensor, shape in zip(tensors, self._shapes):
                tensor.shape.assert_is_compatible_with(shape)
            return self._apply("Stage", tensors, name=scope)

    def get(self, name: str | None = None) -> Any:
        """Removes the oldest element, and waits while there is none."""
        return self._element(self._apply("Unstage", name=name or f"{self.name}_get"))

    def peek(self, index: Any, name: str | None = None) -> Any:
        """Returns an element without removing it, and waits until there are that many."""
        return self._element(self._apply("StagePeek", index, name=name or f"{self.name}_peek"))

    def size(self, name: str | None = None) -> Any:
        """Returns how many elements it holds."""
        return self._apply("StageSize", name=name or f"{self.name}_size")

    def clear(self, name: str | None = None) -> Any:
        """Returns an operation that removes all elements."""
        return self._apply("StageClear", name=name or f"{self.name}_clear")

    def _element(self, tensors: list[Any]) -> Any:
        element = self._packed(tensors)
        return element if self._names else list(tensors)

    def _apply(self, op_type: str, *inputs: Any, name: str) -> Any:
        limits = {"capacity": self.capacity, "memory_limit": self.memory_limit}
        return apply_op(op_type, *inputs, name=name, dtypes=self._dtypes, shared_name=self.name, **limits)
