"""Turns whatever a function is given into a tensor."""

from __future__ import annotations

from typing import Any, Callable

from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.arguments import pick_alias
from graphmill.v1._framework.arrays import holds_exactly
from graphmill.v1._framework.attrs import AttrKind
from graphmill.v1._framework.composite import CompositeTensor
from graphmill.v1._framework.constants import constant, constant_value
from graphmill.v1._framework.dimension import Dimension
from graphmill.v1._framework.dtypes import DType
from graphmill.v1._framework.graph import get_default_graph
from graphmill.v1._framework.indexed_slices import IndexedSlices
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor, TensorOperators
from graphmill.v1._framework.tensor_shape import TensorShape
from graphmill.v1._framework.typing import DTypeLike, TensorLike

__all__ = [
    "constant",
    "constant_value",
    "convert",
    "convert_to_tensor",
    "convert_to_tensor_or_indexed_slices",
    "is_tensor",
    "register_tensor_conversion_function",
]

_Converter = Callable[..., Any]

_MAX_NESTING = 64

_converters: list[tuple[int, Any, _Converter]] = []
_converters_by_type: dict[type, list[_Converter]] = {}


@export("register_tensor_conversion_function")
def register_tensor_conversion_function(base_type: Any, conversion_func: _Converter, priority: int = 100) -> None:
    """Lets objects of a type stand for tensors, through `conversion_func(value, dtype, name, as_ref)`.

    Functions are tried from the lowest priority up, until one does not return NotImplemented.
    """
    if not all(isinstance(one, type) for one in (base_type if isinstance(base_type, tuple) else [base_type])):
        raise TypeError(f"base_type must be a type or a tuple of types, but got {base_type!r}.")
    if not callable(conversion_func):
        raise TypeError(f"conversion_func must be callable, but got {conversion_func!r}.")
    _converters.append((priority, base_type, conversion_func))
    _converters.sort(key=lambda entry: entry[0])
    _converters_by_type.clear()


def _converters_for(value_type: type) -> list[_Converter]:
    found = _converters_by_type.get(value_type)
    if found is None:
        found = [function for _, base_type, function in _converters if issubclass(value_type, base_type)]
        _converters_by_type[value_type] = found
    return found


def convert(
    value: TensorLike,
    dtype: DTypeLike = None,
    name: str | None = None,
    preferred_dtype: DTypeLike = None,
    as_ref: bool = False,
) -> Tensor:
    """Returns a value as a tensor. With `as_ref`, a variable gives the tensor that can be assigned to."""
    wanted = dtypes.optional_base_dtype(dtype)
    if isinstance(value, Tensor):
        if wanted is not None and wanted._enum != value._dtype._base_enum:
            raise ValueError(f"Expected a {wanted.name} tensor, but got {value!r}. Use tf.cast to change its dtype.")
        return value
    if wanted is None and preferred_dtype is not None:
        try:
            return _convert_object(value, dtypes.optional_base_dtype(preferred_dtype), name, as_ref, is_hint=True)
        except (TypeError, ValueError):
            pass  # It was only a preference.
    return _convert_object(value, wanted, name, as_ref, is_hint=False)


def _convert_object(value: Any, dtype: DType | None, name: str | None, as_ref: bool, is_hint: bool) -> Tensor:
    for converter in _converters_for(type(value)):
        tensor = converter(value, dtype=dtype, name=name, as_ref=as_ref)
        if tensor is NotImplemented:
            continue
        if not isinstance(tensor, Tensor):
            raise RuntimeError(f"The conversion function {converter!r} returned {tensor!r}, which is not a Tensor.")
        if dtype is not None and tensor._dtype._base_enum != dtype._enum:
            raise RuntimeError(f"The conversion function {converter!r} returned {tensor!r} when asked for {dtype!r}.")
        return tensor
    if is_hint and dtype is not None and not holds_exactly(value, dtype):
        raise ValueError(f"The value does not fit in {dtype.name}.")
    return constant(value, dtype, name=name)


@export("convert_to_tensor")
def convert_to_tensor(
    value: TensorLike,
    dtype: DTypeLike = None,
    name: str | None = None,
    preferred_dtype: DTypeLike = None,
    dtype_hint: DTypeLike = None,
) -> Tensor:
    """Returns a number, array, variable or nested list of such as a tensor. `dtype_hint` is used where it can be."""
    return convert(value, dtype, name, pick_alias("dtype_hint", dtype_hint, "preferred_dtype", preferred_dtype))


