"""Iterators in checkpoints."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from graphmill.v1._checkpoints.saveables import SaveableObject, SaveSpec
from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.tensor import Tensor

# A restore is fed nothing, and may come before any variable has a value.
_NOT_KNOWN_IN_A_RESTORE = ("Placeholder", "PlaceholderWithDefault", "Variable", "VariableV2", "ReadVariableOp")


class IteratorSaveable(SaveableObject):
    """An iterator's position."""

    def __init__(self, resource: Tensor, initializer: Operation | None, key: str) -> None:
        position = apply_tensor_op("IteratorPosition", resource)
        super().__init__(resource, [SaveSpec(position, "", key)], resource.name)
        self._initializer = initializer

    def restore(self, restored_tensors: Sequence[Tensor], restored_shapes: Sequence[Any] | None) -> Any:
        """Returns an op that moves it there, having initialised it if that needs nothing else."""
        first = [self._initializer] if self._initializer is not None and _stands_alone(self._initializer) else []
        with self.op.graph.control_dependencies(first):
            return apply_op("SeekIterator", self.op, restored_tensors[0])


def _stands_alone(initializer: Operation) -> bool:
    pending, seen = [initializer], {initializer}
    while pending:
        op = pending.pop()
        if op.type in _NOT_KNOWN_IN_A_RESTORE:
            return False
        sources = {*(tensor.op for tensor in op.inputs), *op.control_inputs} - seen
        pending += sources
        seen |= sources
    return True
