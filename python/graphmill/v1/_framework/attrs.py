"""Attributes as the engine takes and gives them: (kind, is_list, value). See src/python/attrs.h."""

from __future__ import annotations

import enum
import numbers
import operator
from typing import Any, Callable

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._framework.arrays import make_array
from graphmill.v1._framework.dtypes import BY_ENUM, DType, as_dtype
from graphmill.v1._framework.tensor_shape import TensorShape, as_shape
from graphmill.v1._framework.typing import ShapeLike

Attr = tuple[int, bool, Any]


class AttrKind(enum.IntEnum):
    """The kinds of attribute, numbered as in the engine. A name in lower case is the one that an OpDef uses."""

    INT = 0
    FLOAT = 1
    BOOL = 2
    STRING = 3
    TYPE = 4
    SHAPE = 5
    TENSOR = 6
    FUNC = 7


def encode_shape(shape: ShapeLike) -> list[int | None] | None:
    """Returns a shape as the engine takes it."""
    known = as_shape(shape)
    return None if known.ndims is None else known.as_list()


def _encode_int(value: Any) -> int:
    if isinstance(value, (str, bytes)):
        raise TypeError("it is not a number")
    return int(value) if isinstance(value, numbers.Real) else operator.index(value)  # type: ignore[call-overload]


def _encode_float(value: Any) -> float:
    if isinstance(value, (str, bytes)):
        raise TypeError("it is not a number")
    return float(value)


def _encode_bool(value: Any) -> bool:
    if not isinstance(value, (bool, np.bool_)):
        raise TypeError("it is not True or False")
    return bool(value)


def _encode_string(value: Any) -> bytes:
    if not isinstance(value, (str, bytes)):
        raise TypeError("it is not a string")
    return value.encode() if isinstance(value, str) else bytes(value)


def _encode_tensor(value: Any) -> tuple[int, Any]:
    is_proto = hasattr(value, "tensor_content")
    array = tf.make_ndarray(value) if is_proto else make_array(value)
    return as_dtype(array.dtype)._enum, array


_ENCODERS: dict[int, Callable[[Any], Any]] = {
    AttrKind.INT: _encode_int,
    AttrKind.FLOAT: _encode_float,
    AttrKind.BOOL: _encode_bool,
    AttrKind.STRING: _encode_string,
    AttrKind.TYPE: lambda value: as_dtype(value)._base_enum,
    AttrKind.SHAPE: encode_shape,
    AttrKind.TENSOR: _encode_tensor,
    AttrKind.FUNC: lambda function: str(getattr(function, "name", function)),
}

_KINDS_BY_TYPE: tuple[tuple[Any, AttrKind], ...] = (
    ((bool, np.bool_), AttrKind.BOOL),
    (numbers.Integral, AttrKind.INT),
    (numbers.Real, AttrKind.FLOAT),
    ((str, bytes), AttrKind.STRING),
    (DType, AttrKind.TYPE),
    (TensorShape, AttrKind.SHAPE),
)


def encode_attr(kind: int, is_list: bool, value: Any) -> Attr:
    """Returns an attribute of a given kind. Raises TypeError for a value of another."""
    encode = _ENCODERS[kind]
    if not is_list:
        return kind, False, encode(value)
    if not isinstance(value, (list, tuple, range, np.ndarray, TensorShape)):
        raise TypeError("it is not a list")
    return kind, True, [encode(item) for item in value]


def infer_attr(value: Any) -> Attr:
    """Returns an attribute that no schema describes, of the kind that its value suggests."""
    is_list = isinstance(value, (list, tuple))
    sample = (value[0] if value else 0) if is_list else value
    kind = next((kind for types, kind in _KINDS_BY_TYPE if isinstance(sample, types)), AttrKind.TENSOR)
    return encode_attr(kind, is_list, value)


def decode_attr(attr: Attr) -> Any:
    """Returns an attribute's value, with DTypes, TensorShapes and arrays for those kinds."""
    kind, is_list, value = attr
    if is_list:
        return [decode_attr((kind, False, item)) for item in value]
    if kind == AttrKind.TYPE:
        return BY_ENUM[value]
    if kind == AttrKind.SHAPE:
        return TensorShape(value)
    return value[1] if kind == AttrKind.TENSOR else value


def plain_value(value: Any) -> Any:
    """Returns what an AttrValue message holds. Any other value is plain already."""
    if type(value).__name__ != "AttrValue":
        return value
    field = value.WhichOneof("value")
    if field == "list":
        return [item for _, items in value.list.ListFields() for item in items]
    if field == "tensor":
        from graphmill import v1 as tf

        return tf.make_ndarray(value.tensor)
    return getattr(value, field)
