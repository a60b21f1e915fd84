"""A function for each registered op, made from its schema when it is first asked for."""

from __future__ import annotations

import inspect
import keyword
import re
from collections.abc import Iterator, Mapping
from typing import Any, Callable

from graphmill import _core
from graphmill.v1._framework.apply import apply_op
from graphmill.v1._framework.attrs import decode_attr
from graphmill.v1._framework.op_schema import AttrDef, OpSchema, find_schema
from graphmill.v1._framework.tracebacks import entry_point

# TensorFlow's functions give these arguments other names than its schemas do. Older ones did not, so both are taken.
_RENAMED = {"reduction_indices": "axis", "split_dim": "axis", "squeeze_dims": "axis"}
_RENAMED_BY_OP = {
    "ExpandDims": {"dim": "axis"},
    "ReduceJoin": {},
    "Select": {"t": "x", "e": "y"},
    "SparseSplit": {},
    "Where": {"input": "condition"},
}
# The attributes that come before their place in our schemas.
_EARLY_ATTRS = {
    "FakeParam": "dtype",
    "MaxPoolWithArgmax": "Targmax",
    "PlaceholderV2": "dtype",
    "QuantizedBatchNormWithGlobalNormalization": "out_type",
    "QuantizedConv2D": "out_type",
    "QuantizedMatMul": "Toutput",
    "UnicodeTranscode": "input_encoding",
}


def _public_name(op_type: str, name: str) -> str:
    if keyword.iskeyword(name):
        return f"{name}_"
    return _RENAMED_BY_OP.get(op_type, _RENAMED).get(name, name)


def _open_attrs(schema: OpSchema) -> list[AttrDef]:
    """Returns the attributes that do not follow from the inputs, those without a default first."""
    inferred = {name for arg in schema.inputs for name in (arg.type_attr, arg.type_list_attr, arg.number_attr)}
    attrs = [attr for attr in schema.attrs.values() if attr.name not in inferred]
    return sorted(attrs, key=lambda attr: (attr.default is not None, attr.name != _EARLY_ATTRS.get(schema.op_type)))


def _wrap(schema: OpSchema, function_name: str) -> Callable[..., Any]:
    op_type = schema.op_type
    attrs = _open_attrs(schema)
    defaults = {attr.name: decode_attr(attr.default) for attr in attrs if attr.default is not None}
    own_names = [arg.name for arg in schema.inputs] + [attr.name for attr in attrs]
    public = {own: _public_name(op_type, own) for own in own_names}
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    signature = inspect.Signature(
        [
            *(
                inspect.Parameter(public[own], kind, default=defaults.get(own, inspect.Parameter.empty))
                for own in public
            ),
            inspect.Parameter("name", kind, default=None),
        ]
    )

    def add_op(*args: Any, **kwargs: Any) -> Any:
        try:
            given = signature.bind(*args, **{public.get(key, key): value for key, value in kwargs.items()}).arguments
        except TypeError as error:
            raise TypeError(f"{function_name}{signature} cannot take these arguments: {error}.") from None
        inputs = [given[public[arg.name]] for arg in schema.inputs]
        chosen = {attr.name: given.get(public[attr.name]) for attr in attrs}
        return apply_op(op_type, *inputs, name=given.get("name"), **chosen)

    add_op.__name__ = add_op.__qualname__ = function_name
    add_op.__doc__ = f"Adds one {op_type} op."
    function = entry_point(add_op)
    vars(function)["__signature__"] = signature
    return function


def _public_op_types() -> list[str]:
    return [op_type for op_type in _core.op_types() if not op_type.startswith("_")]


class _Wrappers(Mapping[str, Callable[..., Any]]):
    """The functions, by the names that `spell` gives their op types."""

    def __init__(self, spell: Callable[[str], str]) -> None:
        self._spell = spell
        self._op_types: dict[str, str] = {}

    def __getitem__(self, name: str) -> Callable[..., Any]:
        bare = name.removeprefix("_")  # Until TensorFlow 1.6 most of them were private.
        if bare not in self._op_types:
            self._op_types = {self._spell(op_type): op_type for op_type in _public_op_types()}
        schema = find_schema(self._op_types[bare])
        assert schema is not None
        return _wrap(schema, name)

    def __iter__(self) -> Iterator[str]:
        return map(self._spell, _public_op_types())

    def __len__(self) -> int:
        return len(_public_op_types())


def _snake_case(op_type: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=.)(?=[A-Z][a-z])", "_", op_type).lower()


def functions_of(op_type: str) -> dict[str, Callable[..., Any]]:
    """Returns an op's function under both of its names, as a library of custom ops offers it."""
    schema = find_schema(op_type)
    assert schema is not None
    return {name: _wrap(schema, name) for name in (op_type, _snake_case(op_type))}


BY_OP_TYPE = _Wrappers(str)
BY_SNAKE_CASE = _Wrappers(_snake_case)


def __getattr__(name: str) -> Callable[..., Any]:
    """Lets a public name be published lazily as one of the functions."""
    try:
        return BY_SNAKE_CASE[name]
    except KeyError:
        raise AttributeError(name) from None
