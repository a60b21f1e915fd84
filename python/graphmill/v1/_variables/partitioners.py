"""Partitioners: functions from a variable's shape and dtype to its number of parts along each axis."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.dtypes import DType
from graphmill.v1._framework.tensor_shape import as_shape
from graphmill.v1._framework.typing import DTypeLike, ShapeLike
from graphmill.v1._variables.store import Reuse, VariableStore
from graphmill.v1._variables.variable import Variable

Partitioner = Callable[..., list[int]]


def _along(axis: int, bytes_per_string: int, count_parts: Callable[[int, int], int]) -> Partitioner:
    """`count_parts` gets the length of the axis and the variable's size in bytes."""

    def partitioner(shape: ShapeLike, dtype: DType = dtypes.float32) -> list[int]:
        as_shape(shape).assert_is_fully_defined()
        extents = as_shape(shape).as_list()
        if not -len(extents) <= axis < len(extents):
            raise ValueError(f"A variable of shape {extents} has no axis {axis} to be partitioned along.")
        size = math.prod(extents) * (bytes_per_string if dtype.base_dtype == dtypes.string else dtype.size)
        partitions = [1] * len(extents)
        partitions[axis] = max(1, min(extents[axis], count_parts(extents[axis], size))) if size else 1
        return partitions

    return partitioner


@export("fixed_size_partitioner")
def fixed_size_partitioner(num_shards: int, axis: int = 0) -> Partitioner:
    """Cuts into `num_shards` parts, or as many as the axis allows."""
    return _along(axis, 1, lambda _length, _size: num_shards)


@export("variable_axis_size_partitioner")
def variable_axis_size_partitioner(
    max_shard_bytes: int, axis: int = 0, bytes_per_string_element: int = 16, max_shards: int | None = None
) -> Partitioner:
    """Cuts into parts of at most `max_shard_bytes`, as far as the axis and `max_shards` allow."""
    if max_shard_bytes < 1 or bytes_per_string_element < 1 or (max_shards is not None and max_shards < 0):
        raise ValueError("max_shard_bytes, bytes_per_string_element and max_shards must be positive.")

    def count_parts(length: int, size: int) -> int:
        rows_per_part = max(1, max_shard_bytes // (size // length))
        return min(math.ceil(length / rows_per_part), max_shards or length)

    return _along(axis, bytes_per_string_element, count_parts)


@export("min_max_variable_partitioner")
def min_max_variable_partitioner(
    max_partitions: int = 1, axis: int = 0, min_slice_size: int = 256 << 10, bytes_per_string_element: int = 16
) -> Partitioner:
    """Cuts into at most `max_partitions` parts of about `min_slice_size` bytes or more."""
    return _along(axis, bytes_per_string_element, lambda _, size: min(max_partitions, math.ceil(size / min_slice_size)))


@export("create_partitioned_variables")
def create_partitioned_variables(
    shape: Sequence[int],
    slicing: Sequence[int],
    initializer: Any,
    dtype: DTypeLike = dtypes.float32,
    trainable: bool = True,
    collections: Collection[str] | None = None,
    name: str | None = None,
    reuse: Reuse = None,
) -> list[Variable]:
    """Returns the parts of a new variable. `slicing` has their number along each axis."""
    with tf.variable_scope(name, "PartitionedVariable", reuse=reuse) as scope, tf.name_scope(None):
        whole = VariableStore.current().get(
            scope.name,
            shape,
            dtype,
            initializer,
            scope.regularizer,
            scope.reuse,
            trainable,
            collections,
            partitioner=lambda **_: list(slicing),
            use_resource=scope.use_resource,
        )
    return list(whole)
