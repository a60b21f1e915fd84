"""Adds the ops that make and read datasets."""

from __future__ import annotations

from typing import Any

from graphmill.v1._data import specs
from graphmill.v1._framework.apply import apply_op
from graphmill.v1._framework.conversion import constant_value, convert
from graphmill.v1._framework.op_schema import find_schema
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._ops.random_seeds import get_seed


def add_op(op_type: str, spec: Any, *inputs: Any, **attrs: Any) -> Any:
    """Adds an op whose elements have this spec. A dataset among the inputs stands for its tensor."""
    schema = find_schema(op_type)
    assert schema is not None
    attrs.update({name: value for name, value in specs.element_attrs(spec).items() if name in schema.attrs})
    tensors = []
    for arg, value in zip(schema.inputs, inputs):
        if isinstance(value, list) and arg.number_attr:
            tensors.append([_tensor_of(item, arg.dtype) for item in value])
        else:
            tensors.append(_tensor_of(value, arg.dtype))
    return apply_op(op_type, *tensors, **attrs)


def _tensor_of(value: Any, dtype: Any) -> Any:
    if isinstance(value, specs.Holder):
        return value._variant_tensor
    return convert(value, dtype) if isinstance(value, Tensor) else value


def batch_spec(spec: Any, batch_size: TensorLike, drop_remainder: TensorLike) -> Any:
    """Returns the spec of batches, whose size is static if every one of them is full."""
    size = constant_value(batch_size) if constant_value(drop_remainder) else None
    return specs.batched(spec, None if size is None or size < 0 else int(size))


def seeds_for(seed: Any) -> list[Any]:
    """Returns the two seeds of a random dataset. Zeros ask the system for some."""
    return [0 if one is None else one for one in get_seed(seed)]
