"""Static shapes, whose rank and sizes may be unknown."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, overload

from graphmill.v1._exports import export
from graphmill.v1._framework.dimension import Dimension, as_dimension, dimension_value

__all__ = ["Dimension", "TensorShape", "as_dimension", "as_shape", "dimension_value", "unknown_shape"]


def _parse_dims(dims: Any) -> list[Dimension] | None:
    if dims is None:
        return None
    if isinstance(dims, (list, tuple)):
        return [as_dimension(size) for size in dims]
    if isinstance(dims, TensorShape):
        return dims.dims
    if isinstance(dims, (str, bytes)):
        raise TypeError(f"A shape must be a list of sizes, but got the string {dims!r}.")
    if type(dims).__name__ == "TensorShapeProto":
        return None if dims.unknown_rank else [Dimension(None if dim.size == -1 else dim.size) for dim in dims.dim]
    try:
        sizes = iter(dims)
    except TypeError:
        return [as_dimension(dims)]
    return [as_dimension(size) for size in sizes]


@export("TensorShape")
class TensorShape:
    """What is known of a tensor's shape before the graph runs.

    It is made from None (unknown rank), a list of sizes with None for each unknown one, one size, or a
    TensorShapeProto.
    """

    __slots__ = ("_dims",)

    def __init__(self, dims: Any) -> None:
        self._dims: list[Dimension] | None = _parse_dims(dims)

    @property
    def dims(self) -> list[Dimension] | None:
        """The dimensions, or None if the rank is unknown."""
        return self._dims

    @property
    def rank(self) -> int | None:
        """The number of dimensions, or None if it is unknown."""
        return None if self._dims is None else len(self._dims)

    @property
    def ndims(self) -> int | None:
        """The same as `rank`."""
        return self.rank

    def as_list(self) -> list[Any]:
        """Returns the sizes as integers, with None for each unknown one. The rank must be known."""
        return [dim.value for dim in self._known_dims("list its sizes")]

    def as_proto(self) -> Any:
        """Returns this shape as a TensorShapeProto."""
        from graphmill.v1._protos.messages import TensorShapeProto

        if self._dims is None:
            return TensorShapeProto(unknown_rank=True)
        return TensorShapeProto(dim=[{"size": -1 if size is None else size} for size in self.as_list()])

    def num_elements(self) -> int | None:
        """Returns the product of the sizes, or None if any is unknown."""
        return math.prod(self.as_list()) if self.is_fully_defined() else None

    def is_fully_defined(self) -> bool:
        """Returns whether the rank and every size are known."""
        return self._dims is not None and all(dim.value is not None for dim in self._dims)

    def assert_is_fully_defined(self) -> None:
        """Raises ValueError unless the rank and every size are known."""
        if not self.is_fully_defined():
            raise ValueError(f"Shape {self} is not fully defined.")

    def is_compatible_with(self, other: Any) -> bool:
        """Returns whether some tensor could have both shapes."""
        own, others = self._dims, as_shape(other).dims
        if own is None or others is None:
            return True
        return len(own) == len(others) and all(a.is_compatible_with(b) for a, b in zip(own, others))

    def assert_is_compatible_with(self, other: Any) -> None:
        """Raises ValueError if no tensor could have both shapes."""
        if not self.is_compatible_with(other):
            raise ValueError(f"Shapes {self} and {as_shape(other)} are incompatible.")

    def merge_with(self, other: Any) -> TensorShape:
        """Returns all that two compatible shapes say together."""
        shape = as_shape(other)
        self.assert_is_compatible_with(shape)
        if self._dims is None or shape.dims is None:
            return shape if self._dims is None else self
        return TensorShape([a.merge_with(b) for a, b in zip(self._dims, shape.dims)])

    def most_specific_compatible_shape(self, other: Any) -> TensorShape:
        """Returns only what the two shapes agree on."""
        own, others = self._dims, as_shape(other).dims
        if own is None or others is None or len(own) != len(others):
            return TensorShape(None)
        return TensorShape([a if a == b else None for a, b in zip(own, others)])

    def concatenate(self, other: Any) -> TensorShape:
        """Returns this shape's dimensions followed by the other's, or an unknown shape if either rank is unknown."""
        own, others = self._dims, as_shape(other).dims
        return TensorShape(None if own is None or others is None else own + others)

    def assert_same_rank(self, other: Any) -> None:
        """Raises ValueError if both ranks are known and they differ."""
        shape = as_shape(other)
        if None not in (self.rank, shape.rank) and self.rank != shape.rank:
            raise ValueError(f"Shapes {self} and {shape} must have the same rank.")

    def assert_has_rank(self, rank: int) -> None:
        """Raises ValueError if the rank is known to be another."""
        if self.rank not in (None, rank):
            raise ValueError(f"Shape {self} must have rank {rank}.")

    def with_rank(self, rank: int | None) -> TensorShape:
        """Returns this shape with the given rank, or raises ValueError if it has another."""
        if rank is not None:
            self.assert_has_rank(rank)
        return unknown_shape(rank) if self._dims is None else self

    def with_rank_at_least(self, rank: int) -> TensorShape:
        """Returns this shape, or raises ValueError if its rank is known to be lower."""
        if self.rank is not None and self.rank < rank:
            raise ValueError(f"Shape {self} must have rank at least {rank}.")
        return self

    def with_rank_at_most(self, rank: int) -> TensorShape:
        """Returns this shape, or raises ValueError if its rank is known to be higher."""
        if self.rank is not None and self.rank > rank:
            raise ValueError(f"Shape {self} must have rank at most {rank}.")
        return self

    def _known_dims(self, action: str) -> list[Dimension]:
        if self._dims is None:
            raise ValueError(f"This shape has an unknown rank, so you cannot {action}. Tensor.set_shape can give one.")
        return self._dims

    @overload
    def __getitem__(self, key: int) -> Dimension: ...

    @overload
    def __getitem__(self, key: slice) -> TensorShape: ...

    def __getitem__(self, key: int | slice) -> Dimension | TensorShape:
        if isinstance(key, slice):
            return _slice_of_unknown_shape(key) if self._dims is None else TensorShape(self._dims[key])
        if self._dims is None:
            return Dimension(None)
        try:
            return self._dims[key]
        except IndexError:
            raise IndexError(f"Index {key} is out of range for shape {self}, of rank {self.rank}.") from None

    def __len__(self) -> int:
        return len(self._known_dims("take its length"))

    def __iter__(self) -> Iterator[Dimension]:
        return iter(self._known_dims("iterate over it"))

    def __bool__(self) -> bool:
        return self._dims is not None

    def __add__(self, other: Any) -> TensorShape:
        return self.concatenate(other)

    def __radd__(self, other: Any) -> TensorShape:
        return as_shape(other).concatenate(self)

    def __eq__(self, other: object) -> bool:
        try:
            return self._dims == as_shape(other).dims
        except TypeError:
            return NotImplemented

    def __ne__(self, other: object) -> bool:
        try:
            shape = as_shape(other)
        except TypeError:
            return NotImplemented
        if self._dims is None or shape.dims is None:
            raise ValueError("Shapes of unknown rank cannot be compared with !=. Use is_compatible_with.")
        return self._dims != shape.dims

    def __repr__(self) -> str:
        return f"TensorShape({self._dims})"

    def __str__(self) -> str:
        if self._dims is None:
            return "<unknown>"
        return f"({', '.join(map(str, self._dims))}{',' if len(self._dims) == 1 else ''})"

    def __reduce__(self) -> tuple[type[TensorShape], tuple[list[Dimension] | None]]:
        return TensorShape, (self._dims,)


def _slice_of_unknown_shape(key: slice) -> TensorShape:
    if key.step is not None:
        raise ValueError("A shape of unknown rank cannot be sliced with a step.")
    start = key.start or 0
    counts_from_the_end = key.stop is None or key.stop < 0 or start < 0
    return unknown_shape(None if counts_from_the_end else key.stop - start)


def as_shape(shape: Any) -> TensorShape:
    """Returns a TensorShape for anything that TensorShape accepts."""
    return shape if isinstance(shape, TensorShape) else TensorShape(shape)


def unknown_shape(rank: int | None = None) -> TensorShape:
    """Returns a shape of which at most the rank is known."""
    return TensorShape(None if rank is None else [None] * rank)


@export("dimension_at_index", "compat.dimension_at_index")
def dimension_at_index(shape: TensorShape, index: int) -> Dimension:
    """Returns one Dimension of a shape; it is unknown if the rank is."""
    return shape[index]
