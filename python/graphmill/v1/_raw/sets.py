"""Set operations. The last axis of a dense or a sparse tensor holds a set, and the others tell the sets apart."""

from __future__ import annotations

from typing import Any

from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.sparse_tensor import SparseTensor, SparseTensorValue, as_sparse
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point


def _is_sparse(sets: Any) -> bool:
    return isinstance(sets, (SparseTensor, SparseTensorValue))


def _combine(a: Any, b: Any, operation: str, validate_indices: bool) -> SparseTensor:
    if _is_sparse(a) and not _is_sparse(b):
        a, b = b, a
        operation = {"a-b": "b-a", "b-a": "a-b"}.get(operation, operation)
    inputs: list[Tensor] = []
    for name, sets in (("a", a), ("b", b)):
        inputs += as_sparse(sets)._components() if _is_sparse(sets) else [convert_to_tensor(sets, name=name)]
    op_type = "To".join("Sparse" if _is_sparse(sets) else "Dense" for sets in (a, b)) + "SetOperation"
    return SparseTensor(*apply_op(op_type, *inputs, set_operation=operation, validate_indices=validate_indices))


@entry_point
def set_intersection(a: Any, b: Any, validate_indices: bool = True) -> SparseTensor:
    """Returns what each set of `a` shares with its partner in `b`, sorted."""
    return _combine(a, b, "intersection", validate_indices)


@entry_point
def set_union(a: Any, b: Any, validate_indices: bool = True) -> SparseTensor:
    """Returns the members of each set of `a` and of its partner in `b`, sorted."""
    return _combine(a, b, "union", validate_indices)


@entry_point
def set_difference(a: Any, b: Any, aminusb: bool = True, validate_indices: bool = True) -> SparseTensor:
    """Returns what each set of `a` has and its partner in `b` lacks, or without `aminusb` the other way round."""
    return _combine(a, b, "a-b" if aminusb else "b-a", validate_indices)


@entry_point
def set_size(a: Any, validate_indices: bool = True) -> Tensor:
    """Returns the number of distinct members of each set of a SparseTensor."""
    return apply_tensor_op("SetSize", *as_sparse(a)._components(), validate_indices=validate_indices)
