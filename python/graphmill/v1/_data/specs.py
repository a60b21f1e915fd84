"""What is known of an element before a run. A structure of specs describes it, and one tensor carries each."""

from __future__ import annotations

import abc
from collections.abc import Sequence
from typing import Any

from graphmill.v1._data import nest
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.conversion import convert
from graphmill.v1._framework.dtypes import DType
from graphmill.v1._framework.sparse_tensor import SparseTensor, SparseTensorValue
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_shape import TensorShape, as_shape
from graphmill.v1._framework.typing import DTypeLike, ShapeLike
from graphmill.v1._sparse.packing import deserialize_sparse, serialize_many_sparse, serialize_sparse


@export("data.experimental.Structure")
class Spec(abc.ABC):
    """The kind of one component of an element."""

    @abc.abstractmethod
    def _carrier(self) -> tuple[DType, TensorShape]:
        """Returns the dtype and shape of the tensor that carries such a component through a pipeline."""

    @abc.abstractmethod
    def _unpack(self, carrier: Tensor) -> Any:
        """Returns the component that a tensor carries."""

    @abc.abstractmethod
    def _outline(self) -> tuple[Any, Any, Any]:
        """Returns its entries in output_types, output_shapes and output_classes."""

    @abc.abstractmethod
    def _loosened(self, other: Any) -> Spec | None:
        """Returns what describes components of either kind, or None if they differ in more than their shapes."""


class _ShapedSpec(Spec):
    value_type: type

    def __init__(self, shape: ShapeLike = None, dtype: DTypeLike = dtypes.float32) -> None:
        self.shape = as_shape(shape)
        self.dtype = dtypes.as_dtype(dtype).base_dtype

    def is_compatible_with(self, spec_or_value: Any) -> bool:
        """Returns whether another spec or a value has this kind and dtype, and a shape that fits."""
        other = spec_or_value if isinstance(spec_or_value, Spec) else spec_of(spec_or_value)
        if not isinstance(other, _ShapedSpec) or other.value_type is not self.value_type:
            return False
        return other.dtype == self.dtype and self.shape.is_compatible_with(other.shape)

    def _outline(self) -> tuple[Any, Any, Any]:
        return self.dtype, self.shape, self.value_type

    def _loosened(self, other: Any) -> Spec | None:
        if type(other) is not type(self) or other.dtype != self.dtype:
            return None
        return type(self)(self.shape.most_specific_compatible_shape(other.shape), self.dtype)

    def _key(self) -> tuple[Any, ...]:
        return type(self), self.dtype, None if self.shape.ndims is None else tuple(self.shape.as_list())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ShapedSpec) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        return f"{type(self).__name__}(shape={self.shape}, dtype={self.dtype!r})"


class TensorSpec(_ShapedSpec):
    """The dtype and static shape of a tensor."""

    value_type = Tensor

    def __init__(self, shape: ShapeLike, dtype: DTypeLike = dtypes.float32, name: str | None = None) -> None:
        super().__init__(shape, dtype)
        self.name = name

    @classmethod
    def from_spec(cls, spec: Any, name: str | None = None) -> TensorSpec:
        """Returns a copy of a spec, perhaps with another name."""
        return cls(spec.shape, spec.dtype, name or spec.name)

    @classmethod
    def from_tensor(cls, tensor: Tensor, name: str | None = None) -> TensorSpec:
        """Returns the spec of a tensor."""
        return TensorSpec(tensor.shape, tensor.dtype, name or tensor.op.name)

    def _key(self) -> tuple[Any, ...]:
        return *super()._key(), self.name

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, name={self.name!r})"

    def _carrier(self) -> tuple[DType, TensorShape]:
        return self.dtype, self.shape

    def _unpack(self, carrier: Tensor) -> Tensor:
        return carrier


class SparseTensorSpec(_ShapedSpec):
    """The dtype and static dense shape of a SparseTensor."""

    value_type = SparseTensor

    def _carrier(self) -> tuple[DType, TensorShape]:
        return dtypes.variant, TensorShape(None)  # Each batching adds an axis.

    def _unpack(self, carrier: Tensor) -> SparseTensor:
        return deserialize_sparse(carrier, self.dtype, self.shape.ndims)


class Holder:
    """A value that is a variant tensor with elements inside: a dataset or an optional."""

    _variant_tensor: Tensor
    _spec: Any  # Of the elements.

    def _own_spec(self) -> HolderSpec:
        raise NotImplementedError


