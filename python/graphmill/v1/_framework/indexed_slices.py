"""tf.IndexedSlices: some rows of a larger tensor, as the gradient of tf.gather is."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from graphmill.v1._exports import export
from graphmill.v1._framework.composite import CompositeTensor
from graphmill.v1._framework.dtypes import DType
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_shape import TensorShape

if TYPE_CHECKING:
    from graphmill.v1._framework.graph import Graph
    from graphmill.v1._framework.operation import Operation


class IndexedSlicesValue(NamedTuple):
    """What Session.run returns for an IndexedSlices."""

    values: Any
    indices: Any
    dense_shape: Any


@export("IndexedSlices")
class IndexedSlices(CompositeTensor):
    """A tensor of shape `dense_shape` that is zero but for `values[i]` added at each row `indices[i]`."""

    def __init__(self, values: Tensor, indices: Tensor, dense_shape: Tensor | None = None) -> None:
        self._values = values
        self._indices = indices
        self._dense_shape = dense_shape

    @property
    def values(self) -> Tensor:
        """The rows."""
        return self._values

    @property
    def indices(self) -> Tensor:
        """Where each row belongs."""
        return self._indices

    @property
    def dense_shape(self) -> Tensor | None:
        """The shape of the whole tensor, if it was given."""
        return self._dense_shape

    @property
    def name(self) -> str:
        """The name of its values."""
        return self._values.name

    @property
    def device(self) -> str:
        """The device of its values."""
        return self._values.device

    @property
    def op(self) -> Operation:
        """The operation that makes its values."""
        return self._values.op

    @property
    def dtype(self) -> DType:
        """The type of its elements."""
        return self._values.dtype

    @property
    def graph(self) -> Graph:
        """The graph that it belongs to."""
        return self._values.graph

    def consumers(self) -> list[Operation]:
        """Returns the operations that take any of its tensors."""
        return list(dict.fromkeys(op for tensor in self._components() for op in tensor.consumers()))

    def _components(self) -> Sequence[Tensor]:
        return [self._values, self._indices, *([] if self._dense_shape is None else [self._dense_shape])]

    def _with_components(self, components: Sequence[Any]) -> IndexedSlices:
        return IndexedSlices(*components)

    def _loop_invariants(self, shape: TensorShape | None) -> Sequence[TensorShape]:
        shapes = [component.shape for component in self._components()]
        return shapes if shape is None else [shape, shape[:1], *shapes[2:]]

    def __neg__(self) -> IndexedSlices:
        return IndexedSlices(-self._values, self._indices, self._dense_shape)

    def __str__(self) -> str:
        shape = "" if self._dense_shape is None else f", dense_shape={self._dense_shape}"
        return f"IndexedSlices(indices={self._indices}, values={self._values}{shape})"
