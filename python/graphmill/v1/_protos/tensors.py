"""Arrays to and from TensorProto."""

from __future__ import annotations

import math
from typing import Any

from graphmill import _core
from graphmill.v1._framework.arrays import make_array
from graphmill.v1._framework.dtypes import as_dtype
from graphmill.v1._framework.tensor_shape import as_shape
from graphmill.v1._framework.typing import Array, DTypeLike, ShapeLike
from graphmill.v1._protos import messages


def make_tensor_proto(
    values: Any,
    dtype: DTypeLike = None,
    shape: ShapeLike = None,
    verify_shape: bool = False,
    allow_broadcast: bool = False,
) -> Any:
    """Returns a TensorProto that holds the values, with the dtype that `tf.constant` would give them.

    With a `shape` that has more elements, the last value stands for the rest. `verify_shape` demands that the
    values have that very shape, and `allow_broadcast` that they fill it or are a single value.
    """
    if isinstance(values, messages.TensorProto):
        return values
    if verify_shape and allow_broadcast:
        raise ValueError("verify_shape and allow_broadcast exclude each other.")
    array = make_array(values, None if dtype is None else as_dtype(dtype).base_dtype)
    target = as_shape(array.shape if shape is None else shape)
    target.assert_is_fully_defined()
    size = math.prod(target.as_list())
    if (verify_shape and target != array.shape) or (allow_broadcast and array.size not in (1, size)):
        raise TypeError(f"The values have shape {array.shape}, which does not match {target}.")
    if array.size > size:
        raise ValueError(f"There are {array.size} values, but shape {target} holds only {size}.")
    element_type = as_dtype(array.dtype if dtype is None else dtype).base_dtype
    proto = messages.TensorProto.FromString(_core.export_tensor(array, element_type._enum, array.size < size))
    proto.tensor_shape.CopyFrom(target.as_proto())
    return proto


def make_ndarray(tensor: Any) -> Array:
    """Returns the value of a TensorProto as a new array."""
    return _core.import_tensor(tensor.SerializeToString())
