"""Small helpers for shapes, conversions and graphs."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterable
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.apply import apply_op
from graphmill.v1._framework.conversion import convert
from graphmill.v1._framework.graph import graph_of
from graphmill.v1._framework.tensor import TensorOperators
from graphmill.v1._framework.tensor_shape import unknown_shape

REFERENCE_DTYPES = {f"{name}_ref": dtype._as_ref for name, dtype in vars(tf).items() if isinstance(dtype, tf.DType)}

_ids = itertools.count()


def scalar() -> Any:
    """Returns the shape of a scalar."""
    return tf.TensorShape([])


def vector(length: int | None) -> Any:
    """Returns the shape of a vector."""
    return tf.TensorShape([length])


def matrix(rows: int | None, cols: int | None) -> Any:
    """Returns the shape of a matrix."""
    return tf.TensorShape([rows, cols])


def shape_proto_to_list(shape: Any) -> list[int]:
    """Returns the sizes in a TensorShapeProto."""
    return [dim.size for dim in shape.dim]


def constant_value_as_shape(tensor: Any) -> Any:
    """Returns as much of a vector of sizes as is known while the graph is built."""
    sizes = tf.get_static_value(tensor, partial=True)
    if sizes is None:
        return unknown_shape(tensor.shape.with_rank(1).num_elements())
    return tf.TensorShape([None if size is None or size < 0 else size for size in sizes.tolist()])


def uid() -> int:
    """Returns a number that no other call in this process returns."""
    return next(_ids)


def is_dense_tensor_like(t: object) -> bool:
    """Returns whether a value is a tensor or a variable."""
    return isinstance(t, TensorOperators)


def get_graph_from_inputs(op_input_list: Iterable[Any], graph: Any = None) -> Any:
    """Returns the one graph that these tensors and operations are in, or else `graph`, or else the default."""
    with contextlib.nullcontext() if graph is None else graph.as_default():
        found = graph_of(op_input_list)
    if graph is not None and found is not graph:
        raise ValueError("The inputs belong to another graph than the one that was passed.")
    return found


def internal_convert_to_tensor(
    value: Any, dtype: Any = None, name: str | None = None, as_ref: bool = False, preferred_dtype: Any = None
) -> Any:
    """Like `tf.convert_to_tensor`. With `as_ref`, a variable gives the tensor that can be assigned to."""
    return convert(value, dtype, name, preferred_dtype, as_ref)


def _numbered(name: str | None, position: int) -> str | None:
    return None if name is None else f"{name}_{position}"


def convert_n_to_tensor(
    values: Iterable[Any], dtype: Any = None, name: str | None = None, preferred_dtype: Any = None
) -> list[Any]:
    """Converts each value to a tensor."""
    return [convert(value, dtype, _numbered(name, index), preferred_dtype) for index, value in enumerate(values)]


def convert_n_to_tensor_or_indexed_slices(values: Iterable[Any], dtype: Any = None, name: str | None = None) -> Any:
    """Converts each value to a tensor, but leaves None and IndexedSlices as they are."""
    return [
        None if value is None else tf.convert_to_tensor_or_indexed_slices(value, dtype, _numbered(name, index))
        for index, value in enumerate(values)
    ]


def shape_internal(input: Any, name: str | None = None, optimize: bool = True, out_type: Any = tf.int32) -> Any:
    """Like `tf.shape`. Without `optimize` the result is never a constant."""
    if optimize or isinstance(input, tf.SparseTensor):
        return tf.shape(input, name, out_type)
    return apply_op("Shape", input, out_type=out_type, name=name)


def switch(data: Any, pred: Any, dtype: Any = None, name: str | None = None) -> Any:
    """Returns two tensors. `data` goes on through the second if `pred` holds, and otherwise through the first."""
    return apply_op("Switch", convert(data, dtype), pred, name=name)


def merge(inputs: Iterable[Any], name: str | None = None) -> Any:
    """Returns whichever of the inputs has a value, and its position."""
    return apply_op("Merge", list(inputs), name=name)


def smart_constant_value(pred: Any) -> Any:
    """Returns the value of a condition, or None if only a run can tell."""
    if isinstance(pred, tf.Variable):
        raise TypeError(f"The condition must be True, False, 1, 0 or a tensor, not {pred!r}.")
    return tf.python.layers.utils.constant_value(pred)
