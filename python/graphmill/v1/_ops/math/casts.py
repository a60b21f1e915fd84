"""Changes of dtype, and the parts of complex numbers."""

from __future__ import annotations

from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.indexed_slices import IndexedSlices
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.sparse_tensor import SparseTensor
from graphmill.v1._framework.tensor import Tensor, TensorOperators
from graphmill.v1._framework.typing import DTypeLike, TensorLike


def _cast_tensor(x: TensorLike, dtype: dtypes.DType, scope: str) -> Tensor:
    x = convert_to_tensor(x, name="x")
    return x if x.dtype.base_dtype == dtype else apply_tensor_op("Cast", x, DstT=dtype, name=scope)


@export("cast", "dtypes.cast")
def cast(x: Any, dtype: DTypeLike, name: str | None = None) -> Any:
    """Converts a dense or sparse tensor to `dtype`. Floats truncate, and complex numbers give their real part."""
    dtype = dtypes.as_dtype(dtype).base_dtype
    if isinstance(x, TensorOperators) and getattr(x, "dtype", None) == dtype:
        return x
    with name_scope(name, "Cast", [x]) as scope:
        if isinstance(x, IndexedSlices):
            return IndexedSlices(_cast_tensor(x.values, dtype, scope), x.indices, x.dense_shape)
        if isinstance(x, SparseTensor):
            return x._with_values(_cast_tensor(x.values, dtype, scope))
        return _cast_tensor(x, dtype, scope)


@export("saturate_cast", "dtypes.saturate_cast")
def saturate_cast(value: TensorLike, dtype: DTypeLike, name: str | None = None) -> Tensor:
    """Converts to `dtype`; a value outside its range becomes the nearest one inside."""
    with name_scope(name, "saturate_cast", [value]) as scope:
        value = convert_to_tensor(value, name="value")
        source, target = value.dtype.base_dtype, dtypes.as_dtype(dtype).base_dtype
        if float(source.min) < float(target.min):
            value = tf.maximum(value, convert_to_tensor(target.min, source, name="min"))
        if float(source.max) <= float(target.max):
            return _cast_tensor(value, target, scope)
        limit = convert_to_tensor(target.max, source, name="max")
        if source.is_floating and target.is_integer and target.size >= source.size:
            # As a float the limit has rounded up, out of the target's range.
            largest = convert_to_tensor(target.max, target)
            return apply_tensor_op("SelectV2", tf.greater_equal(value, limit), largest, cast(value, target), name=scope)
        return _cast_tensor(tf.minimum(value, limit), target, scope)


@export("to_float")
def to_float(x: Any, name: str | None = "ToFloat") -> Any:
    """Casts to float32."""
    return cast(x, dtypes.float32, name)


@export("to_double")
def to_double(x: Any, name: str | None = "ToDouble") -> Any:
    """Casts to float64."""
    return cast(x, dtypes.float64, name)


@export("to_int32")
def to_int32(x: Any, name: str | None = "ToInt32") -> Any:
    """Casts to int32."""
    return cast(x, dtypes.int32, name)


@export("to_int64")
def to_int64(x: Any, name: str | None = "ToInt64") -> Any:
    """Casts to int64."""
    return cast(x, dtypes.int64, name)


@export("to_complex64")
def to_complex64(x: Any, name: str | None = "ToComplex64") -> Any:
    """Casts to complex64."""
    return cast(x, dtypes.complex64, name)


@export("to_complex128")
def to_complex128(x: Any, name: str | None = "ToComplex128") -> Any:
    """Casts to complex128."""
    return cast(x, dtypes.complex128, name)


@export("complex", "dtypes.complex")
def complex(real: TensorLike, imag: TensorLike, name: str | None = None) -> Tensor:
    """Returns real + imag * 1j, from two float32 or two float64 tensors."""
    with name_scope(name, "Complex", [real, imag]) as scope:
        real, imag = convert_to_tensor(real, name="real"), convert_to_tensor(imag, name="imag")
        dtype = dtypes.complex128 if real.dtype.base_dtype == dtypes.float64 else dtypes.complex64
        return apply_tensor_op("Complex", real, imag, Tout=dtype, name=scope)


def _part(op_type: str, number: TensorLike, name: str | None, of_real: Callable[[Tensor], Tensor]) -> Tensor:
    with name_scope(name, op_type, [number]) as scope:
        number = convert_to_tensor(number, name="input")
        if number.dtype.is_complex:
            return apply_tensor_op(op_type, number, Tout=number.dtype.real_dtype, name=scope)
        return of_real(number)


@export("real", "math.real")
def real(input: TensorLike, name: str | None = None) -> Tensor:
    """Returns the real part; a real number is its own."""
    return _part("Real", input, name, lambda x: x)


@export("imag", "math.imag")
def imag(input: TensorLike, name: str | None = None) -> Tensor:
    """Returns the imaginary part, which is 0 for a real number."""
    return _part("Imag", input, name, tf.zeros_like)


@export("angle", "math.angle")
def angle(input: TensorLike, name: str | None = None) -> Tensor:
    """Returns the argument of a complex number, in [-pi, pi]. Any real number gives 0."""
    return _part("Angle", input, name, tf.zeros_like)


@export("conj", "math.conj")
def conj(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the complex conjugate; a real number is its own."""
    x = convert_to_tensor(x, name="x")
    return x if x.dtype.is_floating or x.dtype.is_integer else apply_tensor_op("Conj", x, name=name)
