"""tf.Tensor: one output of an operation."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Callable

from graphmill.v1._exports import export
from graphmill.v1._framework.attrs import encode_shape
from graphmill.v1._framework.defaults import session_for
from graphmill.v1._framework.dtypes import DType
from graphmill.v1._framework.tensor_shape import TensorShape
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import ShapeLike, TensorLike

if TYPE_CHECKING:
    from graphmill.v1._framework.graph import Graph
    from graphmill.v1._framework.operation import Operation

INDEX_BITS = 32  # A tensor's key is its node's id, followed by this many bits of its index.


class TensorOperators:
    """The base of Tensor and Variable. The modules that define ops give it their operators.

    What neither can do, such as being a number, is in refusals.py.
    """

    # Makes `array + tensor` the tensor's business, not that of each of the array's elements.
    __array_priority__ = 100

    if TYPE_CHECKING:

        def __add__(self, other: TensorLike) -> Tensor: ...
        def __radd__(self, other: TensorLike) -> Tensor: ...
        def __sub__(self, other: TensorLike) -> Tensor: ...
        def __rsub__(self, other: TensorLike) -> Tensor: ...
        def __mul__(self, other: TensorLike) -> Tensor: ...
        def __rmul__(self, other: TensorLike) -> Tensor: ...
        def __truediv__(self, other: TensorLike) -> Tensor: ...
        def __rtruediv__(self, other: TensorLike) -> Tensor: ...
        def __floordiv__(self, other: TensorLike) -> Tensor: ...
        def __rfloordiv__(self, other: TensorLike) -> Tensor: ...
        def __mod__(self, other: TensorLike) -> Tensor: ...
        def __rmod__(self, other: TensorLike) -> Tensor: ...
        def __pow__(self, other: TensorLike) -> Tensor: ...
        def __rpow__(self, other: TensorLike) -> Tensor: ...
        def __matmul__(self, other: TensorLike) -> Tensor: ...
        def __and__(self, other: TensorLike) -> Tensor: ...
        def __or__(self, other: TensorLike) -> Tensor: ...
        def __xor__(self, other: TensorLike) -> Tensor: ...
        def __lt__(self, other: TensorLike) -> Tensor: ...
        def __le__(self, other: TensorLike) -> Tensor: ...
        def __gt__(self, other: TensorLike) -> Tensor: ...
        def __ge__(self, other: TensorLike) -> Tensor: ...
        def __neg__(self) -> Tensor: ...
        def __abs__(self) -> Tensor: ...
        def __invert__(self) -> Tensor: ...
        def __getitem__(self, key: Any) -> Tensor: ...


def register_operator(name: str, function: Callable[..., Any]) -> None:
    """Gives tensors and variables an operator, such as "__add__"."""
    setattr(TensorOperators, name, entry_point(function))


@export("Tensor")
class Tensor(TensorOperators):
    """One output of an operation. It has a dtype and a static shape, and a value only within Session.run."""

    def __init__(self, op: Operation, value_index: int, dtype: DType) -> None:
        self._op = op
        self._graph = op._graph
        self._key = op._id << INDEX_BITS | value_index
        self._dtype = dtype

    @property
    def op(self) -> Operation:
        """The operation that makes it."""
        return self._op

    @property
    def value_index(self) -> int:
        """Its position among its operation's outputs."""
        return self._key % (1 << INDEX_BITS)

    @property
    def dtype(self) -> DType:
        """The type of its elements."""
        return self._dtype

    @property
    def graph(self) -> Graph:
        """The graph that it belongs to."""
        return self._graph

    @property
    def name(self) -> str:
        """Its operation's name and its index, such as "dense/BiasAdd:0"."""
        return f"{self._op.name}:{self.value_index}"

    @property
    def device(self) -> str:
        """The device that was asked for its operation."""
        return self._op.device

    @property
    def shape(self) -> TensorShape:
        """What is known of its shape before the graph runs."""
        return TensorShape(self._shape_tuple())

    def get_shape(self) -> TensorShape:
        """Returns what is known of its shape before the graph runs."""
        return self.shape

    @entry_point
    def set_shape(self, shape: ShapeLike) -> None:
        """Adds to what is known of its shape. Raises ValueError if that contradicts it."""
        self._graph._core.refine_shape(self._key, encode_shape(shape))

    def consumers(self) -> list[Operation]:
        """Returns the operations that take it as an input."""
        return [self._graph._operation(node) for node in self._graph._core.consumers(self._key)]

    @entry_point
    def eval(self, feed_dict: Any = None, session: Any = None) -> Any:
        """Returns its value, from `session` or else the default session."""
        return session_for(self, session, "eval").run(self, feed_dict)

    @property
    def _shape(self) -> TensorShape:
        return self.shape

    @_shape.setter
    def _shape(self, shape: ShapeLike) -> None:
        """Programs assign it to give batches to a frozen graph that was made for one image."""
        self._graph._core.replace_shape(self._key, encode_shape(shape))

    def _shape_tuple(self) -> tuple[int | None, ...] | None:
        return self._graph._core.shape(self._key)

    def _shape_as_list(self) -> list[int | None] | None:
        dims = self._shape_tuple()
        return None if dims is None else list(dims)

    def _rank(self) -> int | None:
        dims = self._shape_tuple()
        return None if dims is None else len(dims)

    def __copy__(self) -> Tensor:
        return self

    def __str__(self) -> str:
        shape = "" if self._rank() is None else f", shape={self.shape}"
        device = f", device={self.device}" if self.device else ""
        return f'Tensor("{self.name}"{shape}, dtype={self._dtype.name}{device})'

    def __repr__(self) -> str:
        return f"<tf.Tensor '{self.name}' shape={self.shape} dtype={self._dtype.name}>"