@export("convert_to_tensor_or_indexed_slices")
def convert_to_tensor_or_indexed_slices(
    value: TensorLike, dtype: DTypeLike = None, name: str | None = None
) -> Tensor | IndexedSlices:
    """Returns an IndexedSlices as it is, and any other value as a tensor."""
    if isinstance(value, IndexedSlices):
        convert(value.values, dtype)
        return value
    return convert(value, dtype, name)


@export("is_tensor")
def is_tensor(x: object) -> bool:
    """Returns whether a value is a tensor, a variable, or made of tensors as an IndexedSlices is."""
    return isinstance(x, (TensorOperators, CompositeTensor))


def first_tensor_in(items: Any, depth: int = 0) -> Any:
    """Returns the first tensor or variable within nested lists and tuples, or None."""
    if depth > _MAX_NESTING:
        raise ValueError(f"The lists are nested more than {_MAX_NESTING} deep. Does one contain itself?")
    # Looking at the types first keeps a list of a million numbers out of the Python loop.
    if not any(issubclass(kind, (TensorOperators, list, tuple)) for kind in set(map(type, items))):
        return None
    for item in items:
        found = first_tensor_in(item, depth + 1) if isinstance(item, (list, tuple)) else item
        if isinstance(found, TensorOperators):
            return found
    return None


def _convert_list(value: Any, dtype: DType | None = None, name: str | None = None, as_ref: bool = False) -> Any:
    first = first_tensor_in(value)
    if first is None:
        return NotImplemented
    found = first.dtype.base_dtype
    return _pack(value, dtype or found, name or "packed", may_cast=dtype is not None and dtype is not found)


def _pack(items: Any, dtype: DType, name: str, may_cast: bool) -> Tensor:
    with name_scope(name, values=[first_tensor_in(items)]) as scope:
        rows = [_pack_row(item, dtype, str(position), may_cast) for position, item in enumerate(items)]
        graph = get_default_graph()
        rows = [graph._adopt(row) for row in rows]
        return graph._add_operation("Pack", scope[:-1], rows, {"axis": (AttrKind.INT, False, 0)})._outputs[0]


def _pack_row(item: Any, dtype: DType, name: str, may_cast: bool) -> Tensor:
    if isinstance(item, (list, tuple)) and first_tensor_in(item) is not None:
        return _pack(item, dtype, name, may_cast)
    if not isinstance(item, TensorOperators):
        return convert(item, dtype, name)
    row = convert(item)
    if row.dtype.base_dtype is dtype:
        return row
    if not may_cast:
        raise TypeError(f"The tensors in a list must have one dtype, but {row!r} follows one of {dtype.name}.")
    return row.graph.create_op("Cast", [row], attrs={"DstT": dtype})._outputs[0]


def _convert_sizes(value: Any, dtype: DType | None = None, name: str | None = None, as_ref: bool = False) -> Tensor:
    is_shape = isinstance(value, TensorShape)
    if not (value.is_fully_defined() if is_shape else value.value is not None):
        raise ValueError(f"Cannot make a tensor of {value!r}, which is not known until the graph runs. Use tf.shape.")
    if dtype not in (None, dtypes.int32, dtypes.int64):
        raise TypeError(f"{value!r} converts only to int32 or int64, not to {dtype!r}. Use int() or .as_list() first.")
    sizes = value.as_list() if is_shape else value.value
    if dtype is None:
        dtype = dtypes.int32 if holds_exactly(sizes, dtypes.int32) else dtypes.int64
    if not holds_exactly(sizes, dtype):
        raise ValueError(f"{value!r} does not fit in {dtype.name}.")
    return constant(sizes, dtype, name=name or "shape_as_tensor")


def _convert_slices(value: Any, dtype: DType | None = None, name: str | None = None, as_ref: bool = False) -> Tensor:
    from graphmill import v1 as tf

    if value.dense_shape is None:
        raise ValueError(f"Cannot make a tensor of {value}, since it has no dense_shape.")
    rows = convert(value.values, dtype)
    dense: Tensor = tf.unsorted_segment_sum(rows, value.indices, value.dense_shape[0], name=name)
    return dense


register_tensor_conversion_function((list, tuple), _convert_list, priority=99)
register_tensor_conversion_function((TensorShape, Dimension), _convert_sizes)
register_tensor_conversion_function(IndexedSlices, _convert_slices)
