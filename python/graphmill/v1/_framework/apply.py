"""Adds an op of any type to a graph, converting its arguments as its schema says."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

from graphmill.v1._framework.attrs import Attr
from graphmill.v1._framework.conversion import convert
from graphmill.v1._framework.dtypes import BY_ENUM, DType
from graphmill.v1._framework.errors import NotFoundError
from graphmill.v1._framework.graph import Graph, get_default_graph, graph_of
from graphmill.v1._framework.op_schema import ArgDef, OpSchema, find_schema
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.tensor import Tensor, TensorOperators


def apply_op(op_type: str, /, *inputs: Any, name: str | None = None, **attrs: Any) -> Any:
    """Adds an op. Inputs go by position, with a list for a list input; an attribute that is None takes its default.

    Returns the one output (a list, if the schema says so), a named tuple of several, or the Operation if it has none.
    """
    schema = find_schema(op_type)
    if schema is None:
        raise NotFoundError(None, None, f"There is no op of type '{op_type}'.")
    if len(inputs) != len(schema.inputs):
        raise TypeError(f"{op_type} takes {len(schema.inputs)} inputs, but got {len(inputs)}.")
    encoded = {key: schema.encode_attr(key, value) for key, value in attrs.items() if value is not None}
    graph = _graph_of_inputs(inputs)
    if graph is get_default_graph():
        op = _add(graph, schema, inputs, name, encoded)
    else:
        with graph.as_default():
            op = _add(graph, schema, inputs, name, encoded)
    return _results(schema, op)


def apply_tensor_op(op_type: str, /, *inputs: Any, name: str | None = None, **attrs: Any) -> Tensor:
    """Does what apply_op does, for an op that makes one tensor."""
    tensor: Tensor = apply_op(op_type, *inputs, name=name, **attrs)
    return tensor


def _graph_of_inputs(inputs: Sequence[Any]) -> Graph:
    flat: list[Any] = []
    for value in inputs:
        if isinstance(value, (list, tuple)):
            if any(issubclass(kind, TensorOperators) for kind in set(map(type, value))):
                flat.extend(value)
        else:
            flat.append(value)
    return graph_of(flat)


def _add(graph: Graph, schema: OpSchema, inputs: Sequence[Any], name: str | None, attrs: dict[str, Attr]) -> Operation:
    if name == "":
        raise ValueError("An operation's name cannot be empty.")
    state = graph._state
    outer_prefix = state.name_prefix
    state.name_prefix = prefix = state.prefix_for(graph._core, schema.op_type if name is None else name)
    try:
        tensors = _convert_inputs(schema, inputs, attrs)
    finally:
        state.name_prefix = outer_prefix
    for tensor in tensors:
        if tensor._graph is not graph:
            graph._adopt(tensor)
    return graph._add_operation(schema.op_type, prefix[:-1], tensors, attrs)


def _convert_inputs(schema: OpSchema, inputs: Sequence[Any], attrs: dict[str, Attr]) -> list[Tensor]:
    """Converts the inputs in order: the first for each type attribute decides it. The engine checks the outcome."""
    tensors: list[Tensor] = []
    decided: dict[str, DType] = {}
    for arg, value in zip(schema.inputs, inputs):
        type_attr = arg.type_attr
        if arg.number_attr or arg.type_list_attr:
            converted = _convert_list(schema, arg, value, _wanted_dtype(arg, decided, attrs))
            tensors += converted
            if schema.has_uneven_lists:  # The engine gets one flat list, and cannot tell where each ends.
                length = len(converted) if arg.number_attr else [tensor._dtype for tensor in converted]
                length_attr = arg.number_attr or arg.type_list_attr
                attrs.setdefault(length_attr, schema.encode_attr(length_attr, length))
            if type_attr and converted:
                decided.setdefault(type_attr, converted[0]._dtype)
            continue
        if not isinstance(value, Tensor):
            value = _convert_input(schema, arg, value, _wanted_dtype(arg, decided, attrs), arg.name)
        if arg.is_ref and not value._dtype._is_ref_dtype:
            raise TypeError(
                f"{schema.op_type} changes its input '{arg.name}', which must be a variable, not {value!r}."
            )
        tensors.append(value)
        if type_attr not in decided:
            decided[type_attr] = value._dtype
    return tensors


def _wanted_dtype(arg: ArgDef, decided: dict[str, DType], attrs: dict[str, Attr]) -> DType | None:
    if not arg.type_attr:
        return arg.dtype
    return BY_ENUM[attrs[arg.type_attr][2]] if arg.type_attr in attrs else decided.get(arg.type_attr)


def _convert_list(schema: OpSchema, arg: ArgDef, values: Any, dtype: DType | None) -> list[Tensor]:
    if not isinstance(values, (list, tuple)):
        raise TypeError(f"{schema.op_type} needs a list of tensors for '{arg.name}', but got {values!r}.")
    if dtype is None and arg.type_attr:
        dtype = next((value._dtype for value in values if isinstance(value, Tensor)), None)
    return [
        value if isinstance(value, Tensor) else _convert_input(schema, arg, value, dtype, f"{arg.name}_{position}")
        for position, value in enumerate(values)
    ]


def _convert_input(schema: OpSchema, arg: ArgDef, value: Any, dtype: DType | None, name: str) -> Tensor:
    if isinstance(value, TensorOperators):
        return convert(value, name=name, as_ref=arg.is_ref)
    try:
        return convert(value, dtype, name, schema.default_dtypes.get(arg.type_attr), arg.is_ref)
    except (TypeError, ValueError) as error:
        problem = error
    is_dtype_at_fault = isinstance(problem, TypeError) or (dtype is not None and _converts(value))
    error_class = TypeError if is_dtype_at_fault else ValueError
    raise error_class(f"{schema.op_type} cannot take its input '{arg.name}'. {problem}")


def _converts(value: Any) -> bool:
    try:
        convert(value)
    except (TypeError, ValueError):
        return False
    return True


def _results(schema: OpSchema, op: Operation) -> Any:
    if not schema.outputs or (schema.is_stateful and not op._outputs):
        return op
    if len(schema.outputs) == 1:
        arg = schema.outputs[0]
        return op.outputs if arg.number_attr or arg.type_list_attr else op._outputs[0]
    remaining = iter(op._outputs)
    fields: list[Any] = []
    for arg in schema.outputs:
        if arg.number_attr or arg.type_list_attr:
            count = op.get_attr(arg.number_attr) if arg.number_attr else len(op.get_attr(arg.type_list_attr))
            fields.append(list(itertools.islice(remaining, count)))
        else:
            fields.append(next(remaining))
    return schema.result_type(*fields)
