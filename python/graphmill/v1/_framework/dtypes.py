"""Element types."""

from __future__ import annotations

from typing import Any

import numpy as np

from graphmill.v1._exports import export, export_value
from graphmill.v1._framework.typing import DTypeLike

_REF_OFFSET = 100

# By TensorFlow's DataType number: the name, NumPy's kind code (or q), the size, and the NumPy type that holds it.
_TRAITS: dict[int, tuple[str, str, int, Any]] = {
    1: ("float32", "f", 4, np.float32),
    2: ("float64", "f", 8, np.float64),
    3: ("int32", "i", 4, np.int32),
    4: ("uint8", "u", 1, np.uint8),
    5: ("int16", "i", 2, np.int16),
    6: ("int8", "i", 1, np.int8),
    7: ("string", "O", 8, object),
    8: ("complex64", "c", 8, np.complex64),
    9: ("int64", "i", 8, np.int64),
    10: ("bool", "b", 1, np.bool_),
    11: ("qint8", "q", 1, np.int8),
    12: ("quint8", "q", 1, np.uint8),
    13: ("qint32", "q", 4, np.int32),
    14: ("bfloat16", "f", 2, None),
    15: ("qint16", "q", 2, np.int16),
    16: ("quint16", "q", 2, np.uint16),
    17: ("uint16", "u", 2, np.uint16),
    18: ("complex128", "c", 16, np.complex128),
    19: ("float16", "f", 2, np.float16),
    20: ("resource", "V", 1, None),
    21: ("variant", "V", 1, None),
    22: ("uint32", "u", 4, np.uint32),
    23: ("uint64", "u", 8, np.uint64),
}


@export("DType", "dtypes.DType")
class DType:
    """The type of a tensor's elements. Each also has a `_ref` form, for a tensor that can be assigned to."""

    __slots__ = ("_base_enum", "_enum", "_kind")

    def __init__(self, type_enum: int) -> None:
        self._enum = int(type_enum)
        self._base_enum = self._enum - _REF_OFFSET if self._enum > _REF_OFFSET else self._enum
        if self._base_enum not in _TRAITS:
            raise TypeError(f"{type_enum} is not the number of a supported DataType.")
        self._kind = _TRAITS[self._base_enum][1]

    @property
    def name(self) -> str:
        """Its name, such as "float32" or "float32_ref"."""
        return _TRAITS[self._base_enum][0] + ("_ref" if self._is_ref_dtype else "")

    @property
    def as_datatype_enum(self) -> int:
        """Its number in a GraphDef."""
        return self._enum

    @property
    def as_numpy_dtype(self) -> Any:
        """NumPy's scalar type for it."""
        if not self.is_numpy_compatible:
            raise TypeError(f"{self!r} has no NumPy equivalent.")
        return _TRAITS[self._base_enum][3]

    @property
    def base_dtype(self) -> DType:
        """The same type, not as a reference."""
        return BY_ENUM[self._base_enum]

    @property
    def real_dtype(self) -> DType:
        """The type of a complex number's parts. Any other type is its own."""
        return {complex64: float32, complex128: float64}.get(self.base_dtype, self)

    @property
    def size(self) -> int:
        """The bytes in one element."""
        return _TRAITS[self._base_enum][2]

    @property
    def is_numpy_compatible(self) -> bool:
        """Whether NumPy has this type."""
        return _TRAITS[self._base_enum][3] is not None

    @property
    def is_bool(self) -> bool:
        """Whether it is bool."""
        return self._kind == "b"

    @property
    def is_integer(self) -> bool:
        """Whether it is a signed or unsigned integer."""
        return self._kind in "iu"

    @property
    def is_unsigned(self) -> bool:
        """Whether it is an unsigned integer."""
        return self._kind == "u"

    @property
    def is_floating(self) -> bool:
        """Whether it is a real floating-point type."""
        return self._kind == "f"

    @property
    def is_complex(self) -> bool:
        """Whether it is a complex type."""
        return self._kind == "c"

    @property
    def is_quantized(self) -> bool:
        """Whether it is an integer that stands for a real number in a range that is given beside it."""
        return self._kind == "q"

    @property
    def min(self) -> Any:
        """The lowest finite value."""
        return self._range().min

    @property
    def max(self) -> Any:
        """The highest finite value."""
        return self._range().max

    @property
    def limits(self) -> tuple[Any, Any]:
        """The range of intensities in an image of this type."""
        if self.is_bool:
            return False, True
        return 0, 1 if self.is_floating else self.max

    def is_compatible_with(self, other: DTypeLike) -> bool:
        """Returns whether a tensor of type `other` serves where this type is asked for."""
        other = as_dtype(other)
        return self._enum in (other._enum, other._base_enum)

    @property
    def _is_ref_dtype(self) -> bool:
        return self._enum != self._base_enum

    @property
    def _as_ref(self) -> DType:
        return BY_ENUM[self._base_enum + _REF_OFFSET]

    def _range(self) -> Any:
        if self.is_floating:
            return np.finfo(self.as_numpy_dtype)
        if self.is_integer:
            return np.iinfo(self.as_numpy_dtype)
        raise TypeError(f"{self!r} has no lowest or highest value.")

    def __eq__(self, other: object) -> bool:
        try:
            return self._enum == as_dtype(other)._enum
        except TypeError:
            return False

    def __hash__(self) -> int:
        return self._enum

    def __reduce__(self) -> tuple[Any, ...]:
        return as_dtype, (self.name,)

    def __str__(self) -> str:
        return f"<dtype: {self.name!r}>"

    def __repr__(self) -> str:
        return f"tf.{self.name}"


