"""The functions of tf.ragged."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_op
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_shape import TensorShape
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import DTypeLike, ShapeLike, TensorLike
from graphmill.v1._ragged import partitions
from graphmill.v1._ragged.tensor import RaggedTensor, as_ragged_or_dense
from graphmill.v1._ragged.value import take_apart


@entry_point
def constant(
    pylist: Any,
    dtype: DTypeLike | None = None,
    ragged_rank: int | None = None,
    inner_shape: Sequence[int] | None = None,
    name: str | None = None,
    row_splits_dtype: DTypeLike = dtypes.int64,
) -> Any:
    """Returns nested lists as a RaggedTensor, or as a tensor if no level is ragged."""
    scalars, shape, splits = take_apart(pylist, ragged_rank, inner_shape)
    with name_scope(name, "RaggedConstant"):
        flat = tf.constant(scalars, dtype, shape, name="values")
        levels = [tf.constant(each, row_splits_dtype) for each in splits]
        return RaggedTensor.from_nested_row_splits(flat, levels, validate=False)


@entry_point
def placeholder(dtype: DTypeLike, ragged_rank: int, value_shape: ShapeLike = None, name: str | None = None) -> Any:
    """Returns a ragged tensor to be fed as a RaggedTensorValue. `value_shape` is that of each flat value."""
    if ragged_rank == 0:
        return tf.placeholder(dtype, value_shape, name)
    with name_scope(name, "RaggedPlaceholder"):
        flat = tf.placeholder(dtype, TensorShape([None]).concatenate(value_shape), "flat_values")
        levels = [tf.placeholder(dtypes.int64, [None], f"row_splits_{level}") for level in range(ragged_rank)]
        return RaggedTensor.from_nested_row_splits(flat, levels)


@entry_point
def ragged_range(
    starts: TensorLike,
    limits: TensorLike | None = None,
    deltas: TensorLike = 1,
    dtype: DTypeLike | None = None,
    name: str | None = None,
    row_splits_dtype: DTypeLike = dtypes.int64,
) -> Any:
    """Returns one row of `tf.range` for each element of the arguments, which are vectors or scalars."""
    if limits is None:
        starts, limits = 0, starts
    with name_scope(name, "RaggedRange", [starts, limits, deltas]):
        bounds = [convert_to_tensor(bound) for bound in (starts, limits, deltas)]
        dtype = dtype or max(
            (bound.dtype.base_dtype for bound in bounds), key=lambda each: (each.is_floating, each.size)
        )
        splits, values = apply_op("RaggedRange", *[tf.cast(bound, dtype) for bound in bounds], Tsplits=row_splits_dtype)
        return RaggedTensor.from_row_splits(values, splits, validate=False)


def shared_splits(levels: Sequence[Tensor]) -> Any:
    """Returns the first of several splits, whose use fails unless they are all equal."""
    first = levels[0]
    for other in levels[1:]:
        if other is not levels[0]:
            other = tf.cast(other, first.dtype)
            common = tf.minimum(tf.size(first), tf.size(other))
            same = tf.reduce_all(tf.equal(first[:common], other[:common])) & tf.equal(tf.size(first), tf.size(other))
            first = partitions.checked(first, same, "The ragged tensors must have the same rows. One has the splits")
    return first


@entry_point
def map_flat_values(op: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Calls `op` with the flat values of each ragged argument, and gives the result their rows, which must agree."""
    leaves = tf.nest.flatten((args, kwargs))
    levels = [leaf.nested_row_splits for leaf in leaves if isinstance(leaf, RaggedTensor)]
    if len(set(map(len, levels))) > 1:
        raise ValueError(f"The ragged arguments must have one ragged_rank, but have {[*map(len, levels)]}.")
    flat = [leaf.flat_values if isinstance(leaf, RaggedTensor) else leaf for leaf in leaves]
    flat_args, flat_kwargs = tf.nest.pack_sequence_as((args, kwargs), flat)
    splits = [shared_splits(level) for level in zip(*levels)]
    return RaggedTensor.from_nested_row_splits(op(*flat_args, **flat_kwargs), splits, validate=False)


def with_ragged_rank(x: Any, ragged_rank: int, splits_dtype: DTypeLike = dtypes.int64) -> Any:
    """Returns the same elements with at least this many ragged levels."""
    if ragged_rank < 1:
        return x
    if isinstance(x, RaggedTensor):
        return x.with_values(with_ragged_rank(x.values, ragged_rank - 1, x.row_splits.dtype))
    return RaggedTensor.from_tensor(x, ragged_rank=ragged_rank, row_splits_dtype=splits_dtype)


@entry_point
def boolean_mask(data: Any, mask: Any, name: str | None = None) -> Any:
    """Drops the items where `mask` is false, along the mask's last axis, and keeps the axes before it."""
    with name_scope(name, "RaggedMask"):
        data, mask = as_ragged_or_dense(data, "data"), as_ragged_or_dense(mask, "mask")
        if not mask.shape.ndims:
            raise ValueError(f"mask must have a known rank of at least 1, but has shape {mask.shape}.")
        if mask.shape.ndims == 1:
            is_ragged = isinstance(data, RaggedTensor)
            return tf.gather(data, tf.where(mask)[:, 0]) if is_ragged else tf.boolean_mask(data, mask)
        data, mask = with_ragged_rank(data, 1), with_ragged_rank(mask, 1)
        splits = shared_splits([data.row_splits, mask.row_splits])
        if mask.shape.ndims == 2:
            splits = tf.gather(partitions.splits_of_lengths(tf.cast(mask.values, splits.dtype)), splits)
        return RaggedTensor.from_row_splits(boolean_mask(data.values, mask.values), splits, validate=False)
