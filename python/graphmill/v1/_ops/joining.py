"""Joining tensors, and cutting them into pieces."""

from __future__ import annotations

from collections.abc import Sequence
from numbers import Integral
from typing import Any

from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.arguments import old_signature
from graphmill.v1._framework.conversion import constant_value, convert_to_tensor
from graphmill.v1._framework.dimension import Dimension
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike


@export("stack", "pack")
def stack(values: TensorLike, axis: int = 0, name: str | None = "stack") -> Tensor:
    """Joins tensors of one shape along a new axis."""
    if axis == 0:
        return convert_to_tensor(values, name=name)
    if not isinstance(values, (list, tuple)):
        values = unstack(values)
    return apply_tensor_op("Pack", values, axis=axis, name=name)


@export("parallel_stack")
def parallel_stack(values: Sequence[TensorLike], name: str | None = "parallel_stack") -> Tensor:
    """Joins tensors of one shape along a new first axis."""
    return apply_tensor_op("Pack", values, name=name)


@export("unstack", "unpack")
def unstack(value: TensorLike, num: int | None = None, axis: int = 0, name: str | None = "unstack") -> list[Tensor]:
    """Returns the slices along an axis, without that axis. `num` counts them where the static shape does not."""
    x = convert_to_tensor(value)
    rank = x.shape.ndims
    if num is None and rank is not None:
        if not -rank <= axis < rank:
            raise ValueError(f"Cannot unstack axis {axis} of the shape {x.shape}; it must be in [{-rank}, {rank}).")
        num = x.shape.as_list()[axis]
    if num is None:
        raise ValueError(f"Cannot infer num from the shape {x.shape}: pass num, or declare the size of axis {axis}.")
    pieces = apply_op("Unpack", x, num=num, axis=axis, name=name)
    return list(pieces) if num else []


@export("concat", "concat_v2")
@old_signature("concat_dim=axis values name")
def concat(values: Any, axis: Any, name: str | None = "concat") -> Tensor:
    """Joins tensors along an axis that they have. TensorFlow 0.x's order, `concat(axis, values)`, works too."""
    if isinstance(values, Integral) and not isinstance(axis, Integral):
        values, axis = axis, values
    if not isinstance(values, (list, tuple)):
        values = [values]
    if len(values) == 1:
        with name_scope(name, "concat", values) as scope:
            convert_to_tensor(axis, dtypes.int32, name="concat_dim").shape.assert_has_rank(0)
            return apply_tensor_op("Identity", values[0], name=scope)
    return apply_tensor_op("ConcatV2", values, axis, name=name)


@export("split", "split_v")
@old_signature("split_dim=axis num_split=num_or_size_splits value name")
def split(
    value: Any, num_or_size_splits: Any, axis: Any = 0, num: int | None = None, name: str | None = "split"
) -> list[Tensor]:
    """Cuts a tensor along an axis, into a number of equal pieces or into pieces of the listed sizes.

    One size may be -1: all the rest. `num` counts the sizes where their static shape does not. TensorFlow 0.x's order,
    `split(axis, count, value)`, works too.
    """
    if isinstance(value, Integral) and not isinstance(axis, Integral):
        value, axis = axis, value
    if isinstance(num_or_size_splits, (Integral, Dimension)):
        return list(apply_op("Split", axis, value, num_split=int(num_or_size_splits), name=name))
    with name_scope(name, "split", [value, num_or_size_splits, axis]) as scope:
        sizes = convert_to_tensor(num_or_size_splits, name="size_splits")
        if sizes.shape.ndims == 0:
            count = constant_value(sizes)
            if count is None or not sizes.dtype.is_integer:
                raise ValueError(
                    f"The number of pieces must be an integer that is known when the graph is built, but is "
                    f"{num_or_size_splits!r}."
                )
            return list(apply_op("Split", axis, value, num_split=int(count), name=scope))
        if num is None:
            num = sizes.shape.num_elements()
        if num is None:
            raise ValueError(f"Cannot infer num from the shape of the sizes, {sizes.shape}: pass num.")
        return list(apply_op("SplitV", value, sizes, axis, num_split=num, name=scope))


@export("dynamic_partition")
def dynamic_partition(
    data: TensorLike, partitions: TensorLike, num_partitions: int, name: str | None = None
) -> list[Tensor]:
    """Deals the slices of `data` out to `num_partitions` tensors, each to the one that `partitions` names."""
    return list(apply_op("DynamicPartition", data, partitions, num_partitions=num_partitions, name=name))


@export("dynamic_stitch")
def dynamic_stitch(indices: Sequence[TensorLike], data: Sequence[TensorLike], name: str | None = None) -> Tensor:
    """Returns a tensor whose row `indices[m][i]` is `data[m][i]`. Of two slices for one row, the later wins."""
    return apply_tensor_op("DynamicStitch", indices, data, name=name)