BY_ENUM = {enum + offset: DType(enum + offset) for enum in _TRAITS for offset in (0, _REF_OFFSET)}
_BY_NAME = {dtype.name: dtype for dtype in BY_ENUM.values()}

float16 = _BY_NAME["float16"]
float32 = _BY_NAME["float32"]
float64 = _BY_NAME["float64"]
complex64 = _BY_NAME["complex64"]
complex128 = _BY_NAME["complex128"]
int8 = _BY_NAME["int8"]
int16 = _BY_NAME["int16"]
int32 = _BY_NAME["int32"]
int64 = _BY_NAME["int64"]
uint8 = _BY_NAME["uint8"]
uint16 = _BY_NAME["uint16"]
uint32 = _BY_NAME["uint32"]
uint64 = _BY_NAME["uint64"]
bool_ = _BY_NAME["bool"]
string = _BY_NAME["string"]
resource = _BY_NAME["resource"]
variant = _BY_NAME["variant"]

_BY_NAME.update(half=float16, float=float32, double=float64)
_BY_NAME.update(half_ref=float16._as_ref, float_ref=float32._as_ref, double_ref=float64._as_ref)
_BY_KIND_AND_SIZE = {(kind, size): BY_ENUM[enum] for enum, (_, kind, size, scalar) in _TRAITS.items() if scalar}


def _publish() -> None:
    for name, dtype in _BY_NAME.items():
        if not dtype._is_ref_dtype and name not in ("float", "bfloat16"):
            export_value(dtype, name, f"dtypes.{name}")
    quantized = frozenset(dtype for dtype in BY_ENUM.values() if dtype.is_quantized)
    export_value(quantized, "QUANTIZED_DTYPES", "dtypes.QUANTIZED_DTYPES")


_publish()


@export("as_dtype", "dtypes.as_dtype")
def as_dtype(type_value: DTypeLike) -> DType:
    """Returns the DType for a DType, its name or number, or a NumPy type."""
    found = None
    if isinstance(type_value, DType):
        found = BY_ENUM[type_value._enum]
    elif isinstance(type_value, str):
        found = _BY_NAME.get(type_value)
    elif isinstance(type_value, int):
        found = BY_ENUM.get(type_value)
    elif type_value is float:
        found = float32
    elif isinstance(type_value, (type, np.dtype)):
        found = _from_numpy(type_value)
    if found is None:
        raise TypeError(f"Cannot convert {type_value!r} to a DType. Use one such as tf.float32 or tf.int64.")
    return found


def _from_numpy(type_value: Any) -> DType | None:
    # np.int, np.str and np.complex were Python's own types, and NumPy reads any other class as `object`.
    is_known = type_value in (bool, int, complex, str, bytes, object)
    if isinstance(type_value, type) and not (is_known or issubclass(type_value, np.generic)):
        return None
    described = np.dtype(type_value)
    return string if described.kind in "OSUT" else _BY_KIND_AND_SIZE.get((described.kind, described.itemsize))


def optional_base_dtype(dtype: DTypeLike) -> DType | None:
    """Returns the base DType for a `dtype` argument, which may be None."""
    return None if dtype is None else BY_ENUM[as_dtype(dtype)._base_enum]
