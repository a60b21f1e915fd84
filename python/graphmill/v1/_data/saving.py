"""Iterators in checkpoints."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from graphmill.v1._checkpoints.saveables import SaveableObject, SaveSpec
from graphmill.v1._data import experimental
from graphmill.v1._data.iterator import Iterator
from graphmill.v1._exports import export
from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.tensor import Tensor

# A restore is fed nothing, and may come before any variable has a value.
_NOT_KNOWN_IN_A_RESTORE = ("Placeholder", "PlaceholderWithDefault", "Variable", "VariableV2", "ReadVariableOp")


class _IteratorSaveable(SaveableObject):
    def __init__(self, iterator: Iterator) -> None:
        resource = iterator._iterator_resource
        position = apply_tensor_op("IteratorPosition", resource)
        super().__init__(resource, [SaveSpec(position, "", f"{resource.name}-state")], resource.name)
        self._initializer = iterator._initializer

    def restore(self, restored_tensors: Sequence[Tensor], restored_shapes: Sequence[Any] | None) -> Any:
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


@export(*experimental("make_saveable_from_iterator"))
def make_saveable_from_iterator(iterator: Iterator) -> SaveableObject:
    """Returns what lets a Saver keep an iterator's position. Add it to GraphKeys.SAVEABLE_OBJECTS or a `var_list`."""
    return _IteratorSaveable(iterator)
