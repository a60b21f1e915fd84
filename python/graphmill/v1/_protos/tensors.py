"""Arrays to and from TensorProto."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from graphmill.v1._framework.arrays import make_array
from graphmill.v1._framework.dtypes import DType, as_dtype
from graphmill.v1._framework.tensor_shape import TensorShape, as_shape
from graphmill.v1._framework.typing import Array, DTypeLike, ShapeLike
from graphmill.v1._platform.compat import as_bytes
from graphmill.v1._protos import messages

# The repeated field that holds each dtype's elements, and the NumPy type of that field's items.
_FIELDS: dict[str, tuple[str, Any]] = {
    "bool": ("bool_val", np.bool_),
    "complex64": ("scomplex_val", np.float32),
    "complex128": ("dcomplex_val", np.float64),
    "float16": ("half_val", np.uint16),
    "float32": ("float_val", np.float32),
    "float64": ("double_val", np.float64),
    "int8": ("int_val", np.int8),
    "int16": ("int_val", np.int16),
    "int32": ("int_val", np.int32),
    "int64": ("int64_val", np.int64),
    "string": ("string_val", np.object_),
    "uint8": ("int_val", np.uint8),
    "uint16": ("int_val", np.uint16),
    "uint32": ("uint32_val", np.uint32),
    "uint64": ("uint64_val", np.uint64),
}
# Programs read these from their fields, because TensorFlow never writes them as raw bytes.
_NEVER_RAW = {"bool", "complex64", "complex128", "float16", "uint16"}


def _field_of(dtype: DType) -> tuple[str, Any]:
    if dtype.name not in _FIELDS:
        raise TypeError(f"A TensorProto of dtype {dtype.name} does not convert to or from an array.")
    return _FIELDS[dtype.name]


def array_to_proto(array: Array, dtype: DType, shape: TensorShape) -> Any:
    """Returns a TensorProto. If the shape has more elements than the array, the last one stands for the rest."""
    proto = messages.TensorProto(dtype=dtype.as_datatype_enum, tensor_shape=shape.as_proto())
    field, item_type = _field_of(dtype)
    if dtype.name == "string":
        proto.string_val.extend(map(as_bytes, array.flat))
    elif dtype.name not in _NEVER_RAW and array.size > 1 and array.size == shape.num_elements():
        proto.tensor_content = array.tobytes()
    else:
        getattr(proto, field).extend(array.ravel().view(item_type).tolist())
    return proto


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
    return array_to_proto(array, as_dtype(array.dtype), target)


def make_ndarray(tensor: Any) -> Array:
    """Returns the value of a TensorProto as a new array."""
    dtype = as_dtype(tensor.dtype)
    field, item_type = _field_of(dtype)
    shape = [dim.size for dim in tensor.tensor_shape.dim]
    size = math.prod(shape)
    if tensor.tensor_content:
        return np.frombuffer(tensor.tensor_content, dtype.as_numpy_dtype).reshape(shape).copy()
    elements = np.array(list(getattr(tensor, field)), item_type).view(dtype.as_numpy_dtype)
    if elements.size > size:
        raise ValueError(f"The TensorProto has {elements.size} values, but its shape {shape} holds only {size}.")
    if elements.size == 0:
        return np.full(shape, b"" if dtype.name == "string" else 0, dtype.as_numpy_dtype)
    return np.pad(elements, (0, size - elements.size), mode="edge").reshape(shape)
