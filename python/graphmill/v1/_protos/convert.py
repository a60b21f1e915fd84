"""Graphs, operations and op types as protocol buffers."""

from __future__ import annotations

from typing import Any

from graphmill import _core
from graphmill.v1._framework.attrs import Attr, AttrKind
from graphmill.v1._framework.dtypes import as_dtype
from graphmill.v1._framework.graph import Graph
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.tensor_shape import TensorShape
from graphmill.v1._platform.version import GRAPH_DEF_VERSION
from graphmill.v1._protos import messages
from graphmill.v1._protos.tensors import array_to_proto

# The field of AttrValue for each AttrKind.
_KIND_FIELDS = ("i", "f", "b", "s", "type", "shape", "tensor")


def _item_to_proto(field: str, item: Any) -> Any:
    if field == "shape":
        return TensorShape(item).as_proto()
    if field == "tensor":
        dtype, array = item
        return array_to_proto(array, as_dtype(dtype), TensorShape(array.shape))
    return item


def attr_to_proto(attr: Attr) -> Any:
    """Returns the AttrValue of an attribute as the engine gives it: its kind, whether it is a list, and its value."""
    kind, is_list, value = attr
    field = _KIND_FIELDS[kind]
    if is_list:
        return messages.AttrValue(list={field: [_item_to_proto(field, item) for item in value]})
    return messages.AttrValue(**{field: _item_to_proto(field, value)})


def _fill_node(node: Any, operation: Operation) -> None:
    node.name, node.op, node.device = operation.name, operation.type, operation.device
    node.input.extend(tensor.name.removesuffix(":0") for tensor in operation.inputs)
    node.input.extend(f"^{control.name}" for control in operation.control_inputs)
    engine_graph = operation.graph._core
    for name in engine_graph.attr_names(operation._id):
        attr = engine_graph.attr(operation._id, name)
        assert attr is not None
        node.attr[name].CopyFrom(attr_to_proto(attr))


def node_to_proto(operation: Operation) -> Any:
    """Returns an Operation's NodeDef."""
    node = messages.NodeDef()
    _fill_node(node, operation)
    return node


def graph_to_proto(graph: Graph, add_shapes: bool = False) -> Any:
    """Returns a Graph's GraphDef; with `add_shapes`, each node also has its static shapes as `_output_shapes`."""
    graph_def = messages.GraphDef(versions={"producer": GRAPH_DEF_VERSION})
    for operation in graph.get_operations():
        node = graph_def.node.add()
        _fill_node(node, operation)
        if add_shapes and operation.outputs:
            node.attr["_output_shapes"].list.shape.extend(output.shape.as_proto() for output in operation.outputs)
    return graph_def


def _argument_to_proto(argument: Any) -> Any:
    fields = ("name", "type", "type_attr", "type_list_attr", "number_attr", "is_ref")
    return messages.OpDef.ArgDef(**dict(zip(fields, argument)))


def _attr_def_to_proto(definition: Any) -> Any:
    name, kind, is_list, default, minimum, dtypes, strings = definition
    kind_name = AttrKind(kind).name.lower()
    return messages.OpDef.AttrDef(
        name=name,
        type=f"list({kind_name})" if is_list else kind_name,
        default_value=None if default is None else attr_to_proto(default),
        has_minimum=minimum is not None,
        minimum=minimum,
        allowed_values={"list": {"type": dtypes, "s": [text.encode() for text in strings]}}
        if dtypes or strings
        else None,
    )


def op_def_to_proto(op_type: str) -> Any:
    """Returns the OpDef of a registered op type."""
    schema = _core.op_schema(op_type)
    if schema is None:
        raise ValueError(f"graphmill has no op of type {op_type!r}.")
    inputs, outputs, attrs, is_stateful = schema
    return messages.OpDef(
        name=op_type,
        input_arg=map(_argument_to_proto, inputs),
        output_arg=map(_argument_to_proto, outputs),
        attr=map(_attr_def_to_proto, attrs),
        is_stateful=is_stateful,
    )
