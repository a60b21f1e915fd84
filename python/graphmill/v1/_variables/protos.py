"""Variables to and from VariableDef."""

from __future__ import annotations

from typing import Any

from graphmill.v1._framework import dtypes
from graphmill.v1._framework.graph import get_default_graph
from graphmill.v1._framework.proto_functions import is_in_scope, prepend_name_scope, strip_name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._variables.initial_values import InitialValues
from graphmill.v1._variables.options import VariableAggregation, VariableSynchronization


def describe(variable: Any, export_scope: str | None) -> Any:
    """Returns a variable's VariableDef, or None if it is not within the scope."""
    from graphmill.v1._protos import messages

    if not is_in_scope(variable._source.name, export_scope):
        return None
    is_resource = variable._source.dtype is dtypes.resource
    elements = {
        "variable_name": variable._source,
        "initializer_name": variable.initializer,
        "initial_value_name": variable.initial_value,
        "snapshot_name": variable._fetched if is_resource else variable._snapshot,
    }
    names = {field: element.name for field, element in elements.items() if element is not None}
    proto = messages.VariableDef(
        is_resource=is_resource,
        trainable=variable.trainable,
        synchronization=variable.synchronization.value,
        aggregation=variable.aggregation.value,
        **{
            field: strip_name_scope(name, export_scope)
            for field, name in names.items()
            if is_in_scope(name, export_scope)
        },
    )
    if variable._save_slice_info is not None and (part := variable._save_slice_info.to_proto(export_scope)) is not None:
        proto.save_slice_info_def.CopyFrom(part)
    return proto


def attach(variable: Any, proto: Any, import_scope: str | None) -> None:
    """Makes a new Variable object stand for the nodes of the default graph that a VariableDef names."""
    graph = get_default_graph()

    def find(name: str) -> Any:
        return graph.as_graph_element(prepend_name_scope(name, import_scope)) if name else None

    source, initializer = find(proto.variable_name), find(proto.initializer_name)
    if not isinstance(source, Tensor):
        raise ValueError(f"A VariableDef needs the name of a variable's tensor, but has '{proto.variable_name}'.")
    variable._source = source
    variable._initializer = initializer.op if isinstance(initializer, Tensor) else initializer
    variable._initial_value = find(proto.initial_value_name)
    if proto.is_resource:
        variable._fetched = find(proto.snapshot_name)
    else:
        variable._fetched, variable._snapshot = source, find(proto.snapshot_name)
    variable._trainable = proto.trainable
    variable._constraint = None
    variable._synchronization = VariableSynchronization(proto.synchronization)
    variable._aggregation = VariableAggregation(proto.aggregation)
    if proto.HasField("save_slice_info_def"):
        part = proto.save_slice_info_def
        variable._save_slice_info = variable.SaveSliceInfo(save_slice_info_def=part, import_scope=import_scope)
    source.op._variable = variable
    if initializer is not None and len(inputs := variable._initializer.inputs) > 1:
        InitialValues.of(graph).record_imported(source.op, inputs[1])
