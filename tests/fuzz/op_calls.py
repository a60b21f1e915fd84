"""One call of an op, as data and as a line of Python."""

from __future__ import annotations

import collections
import dataclasses

import numpy as np

from graphmill import _core

MOST_ELEMENTS = 600
ELEMENT = {"output_types": ["int64"], "output_shapes": [None]}  # Of the dataset that calls are given.

Argument = collections.namedtuple("Argument", "name dtype type_attr type_list_attr number_attr is_ref")
Attribute = collections.namedtuple("Attribute", "name kind is_list default minimum dtypes strings")


class Schema:
    def __init__(self, op):
        inputs, _, attrs, self.is_stateful = _core.op_schema(op)
        self.op = op
        self.inputs = [Argument(*argument) for argument in inputs]
        self.attrs = {attr[0]: Attribute(*attr) for attr in attrs}
        decided = {name for arg in self.inputs for name in (arg.type_attr, arg.number_attr, arg.type_list_attr)}
        self.free_attrs = [attr for attr in self.attrs.values() if attr.name not in decided]


class Code(str):
    """An expression that stands for a value, such as the handle of a queue."""

    __slots__ = ()


@dataclasses.dataclass(frozen=True)
class Data:
    dtype: str
    array: np.ndarray
    carrier: str = "constant"  # Or another function of `call_scope` that makes a tensor.


@dataclasses.dataclass(frozen=True)
class Call:
    op: str
    inputs: list  # For each argument a list of Data and Code, of one item unless the argument is a list.
    attrs: dict

    def source(self):
        arguments = [
            f"{arg.name}={as_source(items if arg.number_attr or arg.type_list_attr else items[0])}"
            for arg, items in zip(Schema(self.op).inputs, self.inputs)
        ]
        arguments += [f"{name}={as_source(value)}" for name, value in self.attrs.items()]
        return f"op({', '.join([repr(self.op), *arguments])})"


def as_source(value):
    if isinstance(value, Data):
        return f"{value.carrier}({value.dtype!r}, {list(value.array.shape)}, {value.array.ravel().tolist()})"
    if isinstance(value, list):
        return f"[{', '.join(map(as_source, value))}]"
    return value if isinstance(value, Code) else repr(value)
