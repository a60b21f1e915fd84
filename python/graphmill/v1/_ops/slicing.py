"""Slices: tf.slice, tf.strided_slice and Python's subscripts."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export, export_value
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.dimension import Dimension
from graphmill.v1._framework.discarded import UPDATE, needs_its_result
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor, TensorOperators, register_operator
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import TensorLike

export_value(None, "newaxis")

_INT32_LIMIT = 2**31
_INT64_LIMIT = 2**63
_MASKS = ("begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask")


def _index(item: Any) -> int | Tensor:
    """Checks one index, bound or step of a subscript."""
    if isinstance(item, TensorOperators):
        tensor = convert_to_tensor(item)
        if tensor.dtype.base_dtype in (dtypes.int32, dtypes.int64) and tensor.shape.ndims in (None, 0):
            return tensor
    elif isinstance(item, Dimension) and item.value is None:
        raise ValueError("A subscript holds an unknown static dimension; tf.shape(x)[axis] gives it in the run.")
    elif hasattr(item, "__index__") and getattr(item, "ndim", 0) == 0:
        # Leaves room for the end of an index, which is one more.
        return max(1 - _INT64_LIMIT, min(operator.index(item), _INT64_LIMIT - 2))
    raise TypeError(
        "A subscript may hold integers, int32 or int64 scalars, slices of those, ... and tf.newaxis, but got "
        f"{item!r}. To pick several elements use tf.gather or tf.gather_nd."
    )


def _needs_int64(item: int | Tensor) -> bool:
    return item.dtype.base_dtype == dtypes.int64 if isinstance(item, Tensor) else abs(item) >= _INT32_LIMIT


def _vector(items: Sequence[int | Tensor], dtype: dtypes.DType) -> Tensor:
    widened = [tf.cast(item, dtype) if isinstance(item, Tensor) else item for item in items]
    return convert_to_tensor(widened, dtype, name="stack")


def slice_arguments(key: Any) -> tuple[Tensor, Tensor, Tensor, dict[str, int]]:
    """Turns a subscript into the begin, end and strides of a strided slice, and its masks by attribute name."""
    masks = dict.fromkeys(_MASKS, 0)
    entries: list[tuple[int | Tensor, ...]] = []
    for position, item in enumerate(key if isinstance(key, (tuple, list)) else (key,)):
        bit = 1 << position
        if isinstance(item, slice):
            masks["begin_mask"] |= bit if item.start is None else 0
            masks["end_mask"] |= bit if item.stop is None else 0
            parts = [(item.start, 0), (item.stop, 0), (item.step, 1)]
            entries.append(tuple(default if part is None else _index(part) for part, default in parts))
        elif item is Ellipsis or item is None:
            masks["new_axis_mask" if item is None else "ellipsis_mask"] |= bit
            entries.append((0, 0, 1))
        else:
            index = _index(item)
            masks["shrink_axis_mask"] |= bit
            entries.append((index, index + 1, 1))
    dtype = dtypes.int64 if any(_needs_int64(item) for entry in entries for item in entry) else dtypes.int32
    begin, end, strides = (_vector([entry[part] for entry in entries], dtype) for part in range(3))
    return begin, end, strides, masks


def _is_mask(key: Any) -> bool:
    dtype = getattr(key, "dtype", None)
    return dtype is not None and dtype.name in ("bool", "bool_ref")


def _subscript(tensor: TensorLike, key: Any) -> Tensor:
    """Returns the part of the tensor that NumPy's basic indexing, or a boolean mask, names."""
    if _is_mask(key):
        return convert_to_tensor(tf.boolean_mask(tensor, key))
    with name_scope(None, "strided_slice", [tensor]) as scope:
        begin, end, strides, masks = slice_arguments(key)
        return apply_tensor_op("StridedSlice", tensor, begin, end, strides, name=scope, **masks)


register_operator("__getitem__", _subscript)


@export("slice")
def slice_(input_: TensorLike, begin: TensorLike, size: TensorLike, name: str | None = None) -> Tensor:
    """Returns the box of `size` elements from `begin` on each axis. A size of -1 means all the rest."""
    return apply_tensor_op("Slice", input_, begin, size, name=name)


@export("strided_slice")
def strided_slice(
    input_: TensorLike,
    begin: TensorLike,
    end: TensorLike,
    strides: TensorLike | None = None,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
    var: Any = None,
    name: str | None = None,
) -> Tensor:
    """Returns `input_[begin[0]:end[0]:strides[0], ...]`.

    Bit i of a mask changes entry i: it leaves out its begin or its end, or makes it an ellipsis, a new axis or the
    single index `begin[i]`. If `var` is the variable that `input_` reads, the result has an `assign(value)` method.
    """
    masks = dict(zip(_MASKS, (begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask)))
    steps = tf.ones_like(begin) if strides is None else strides
    result = apply_op("StridedSlice", input_, begin, end, steps, name=name, **masks)
    if var is not None:

        @entry_point
        @needs_its_result(UPDATE)
        def assign(val: TensorLike, name: str | None = None) -> Any:
            name = name or f"{result.op.name}/_assign"
            return var._update("StridedSliceAssign", *result.op.inputs[1:], val, name=name, **masks)

        result.assign = assign
    return convert_to_tensor(result)
