"""What the built-in operators share: a shape that follows from their parts, and hints that their form implies."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple, Optional

from graphmill import v1 as tf
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_shape import TensorShape
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._linalg.operator import LinearOperator

Hint = Optional[bool]


class Batch(NamedTuple):
    """The leading axes of one part of an operator."""

    static: TensorShape
    tensor: Any


def batch_of(part: Any, inner_rank: int = 2) -> Batch:
    """Returns the batch of an operator, or of a tensor whose last `inner_rank` axes make one member."""
    if isinstance(part, LinearOperator):
        return Batch(part.batch_shape, part.batch_shape_tensor())
    end = -inner_rank or None
    return Batch(part.shape[:end], tf.shape(part)[:end])


def sizes_of(part: LinearOperator) -> tuple[Any, Any]:
    """Returns the rows and columns, as integers where they are known."""
    rows, columns = part.range_dimension.value, part.domain_dimension.value
    return (
        part.range_dimension_tensor() if rows is None else rows,
        part.domain_dimension_tensor() if columns is None else columns,
    )


def as_part(value: TensorLike, name: str, rank: int) -> Tensor:
    """Converts a tensor that defines an operator."""
    tensor = convert_to_tensor(value, name=name)
    if tensor.shape.ndims is not None and tensor.shape.ndims < rank:
        raise ValueError(f"{name} must have at least {rank} dimensions, but has shape {tensor.shape}.")
    if not (tensor.dtype.is_floating or tensor.dtype.is_complex):
        raise TypeError(f"{name} must hold floats or complex numbers, but is {tensor}.")
    return tensor


def implied(hint: Hint, name: str, follows: Any) -> Hint:
    """Returns True if the operator's form implies the hint, which then must not be False, and else the hint."""
    if follows and hint is False:
        raise ValueError(f"{name} is False, but it holds for every operator of this form.")
    return True if follows else hint


class SizedOperator(LinearOperator):
    """An operator that calls `_set_shape` when it is made."""

    def _set_shape(self, rows: Any, columns: Any, *batches: Batch) -> None:
        self._sizes = [rows, columns]
        self._batch = Batch(
            functools.reduce(tf.broadcast_static_shape, [batch.static for batch in batches]),
            functools.reduce(tf.broadcast_dynamic_shape, [batch.tensor for batch in batches]),
        )

    def _shape(self) -> TensorShape:
        return self._batch.static.concatenate([size if isinstance(size, int) else None for size in self._sizes])

    def _shape_tensor(self) -> Any:
        return tf.concat([self._batch.tensor, self._sizes], 0)

    def _batch_zeros(self, inner_rank: int) -> Any:
        """Returns zeros that, when added, broadcast a tensor with this many inner axes over the whole batch."""
        return tf.zeros(tf.concat([self.batch_shape_tensor(), tf.ones([inner_rank], dtypes.int32)], 0), self.dtype)
