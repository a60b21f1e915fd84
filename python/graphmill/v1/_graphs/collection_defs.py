"""A graph's collections to and from those of a MetaGraph."""

from __future__ import annotations

import numbers
from collections.abc import Iterable
from typing import Any, Callable

from google.protobuf.message import DecodeError

from graphmill import _core
from graphmill import v1 as tf
from graphmill.v1._framework.graph import Graph
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._framework.proto_functions import (
    ProtoFunctions,
    is_in_scope,
    prepend_name_scope,
    registered,
    strip_name_scope,
)
from graphmill.v1._platform.compat import as_bytes
from graphmill.v1._protos import messages

_VARIABLE_KEYS = frozenset(
    getattr(GraphKeys, f"{kind}_VARIABLES")
    for kind in ("GLOBAL", "LOCAL", "METRIC", "MODEL", "MOVING_AVERAGE", "TRAINABLE")
) | {GraphKeys.GLOBAL_STEP}


class ContextDescription:
    """What TensorFlow needs to know of a cond or a loop. graphmill finds that in the nodes, and only exports it."""

    def __init__(self, proto: Any, import_scope: str | None = None) -> None:
        self._proto = _renamed(proto, lambda name: prepend_name_scope(name, import_scope)) if import_scope else proto
        self.name: str = self._proto.context_name

    def to_proto(self, export_scope: str | None = None) -> Any:
        """Returns its message, or None if it is not within the scope."""
        if not export_scope:
            return self._proto
        if not is_in_scope(self.name, export_scope):
            return None
        return _renamed(self._proto, lambda name: strip_name_scope(name, export_scope))


def built_contexts(graph: Graph) -> dict[str, list[ContextDescription]]:
    """Returns, by collection, the outermost conds and loops that did not come with a description."""
    kinds = {"cond_ctxt": GraphKeys.COND_CONTEXT, "while_ctxt": GraphKeys.WHILE_CONTEXT}
    imported = [item for key in kinds.values() for item in graph.get_collection(key)]
    described = {name for context in imported for name in context.to_proto().values_def.values}
    contexts: dict[str, list[ContextDescription]] = {}
    top_level = messages.ControlFlowContextDef.FromString(_core.export_contexts(graph._core))
    for nested in top_level.cond_ctxt.nested_contexts:
        kind = nested.WhichOneof("ctxt")
        if getattr(nested, kind).pivot_name not in described:
            contexts.setdefault(kinds[kind], []).append(ContextDescription(getattr(nested, kind)))
    return contexts


def _renamed(context: Any, rename: Callable[[str], str]) -> Any:
    """Returns a copy of a context's message. All its strings are names."""
    fields: dict[str, Any] = {}
    for field, value in context.ListFields():
        if field.name == "external_values":
            fields[field.name] = {rename(outer): rename(inner) for outer, inner in value.items()}
        elif field.name == "nested_contexts":
            fields[field.name] = [_renamed(nested, rename) for nested in value]
        elif field.message_type is not None:
            fields[field.name] = _renamed(value, rename)
        elif field.type == field.TYPE_STRING:
            fields[field.name] = rename(value) if isinstance(value, str) else list(map(rename, value))
        else:
            fields[field.name] = value
    return type(context)(**fields)


def _to_proto(item: Any, export_scope: str | None = None) -> Any:
    return item.to_proto(export_scope=export_scope)


def _functions_of(key: str) -> ProtoFunctions | None:
    if key in registered:
        return registered[key]
    if key in _VARIABLE_KEYS:
        return ProtoFunctions(messages.VariableDef, _to_proto, tf.Variable.from_proto)
    if key == GraphKeys.SAVERS:
        return ProtoFunctions(messages.SaverDef, _to_proto, tf.train.Saver.from_proto)
    if key == GraphKeys.QUEUE_RUNNERS:
        return ProtoFunctions(messages.QueueRunnerDef, _to_proto, tf.train.QueueRunner.from_proto)
    if key in (GraphKeys.COND_CONTEXT, GraphKeys.WHILE_CONTEXT):
        proto_type = messages.CondContextDef if key == GraphKeys.COND_CONTEXT else messages.WhileContextDef
        return ProtoFunctions(proto_type, _to_proto, ContextDescription)
    return None


def collection_to_proto(key: str, items: list[Any], export_scope: str | None) -> Any:
    """Returns a CollectionDef, of the kind that its key or else its first item calls for."""
    functions = _functions_of(key)
    first = items[0]
    if functions is not None and functions.to_proto is not None and not isinstance(first, (tf.Tensor, bytes)):
        protos = [functions.to_proto(item, export_scope=export_scope) for item in items]
        values = [proto.SerializeToString(deterministic=True) for proto in protos if proto is not None]
        return messages.CollectionDef(bytes_list={"value": values})
    if isinstance(first, (str, bytes)):
        return messages.CollectionDef(bytes_list={"value": list(map(as_bytes, items))})
    if isinstance(first, numbers.Integral):
        return messages.CollectionDef(int64_list={"value": list(map(int, items))})
    if isinstance(first, numbers.Real):
        return messages.CollectionDef(float_list={"value": items})
    if type(first).__name__ == "Any":
        packed = [{"type_url": item.type_url, "value": item.value} for item in items]
        return messages.CollectionDef(any_list={"value": packed})
    names = [strip_name_scope(item.name, export_scope) for item in items if is_in_scope(item.name, export_scope)]
    return messages.CollectionDef(node_list={"value": names})


def import_collections(graph: Graph, collection_defs: Any, keys: Iterable[str], scope: str) -> None:
    """Adds to a graph's collections, once the nodes that they name are there."""
    variables: dict[str, Any] = {}  # One object for a variable, whichever collections list it.

    def from_bytes(key: str, data: bytes) -> Any:
        functions = _functions_of(key)
        if functions is None or functions.from_proto is None:
            return data
        try:
            proto = functions.proto_type.FromString(data)
        except DecodeError:
            raise tf.errors.DataLossError(None, None, f"The MetaGraph's collection '{key}' is damaged.") from None
        if key not in _VARIABLE_KEYS:
            return functions.from_proto(proto, import_scope=scope)
        if proto.variable_name not in variables:
            variables[proto.variable_name] = functions.from_proto(proto, import_scope=scope)
        return variables[proto.variable_name]

    for key in keys:
        kind = collection_defs[key].WhichOneof("kind")
        for value in [] if kind is None else getattr(collection_defs[key], kind).value:
            if kind == "node_list":
                graph.add_to_collection(key, _find_member(graph, key, prepend_name_scope(value, scope)))
            else:
                graph.add_to_collection(key, from_bytes(key, value) if kind == "bytes_list" else value)


def _find_member(graph: Graph, key: str, name: str) -> Any:
    try:
        return graph.as_graph_element(name)
    except KeyError as error:
        raise KeyError(
            f"The MetaGraph's collection '{key}' lists '{name}', which its graph lacks. To import it all the same, "
            f"read the MetaGraphDef and `del meta_graph.collection_def['{key}']` first."
        ) from error
