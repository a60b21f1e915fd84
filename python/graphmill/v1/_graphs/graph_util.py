"""tf.graph_util, and the tools that prepare a frozen graph for inference."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from graphmill import _core
from graphmill.v1._exports import export
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.dtypes import as_dtype
from graphmill.v1._framework.graph import Graph
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_shape import TensorShape
from graphmill.v1._graphs.importer import serialized_graph
from graphmill.v1._protos import messages

VARIABLE_TYPES = frozenset({"Variable", "VariableV2", "VarHandleOp"})


@export("graph_util.extract_sub_graph")
def extract_sub_graph(graph_def: Any, dest_nodes: Iterable[str]) -> Any:
    """Returns a GraphDef of the nodes that `dest_nodes` depend on."""
    data = serialized_graph(graph_def)
    if isinstance(dest_nodes, str):
        raise TypeError(f"dest_nodes must be a list of names, such as [{dest_nodes!r}].")
    names, known = list(dest_nodes), {node.name for node in graph_def.node}
    for name in names:
        if name not in known:
            op_name = str(name).partition(":")[0]
            hint = f" Name the operation, '{op_name}', rather than its tensor." if op_name in known else ""
            raise AssertionError(f"{name} is not in graph.{hint}")
    return messages.GraphDef.FromString(_core.keep_ancestors(data, names))


@export("graph_util.convert_variables_to_constants")
def convert_variables_to_constants(
    sess: Any,
    input_graph_def: Any,
    output_node_names: Iterable[str],
    variable_names_whitelist: Collection[str] | None = None,
    variable_names_blacklist: Collection[str] | None = None,
) -> Any:
    """Returns a GraphDef of what the outputs depend on, in which variables are constants with the session's values."""
    graph_def = extract_sub_graph(input_graph_def, output_node_names)
    reads = {
        node.name: _value_of(sess.graph, node.name)
        for node in graph_def.node
        if node.op in VARIABLE_TYPES
        and (variable_names_whitelist is None or node.name in variable_names_whitelist)
        and (variable_names_blacklist is None or node.name not in variable_names_blacklist)
    }
    values = {name: (reads[name].dtype.base_dtype._enum, value) for name, value in sess.run(reads).items()}
    frozen = messages.GraphDef.FromString(_core.freeze_variables(graph_def.SerializeToString(), values))
    frozen.ClearField("versions")  # As in TensorFlow, where a frozen scalar placeholder therefore takes any shape.
    return frozen


def _value_of(graph: Graph, name: str) -> Tensor:
    op = graph.get_operation_by_name(name)
    if op.type != "VarHandleOp":
        return op.outputs[0]
    for user in op.outputs[0].consumers():
        if user.type == "ReadVariableOp" and not user.control_inputs:
            return user.outputs[0]
    with graph.as_default(), graph.control_dependencies(None):
        return apply_tensor_op("ReadVariableOp", op.outputs[0], dtype=op.get_attr("dtype"))


@export("graph_util.remove_training_nodes")
def remove_training_nodes(input_graph: Any, protected_nodes: Iterable[str] | None = None) -> Any:
    """Returns a GraphDef without CheckNumerics, and without the Identity nodes that no control edge touches."""
    data = _core.remove_training_nodes(serialized_graph(input_graph), list(protected_nodes or ()))
    return messages.GraphDef.FromString(data)


@export("graph_util.tensor_shape_from_node_def_name")
def tensor_shape_from_node_def_name(graph: Graph, input_name: str) -> TensorShape:
    """Returns the static shape of a tensor that is named as a NodeDef's input is."""
    return graph.get_tensor_by_name(input_name if ":" in input_name else f"{input_name}:0").shape


@export("python.tools.strip_unused_lib.strip_unused")
def strip_unused(
    input_graph_def: Any, input_node_names: Sequence[str], output_node_names: Sequence[str], placeholder_type_enum: Any
) -> Any:
    """Returns a GraphDef of what lies between the inputs, which become placeholders, and the outputs.

    `placeholder_type_enum` is the inputs' DataType, or a list with one for each.
    """
    if tensors := [name for name in input_node_names if ":" in name]:
        raise ValueError(f"Name the inputs' operations, not tensors such as '{tensors[0]}'.")
    if missing := set(input_node_names).difference(node.name for node in input_graph_def.node):
        raise KeyError(f"The following input nodes were not found: {sorted(missing)}")
    is_list = isinstance(placeholder_type_enum, list)
    dtypes = {
        name: as_dtype(placeholder_type_enum[position] if is_list else placeholder_type_enum)._enum
        for position, name in enumerate(input_node_names)
    }
    data = _core.replace_with_placeholders(serialized_graph(input_graph_def), dtypes)
    return extract_sub_graph(messages.GraphDef.FromString(data), output_node_names)


@export("python.tools.optimize_for_inference_lib.fold_batch_norms")
def fold_batch_norms(input_graph_def: Any) -> Any:
    """Returns a GraphDef in which a batch norm with constant statistics is part of the convolution before it."""
    return messages.GraphDef.FromString(_core.fold_batch_norms(serialized_graph(input_graph_def)))


@export("python.tools.optimize_for_inference_lib.optimize_for_inference")
def optimize_for_inference(
    input_graph_def: Any,
    input_node_names: Sequence[str],
    output_node_names: Sequence[str],
    placeholder_type_enum: Any,
    toco_compatible: bool = False,
) -> Any:
    """Returns a frozen GraphDef after `strip_unused`, `remove_training_nodes` and `fold_batch_norms`."""
    del toco_compatible  # No op that TOCO lacks is ever added.
    stripped = strip_unused(input_graph_def, input_node_names, output_node_names, placeholder_type_enum)
    return extract_sub_graph(fold_batch_norms(remove_training_nodes(stripped, output_node_names)), output_node_names)
