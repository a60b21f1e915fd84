"""The signatures of the engine's ops."""

from __future__ import annotations

import collections
from typing import Any, NamedTuple

from graphmill import _core
from graphmill.v1._framework.attrs import Attr, AttrKind, decode_attr, encode_attr, infer_attr
from graphmill.v1._framework.dtypes import BY_ENUM, DType


class ArgDef(NamedTuple):
    """An input or output. It has a dtype, a type_attr or a type_list_attr."""

    name: str
    dtype: DType | None
    type_attr: str
    type_list_attr: str
    number_attr: str
    is_ref: bool


class AttrDef(NamedTuple):
    """An attribute. Empty lists of what is allowed allow everything."""

    name: str
    kind: AttrKind
    is_list: bool
    default: Attr | None
    minimum: int | None
    allowed_dtypes: list[DType]
    allowed_strings: list[str]


class OpSchema:
    """All that an OpDef says about one op type."""

    def __init__(self, op_type: str, inputs: Any, outputs: Any, attrs: Any, is_stateful: bool) -> None:
        self.op_type = op_type
        self.inputs = [ArgDef(name, BY_ENUM.get(dtype), *rest) for name, dtype, *rest in inputs]
        self.outputs = [ArgDef(name, BY_ENUM.get(dtype), *rest) for name, dtype, *rest in outputs]
        self.attrs = {
            name: AttrDef(name, AttrKind(kind), is_list, default, minimum, [BY_ENUM[one] for one in dtypes], strings)
            for name, kind, is_list, default, minimum, dtypes, strings in attrs
        }
        self.is_stateful = is_stateful
        self.has_uneven_lists = len({arg.number_attr or arg.type_list_attr for arg in self.inputs} - {""}) > 1
        self.default_dtypes: dict[str, DType] = {
            attr.name: decode_attr(attr.default)
            for attr in self.attrs.values()
            if attr.kind == AttrKind.TYPE and not attr.is_list and attr.default is not None
        }
        self.result_type: Any = None
        if len(self.outputs) > 1:
            fields = [arg.name for arg in self.outputs]
            self.result_type = collections.namedtuple(op_type, fields, rename=True)  # type: ignore[misc]

    def encode_attr(self, name: str, value: Any) -> Attr:
        """Returns a value for one of this op's attributes as the engine takes it."""
        attr = self.attrs.get(name)
        if attr is None:
            if name.startswith("_"):
                return infer_attr(value)
            raise TypeError(f"{self.op_type} has no attribute '{name}'.")
        try:
            return encode_attr(attr.kind, attr.is_list, value)
        except TypeError as error:
            wanted = f"{'a list of' if attr.is_list else 'one'} {attr.kind.name.lower()}"
            raise TypeError(f"{self.op_type} needs {wanted} for '{name}', but got {value!r}: {error}") from None


_schemas: dict[str, OpSchema] = {}


def find_schema(op_type: str) -> OpSchema | None:
    """Returns the schema of an op type, or None if it is not registered."""
    schema = _schemas.get(op_type)
    if schema is None and (described := _core.op_schema(op_type)) is not None:
        schema = _schemas[op_type] = OpSchema(op_type, *described)
    return schema
