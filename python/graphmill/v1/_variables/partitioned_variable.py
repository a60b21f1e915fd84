"""A variable that is cut along one axis into several, and is saved as one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.conversion import register_tensor_conversion_function
from graphmill.v1._framework.dtypes import DType
from graphmill.v1._framework.graph import Graph
from graphmill.v1._framework.scopes import control_dependencies, name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_shape import TensorShape, as_shape
from graphmill.v1._framework.typing import ShapeLike, TensorLike
from graphmill.v1._variables.slice_info import SaveSliceInfo
from graphmill.v1._variables.variable import Variable


def cut_axis(partitions: Sequence[int]) -> int:
    """Returns the one axis that has more than one part, or else 0."""
    axes = [axis for axis, count in enumerate(partitions) if count > 1]
    if len(axes) > 1:
        raise ValueError(f"Can only slice a variable along one dimension, but the partitions are {list(partitions)}.")
    return axes[0] if axes else 0


def slices_of(name: str, shape: list[int], partitions: Sequence[int]) -> list[SaveSliceInfo]:
    """Returns the parts' places. The first are longer by one each, until the remainder is used up."""
    if len(partitions) != len(shape) or not all(1 <= count <= max(size, 1) for count, size in zip(partitions, shape)):
        raise ValueError(f"Variable {name} has shape {shape}, which cannot be cut into {list(partitions)} parts.")
    axis = cut_axis(partitions)
    length, remainder = divmod(shape[axis], partitions[axis])
    slices = []
    for number in range(partitions[axis]):
        offset, extents = [0] * len(shape), list(shape)
        offset[axis], extents[axis] = number * length + min(number, remainder), length + (number < remainder)
        slices.append(SaveSliceInfo(name, shape, offset, extents))
    return slices


@export("python.ops.variables.PartitionedVariable")
class PartitionedVariable:
    """What `get_variable` returns with a partitioner. It iterates over its parts, and as a tensor it joins them."""

    def __init__(
        self, name: str, shape: ShapeLike, dtype: DType, variable_list: Sequence[Variable], partitions: Sequence[int]
    ) -> None:
        if not variable_list or any(part._save_slice_info is None for part in variable_list):
            raise ValueError(f"variable_list must hold variables that have a SaveSliceInfo: {variable_list!r}")
        self._name = name
        self._shape = as_shape(shape)
        self._dtype = dtype
        self._variable_list = sorted(variable_list, key=_offset_of)
        self._partitions = list(partitions)

    def __iter__(self) -> Iterator[Variable]:
        return iter(self._variable_list)

    def __len__(self) -> int:
        return len(self._variable_list)

    def __repr__(self) -> str:
        return f"<PartitionedVariable '{self._name}' shape={self._shape} dtype={self._dtype.name} parts={len(self)}>"

    @property
    def name(self) -> str:
        """The name of the whole, which is its key in a checkpoint."""
        return self._name

    @property
    def dtype(self) -> DType:
        """The type of the elements."""
        return self._dtype

    @property
    def shape(self) -> TensorShape:
        """The shape of the whole."""
        return self._shape

    @property
    def graph(self) -> Graph:
        """The graph that holds the parts."""
        return self._variable_list[0].graph

    def get_shape(self) -> TensorShape:
        """Returns `shape`."""
        return self._shape

    def _get_variable_list(self) -> list[Variable]:
        return self._variable_list

    def _get_partitions(self) -> list[int]:
        return self._partitions

    def as_tensor(self) -> Tensor:
        """Returns the parts' values, joined."""
        with self.graph.as_default(), control_dependencies(None):
            with name_scope(f"{self._name}/ConcatPartitions/"):
                joined = tf.concat(self._variable_list, cut_axis(self._partitions))
            with name_scope(None):
                whole: Tensor = tf.identity(joined, name=self._name)
        return whole

    def _update(self, method: str, value: Any, use_locking: bool, name: str | None, read_value: bool) -> list[Any]:
        axis = cut_axis(self._partitions)
        if isinstance(value, PartitionedVariable) or (isinstance(value, list) and len(value) == len(self)):
            pieces = list(value)
        else:
            pieces = tf.split(value, [part.shape.as_list()[axis] for part in self], axis)
        return [
            getattr(part, method)(piece, use_locking, name and f"{name}_{number}", read_value)
            for number, (part, piece) in enumerate(zip(self, pieces))
        ]

    def assign(
        self, value: TensorLike, use_locking: bool = False, name: str | None = None, read_value: bool = True
    ) -> list[Any]:
        """Returns each part's assignment. The value is that of the whole, or a list with one for each part."""
        return self._update("assign", value, use_locking, name, read_value)

    def assign_add(
        self, value: TensorLike, use_locking: bool = False, name: str | None = None, read_value: bool = True
    ) -> list[Any]:
        """Like `assign`, but adds."""
        return self._update("assign_add", value, use_locking, name, read_value)

    def assign_sub(
        self, value: TensorLike, use_locking: bool = False, name: str | None = None, read_value: bool = True
    ) -> list[Any]:
        """Like `assign`, but subtracts."""
        return self._update("assign_sub", value, use_locking, name, read_value)


def _offset_of(part: Any) -> Any:
    return part._save_slice_info.var_offset


def _convert(
    variable: PartitionedVariable, dtype: DType | None = None, name: str | None = None, as_ref: bool = False
) -> Tensor:
    del name, as_ref
    if dtype is not None and dtype.base_dtype != variable.dtype:
        raise ValueError(f"Variable '{variable.name}' holds {variable.dtype.name}, but {dtype.name} is needed.")
    return variable.as_tensor()


register_tensor_conversion_function(PartitionedVariable, _convert)
