"""tf.SparseTensor: a tensor given by the positions and values of its entries."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Callable, NamedTuple, Union

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.arguments import old_signature
from graphmill.v1._framework.composite import CompositeTensor
from graphmill.v1._framework.conversion import convert, register_tensor_conversion_function
from graphmill.v1._framework.defaults import session_for
from graphmill.v1._framework.fetches import register_composite_value
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_shape import TensorShape, as_shape
from graphmill.v1._framework.typing import DTypeLike, ShapeLike, TensorLike

if TYPE_CHECKING:
    from graphmill.v1._framework.graph import Graph
    from graphmill.v1._framework.operation import Operation


@export("SparseTensorValue")
class SparseTensorValue(NamedTuple):
    """What Session.run returns for a SparseTensor, and what it takes as the feed of one."""

    indices: Any
    values: Any
    dense_shape: Any


@export("SparseTensor", "sparse.SparseTensor")
class SparseTensor(CompositeTensor):
    """A tensor of shape `dense_shape` that holds `values[i]` at the position `indices[i]`, and zero elsewhere."""

    @old_signature("self indices values shape=dense_shape")
    def __init__(self, indices: TensorLike, values: TensorLike, dense_shape: TensorLike) -> None:
        with name_scope(None, "SparseTensor", [indices, values, dense_shape]):
            self._indices = convert(indices, dtypes.int64, "indices")
            self._values = convert(values, name="values")
            self._dense_shape = convert(dense_shape, dtypes.int64, "dense_shape")
        expected = TensorShape([self._values.shape.num_elements(), self._dense_shape.shape.num_elements()])
        has_vectors = all(part.shape.ndims in (None, 1) for part in (self._values, self._dense_shape))
        if not has_vectors or not self._indices.shape.is_compatible_with(expected):
            raise ValueError(
                "A SparseTensor needs indices of shape [entries, rank], values of shape [entries] and a dense_shape "
                f"of shape [rank], but got {self._indices.shape}, {self._values.shape} and {self._dense_shape.shape}."
            )

    @classmethod
    def from_value(cls, sparse_tensor_value: SparseTensor | SparseTensorValue) -> SparseTensor:
        """Returns a SparseTensor with the same three parts."""
        if not isinstance(sparse_tensor_value, (SparseTensor, SparseTensorValue)):
            raise TypeError(f"Expected a SparseTensor or a SparseTensorValue, but got {sparse_tensor_value!r}.")
        return cls(sparse_tensor_value.indices, sparse_tensor_value.values, sparse_tensor_value.dense_shape)

    @property
    def indices(self) -> Tensor:
        """The position of each entry, as the rows of an int64 matrix."""
        return self._indices

    @property
    def values(self) -> Tensor:
        """The value of each entry."""
        return self._values

    @property
    def dense_shape(self) -> Tensor:
        """The shape of the whole tensor, as an int64 vector."""
        return self._dense_shape

    @property
    def shape(self) -> TensorShape:
        """What is known of `dense_shape` before a run."""
        return self.get_shape()

    @property
    def op(self) -> Operation:
        """The operation that makes its values."""
        return self._values.op

    @property
    def dtype(self) -> dtypes.DType:
        """The type of its values."""
        return self._values.dtype

    @property
    def graph(self) -> Graph:
        """The graph that it belongs to."""
        return self._indices.graph

    def get_shape(self) -> TensorShape:
        """Returns what is known of `dense_shape` before a run."""
        # Unlike constant_value, this leaves the dense_shape of a placeholder feedable.
        extents = self.graph._core.partial_ints(self._dense_shape._key)
        if extents is not None:
            return TensorShape([None if extent is None or extent < 0 else extent for extent in extents])
        rank = self._dense_shape.shape.num_elements()
        return TensorShape(None if rank is None else [None] * rank)

    def consumers(self) -> list[Operation]:
        """Returns the operations that take any of its tensors."""
        return list(dict.fromkeys(op for tensor in self._components() for op in tensor.consumers()))

    def eval(self, feed_dict: Any = None, session: Any = None) -> SparseTensorValue:
        """Returns its value, from the default session unless another is given."""
        value: SparseTensorValue = session_for(self._values, session, "eval").run(self, feed_dict)
        return value

    def _components(self) -> Sequence[Tensor]:
        return [self._indices, self._values, self._dense_shape]

    def _with_components(self, components: Sequence[Any]) -> SparseTensor:
        # tf.nest may put anything in the place of a tensor, so nothing is converted.
        result = object.__new__(SparseTensor)
        result._indices, result._values, result._dense_shape = components
        return result

    def _with_values(self, values: Tensor) -> SparseTensor:
        return self._with_components([self._indices, values, self._dense_shape])

    def _loop_invariants(self, shape: TensorShape | None) -> Sequence[TensorShape]:
        """The number of entries may always change. An invariant is the shape of `dense_shape`: [rank]."""
        invariant = self._dense_shape.shape if shape is None else shape
        if invariant.ndims not in (None, 1):
            raise ValueError(f"The shape invariant of a SparseTensor is TensorShape([rank]), but got {invariant}.")
        rank = invariant.num_elements()
        return [TensorShape([None, rank]), TensorShape([None]), TensorShape([rank])]

    def _combined(self, op_type: str, dense: TensorLike, name: str) -> SparseTensor:
        return self._with_values(apply_tensor_op(op_type, *self._components(), dense, name=name))

    def __mul__(self, dense: TensorLike) -> SparseTensor:
        return self._combined("SparseDenseCwiseMul", dense, "mul")

    def __div__(self, dense: TensorLike) -> SparseTensor:
        return self._combined("SparseDenseCwiseDiv", dense, "div")

    def __truediv__(self, dense: TensorLike) -> SparseTensor:
        if not self.dtype.is_integer:
            return self._combined("SparseDenseCwiseDiv", dense, "truediv")
        dtype = dtypes.float32 if self.dtype.size <= 2 else dtypes.float64
        divisor = tf.cast(convert(dense, self.dtype), dtype)
        return self._with_values(tf.cast(self._values, dtype))._combined("SparseDenseCwiseDiv", divisor, "truediv")

    def __str__(self) -> str:
        return f"SparseTensor(indices={self._indices}, values={self._values}, dense_shape={self._dense_shape})"

    __repr__ = __str__


SparseLike = Union[SparseTensor, SparseTensorValue]


def _refuse_conversion(
    value: SparseTensor, dtype: DTypeLike = None, name: str | None = None, as_ref: bool = False
) -> Any:
    raise TypeError(f"Expected a dense tensor, but got {value}. Use tf.sparse.to_dense, or an op from tf.sparse.")


register_composite_value(SparseTensor, SparseTensorValue._make)
register_tensor_conversion_function(SparseTensor, _refuse_conversion)


def as_sparse(value: Any) -> SparseTensor:
    """Returns a SparseTensor as it is, and a SparseTensorValue as constants."""
    return value if isinstance(value, SparseTensor) else SparseTensor.from_value(value)


def also_on_sparse_values(function: Callable[..., Tensor]) -> Callable[..., Any]:
    """Extends an elementwise function that keeps zero at zero to a SparseTensor."""

    @functools.wraps(function)
    def extended(x: Any, name: str | None = None) -> Any:
        return x._with_values(function(x.values, name)) if isinstance(x, SparseTensor) else function(x, name)

    return extended


@export("convert_to_tensor_or_sparse_tensor")
def convert_to_tensor_or_sparse_tensor(
    value: TensorLike, dtype: DTypeLike = None, name: str | None = None
) -> Tensor | SparseTensor:
    """Returns a sparse value as a SparseTensor, and any other as a tensor."""
    if not isinstance(value, (SparseTensor, SparseTensorValue)):
        return convert(value, dtype, name)
    sparse = as_sparse(value)
    if dtype is not None and not sparse.dtype.is_compatible_with(dtype):
        raise RuntimeError(f"Expected a sparse tensor of {dtypes.as_dtype(dtype).name}, but got {sparse}.")
    return sparse


@export("sparse_placeholder", "sparse.placeholder")
def sparse_placeholder(dtype: DTypeLike, shape: ShapeLike = None, name: str | None = None) -> SparseTensor:
    """Returns a SparseTensor to be fed as (indices, values, dense_shape). `shape` may be a tensor."""

    def named(part: str) -> str | None:
        return None if name is None else f"{name}/{part}"

    if isinstance(shape, Tensor):
        dense_shape, rank = shape, shape.shape.num_elements()
    elif (known := as_shape(shape)).is_fully_defined():
        dense_shape, rank = convert(known, dtypes.int64, named("shape")), known.ndims
    else:
        dense_shape, rank = tf.placeholder(dtypes.int64, [known.ndims], named("shape")), known.ndims
    values = tf.placeholder(dtype, [None], named("values"))
    return SparseTensor(tf.placeholder(dtypes.int64, [None, rank], named("indices")), values, dense_shape)