class HolderSpec(Spec):
    """The kind of a Holder."""

    def __init__(self, element_spec: Any) -> None:
        self._element_spec = element_spec

    def _carrier(self) -> tuple[DType, TensorShape]:
        return dtypes.variant, TensorShape([])

    def _outline(self) -> tuple[Any, Any, Any]:
        return self, self, self

    def _loosened(self, other: Any) -> Spec | None:
        inner = loosened(self._element_spec, other._element_spec) if type(other) is type(self) else None
        return None if inner is None else type(self)(inner)

    def __eq__(self, other: Any) -> bool:
        return type(other) is type(self) and bool(self._element_spec == other._element_spec)

    def __hash__(self) -> int:
        return hash(tuple(nest.flatten(self._element_spec)))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._element_spec!r})"


def normalized(element: Any) -> Any:
    """Returns an element whose numbers, arrays and lists have become tensors."""
    return nest.pack_sequence_as(
        element, [_as_component(leaf, f"component_{i}") for i, leaf in enumerate(nest.flatten(element))]
    )


def _as_component(value: Any, name: str) -> Any:
    if isinstance(value, SparseTensorValue):
        return SparseTensor.from_value(value)
    return value if isinstance(value, (SparseTensor, Holder)) else convert(value, name=name)


def spec_of(element: Any) -> Any:
    """Returns the structure of specs for a normalized element."""

    def describe(component: Any) -> Spec:
        if isinstance(component, Holder):
            return component._own_spec()
        kind = SparseTensorSpec if isinstance(component, SparseTensor) else TensorSpec
        return kind(component.shape, component.dtype)

    return nest.map_structure(describe, element)


def carriers_of(element: Any, by_rows: bool = False) -> list[Tensor]:
    """Returns the tensors that carry a normalized element. With `by_rows`, each of their rows carries one of its."""

    def pack(component: Any) -> Tensor:
        if isinstance(component, SparseTensor):
            return (serialize_many_sparse if by_rows else serialize_sparse)(component, out_type=dtypes.variant)
        return component._variant_tensor if isinstance(component, Holder) else convert(component)

    return [pack(component) for component in nest.flatten(element)]


def unpacked(spec: Any, carriers: Sequence[Tensor]) -> Any:
    """Returns the element that some tensors carry."""
    return nest.pack_sequence_as(spec, [part._unpack(tensor) for part, tensor in zip(nest.flatten(spec), carriers)])


def element_attrs(spec: Any) -> dict[str, Any]:
    """Returns the attributes through which an op declares its elements."""
    carriers = [part._carrier() for part in nest.flatten(spec)]
    return {"output_types": [dtype for dtype, _ in carriers], "output_shapes": [shape for _, shape in carriers]}


def batched(spec: Any, size: int | None) -> Any:
    """Returns the spec of a batch of such elements."""
    return nest.map_structure(lambda part: type(part)(TensorShape([size]).concatenate(_shape(part)), part.dtype), spec)


def unbatched(spec: Any) -> Any:
    """Returns the spec of one row of such an element."""
    if any(_shape(part).ndims == 0 for part in nest.flatten(spec)):
        raise ValueError(f"A scalar has no rows to be split into, but the components are {spec}.")
    return nest.map_structure(lambda part: type(part)(part.shape[1:], part.dtype), spec)


def _shape(part: Spec) -> TensorShape:
    if not isinstance(part, _ShapedSpec):
        raise TypeError(f"A {part} cannot be batched or split into rows. Flatten windows with flat_map first.")
    return part.shape


def loosened(first: Any, second: Any) -> Any:
    """Returns what describes elements of either spec, or None if they differ in more than their shapes."""
    if not nest.are_alike(first, second):
        return None
    parts = [one._loosened(other) for one, other in zip(nest.flatten(first), nest.flatten(second))]
    return None if any(part is None for part in parts) else nest.pack_sequence_as(first, parts)


def from_outline(output_types: Any, output_shapes: Any = None, output_classes: Any = None) -> Any:
    """Returns the spec that has these output_types, output_shapes and output_classes."""

    def describe(dtype: Any, shape: ShapeLike, kind: Any) -> Spec:
        if isinstance(dtype, Spec):
            return dtype
        if isinstance(dtype, list):
            raise TypeError(f"output_types must be a dtype, or tuples and dicts of them, but has the list {dtype}.")
        return (SparseTensorSpec if kind is SparseTensor else TensorSpec)(shape, dtype)

    blank = nest.map_structure(lambda _: None, output_types)
    return nest.map_structure(
        describe, output_types, *(blank if given is None else given for given in (output_shapes, output_classes))
    )
