"""The arguments of Dataset.padded_batch."""

from __future__ import annotations

from typing import Any

import numpy as np

from graphmill.v1._data import nest
from graphmill.v1._data.specs import TensorSpec
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.conversion import constant, constant_value, convert, first_tensor_in
from graphmill.v1._framework.tensor import Tensor, TensorOperators
from graphmill.v1._framework.tensor_shape import TensorShape, as_shape


def paddings_for(spec: Any, padded_shapes: Any, padding_values: Any) -> tuple[Any, list[Tensor], list[Tensor]]:
    """Returns the spec of a padded element, and for each component its sizes and its filler."""
    parts = nest.flatten(spec)
    if not all(isinstance(part, TensorSpec) for part in parts):
        raise TypeError(
            f"padded_batch pads only dense tensors, but the elements are {spec}. Use batch for sparse ones."
        )
    shapes = [part.shape for part in parts] if padded_shapes is None else nest.flatten_up_to(spec, padded_shapes)
    values = [None] * len(parts) if padding_values is None else nest.flatten_up_to(spec, padding_values)
    sizes = [_sizes(shape) for shape in shapes]
    padded = [TensorSpec(_static_shape(size, part), part.dtype) for size, part in zip(sizes, parts)]
    return nest.pack_sequence_as(spec, padded), sizes, [_filler(value, part) for value, part in zip(values, parts)]


def _sizes(shape: Any) -> Tensor:
    """Returns an int64 vector, with -1 for a size that each batch decides."""
    if not isinstance(shape, (TensorOperators, list, tuple, np.ndarray)):
        if as_shape(shape).ndims is None:
            raise ValueError(f"A padded shape needs a known rank, as in [None] or [], but got {shape!r}.")
        shape = as_shape(shape).as_list()
    if isinstance(shape, (list, tuple)):
        sizes = [getattr(size, "value", size) if not isinstance(size, TensorOperators) else size for size in shape]
        shape = [-1 if size is None else size for size in sizes]
        if first_tensor_in(shape) is None:
            shape = constant(shape, dtypes.int64)
    tensor = convert(shape, preferred_dtype=dtypes.int64)
    if tensor.dtype.base_dtype is not dtypes.int64:
        raise TypeError(f"A padded shape must be int64, but got {tensor!r}. Convert it with tf.cast.")
    if tensor.shape.ndims not in (None, 1):
        raise ValueError(f"A padded shape must be a vector, but got {tensor!r}.")
    return tensor


def _static_shape(sizes: Tensor, part: TensorSpec) -> TensorShape:
    known = constant_value(sizes, partial=True)
    if known is None:
        rank = sizes.shape.num_elements()
        return TensorShape(None if rank is None else [None] * rank)
    padded = [None if size is None or size < 0 else int(size) for size in known]
    if part.shape.ndims is not None and (
        part.shape.ndims != len(padded)
        or any(None not in (have, want) and have > want for have, want in zip(part.shape.as_list(), padded))
    ):
        raise ValueError(f"A component of shape {part.shape} cannot be padded to {TensorShape(padded)}.")
    return TensorShape(padded)


def _filler(value: Any, part: TensorSpec) -> Tensor:
    if value is None:
        return constant("" if part.dtype is dtypes.string else np.zeros((), part.dtype.as_numpy_dtype), part.dtype)
    filler = convert(value, name="padding_value", preferred_dtype=part.dtype)
    if filler.shape.ndims not in (None, 0):
        raise ValueError(f"A padding value must be a scalar, but got {filler!r}.")
    if filler.dtype.base_dtype is not part.dtype:
        raise TypeError(
            f"The padding value for a component of {part.dtype.name} is {filler!r}; their dtypes must match."
        )
    return filler
