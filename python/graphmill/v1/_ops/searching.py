"""Finding elements: distinct ones, missing ones, and places in sorted rows."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import DTypeLike, TensorLike


@export("unique")
def unique(x: TensorLike, out_idx: DTypeLike = dtypes.int32, name: str | None = None) -> Any:
    """Returns `(y, idx)`: a vector's distinct elements in order of first occurrence, and where in `y` each one is."""
    return apply_op("Unique", x, out_idx=out_idx, name=name)


@export("unique_with_counts")
def unique_with_counts(x: TensorLike, out_idx: DTypeLike = dtypes.int32, name: str | None = None) -> Any:
    """Returns `(y, idx, count)`: what tf.unique does, and how often each element of `y` occurs."""
    return apply_op("UniqueWithCounts", x, out_idx=out_idx, name=name)


@export("setdiff1d")
def setdiff1d(x: TensorLike, y: TensorLike, index_dtype: DTypeLike = dtypes.int32, name: str | None = None) -> Any:
    """Returns `(out, idx)`: the elements of the vector `x` that are not in `y`, and their positions in `x`."""
    return apply_op("ListDiff", x, y, out_idx=index_dtype, name=name)


@export("searchsorted")
def searchsorted(
    sorted_sequence: TensorLike,
    values: TensorLike,
    side: str = "left",
    out_type: DTypeLike = dtypes.int32,
    name: str | None = None,
) -> Tensor:
    """Returns where each value would go in its sorted row, to the "left" or "right" of elements equal to it."""
    if side not in ("left", "right"):
        raise ValueError(f"side must be 'left' or 'right', but is {side!r}.")
    with name_scope(name, "searchsorted", [sorted_sequence, values]) as scope:
        rows = convert_to_tensor(sorted_sequence, name="sorted_sequence")
        wanted = convert_to_tensor(values, name="values", preferred_dtype=rows.dtype.base_dtype)
        matrices = [tf.reshape(x, [tf.reduce_prod(tf.shape(x)[:-1]), tf.shape(x)[-1]]) for x in (rows, wanted)]
        places = apply_tensor_op("LowerBound" if side == "left" else "UpperBound", *matrices, out_type=out_type)
        return apply_tensor_op("Reshape", places, tf.shape(wanted), name=scope)


@export("unravel_index")
def unravel_index(indices: TensorLike, dims: TensorLike, name: str | None = None) -> Tensor:
    """Turns row-major offsets into positions in a tensor of shape `dims`, with one row for each axis."""
    return apply_tensor_op("UnravelIndex", indices, dims, name=name)
