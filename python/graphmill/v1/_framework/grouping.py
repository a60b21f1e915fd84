"""Ops that make other ops run."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable, Sequence
from typing import Any

from graphmill.v1._exports import export
from graphmill.v1._framework import nest
from graphmill.v1._framework.apply import apply_op
from graphmill.v1._framework.conversion import convert_to_tensor_or_indexed_slices, is_tensor
from graphmill.v1._framework.graph import get_default_graph
from graphmill.v1._framework.indexed_slices import IndexedSlices
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.scopes import control_dependencies, name_scope
from graphmill.v1._framework.sources import identity
from graphmill.v1._framework.typing import TensorLike


@export("no_op")
def no_op(name: str | None = None) -> Operation:
    """Returns an operation that does nothing but wait for its control dependencies."""
    operation: Operation = apply_op("NoOp", name=name)
    return operation


@export("group")
def group(*inputs: Any, name: str | None = None) -> Operation:
    """Returns an operation that runs all these operations and tensors, which may be nested in lists."""
    members = nest.flatten(inputs, expand_composites=True)
    for member in members:
        if not (isinstance(member, Operation) or is_tensor(member) or hasattr(member, "_as_graph_element")):
            raise TypeError(f"tf.group takes operations and tensors, but got {reprlib.repr(member)}.")
    with name_scope(name, "group_deps", members) as scope, control_dependencies(members):
        return no_op(scope)


def with_dependencies(dependencies: Iterable[Any], output_tensor: TensorLike, name: str | None = None) -> Any:
    """Returns a tensor or IndexedSlices with the same value, which is ready only after the dependencies have run."""
    dependencies = list(dependencies)
    with name_scope(name, "control_dependency", [*dependencies, output_tensor]) as scope:
        value = convert_to_tensor_or_indexed_slices(output_tensor)
        with control_dependencies(dependencies):
            if isinstance(value, IndexedSlices):
                return IndexedSlices(identity(value.values, scope), value.indices, value.dense_shape)
            return apply_op("RefIdentity" if value.dtype._is_ref_dtype else "Identity", value, name=scope)


@export("tuple")
def tuple_(tensors: Sequence[Any], name: str | None = None, control_inputs: Iterable[Any] | None = None) -> list[Any]:
    """Returns the same values, none of which is ready until all of them and `control_inputs` are."""
    with name_scope(name, "tuple", tensors):
        items = [
            item if item is None or isinstance(item, Operation) else convert_to_tensor_or_indexed_slices(item)
            for item in tensors
        ]
        awaited = [item for item in items if item is not None] + list(control_inputs or [])
        if not awaited:
            raise ValueError(f"tf.tuple needs at least one tensor, but got {tensors!r}.")
        gate = group(*map(get_default_graph()._as_operation, awaited))
        return [None if item is None else _after(gate, item) for item in items]


def _after(gate: Operation, item: Any) -> Any:
    return group(gate, item) if isinstance(item, Operation) else with_dependencies([gate], item)


@export("Assert", "debugging.Assert")
def Assert(
    condition: TensorLike, data: Sequence[TensorLike], summarize: int | None = None, name: str | None = None
) -> Operation:
    """Returns an operation that raises InvalidArgumentError, showing `summarize` elements of each of `data`."""
    with name_scope(name, "Assert", [condition, *data]):
        operation: Operation = apply_op("Assert", condition, list(data), summarize=summarize)
        return operation
