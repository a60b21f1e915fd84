"""Exporting and importing MetaGraphs: a graph with its collections and its saver."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Callable

from graphmill import _core
from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.graph import Graph, get_default_graph
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._framework.proto_functions import strip_name_scope
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._graphs.collection_defs import built_contexts, collection_to_proto, import_collections
from graphmill.v1._graphs.files import Path, read_meta_graph_file, write_message
from graphmill.v1._graphs.importer import import_graph_def, serialized_graph
from graphmill.v1._protos import messages

_MODULE = "python.framework.meta_graph"


@entry_point
def export_meta_graph(
    filename: Path | None = None,
    meta_info_def: Any = None,
    graph_def: Any = None,
    saver_def: Any = None,
    collection_list: Iterable[str] | None = None,
    as_text: bool = False,
    graph: Graph | None = None,
    export_scope: str | None = None,
    clear_devices: bool = False,
    clear_extraneous_savers: bool = False,
    strip_default_attrs: bool = False,
    save_debug_info: bool = False,
    unbound_inputs_col_name: str = "unbound_inputs",
) -> Any:
    """Returns a graph, by default the default one, as a MetaGraphDef, and writes it to `filename` if that is given.

    `export_scope` keeps the nodes within a name scope, and takes the scope off their names. `collection_list` keeps
    only those collections, and `clear_extraneous_savers` only the saver of `saver_def`.
    """
    if save_debug_info:
        raise ValueError("graphmill writes no debug information, so save_debug_info must be False.")
    graph = graph or get_default_graph()
    contexts = built_contexts(graph) if graph_def is None and not export_scope else {}
    draft = messages.MetaGraphDef()
    nodes = _core.export_graph(graph._core, 0, True) if graph_def is None else serialized_graph(graph_def)
    draft.graph_def.MergeFromString(nodes)
    for field, message in (("meta_info_def", meta_info_def), ("saver_def", saver_def)):
        if message is not None:
            getattr(draft, field).MergeFromString(message.SerializeToString())
    draft.meta_info_def.tensorflow_version = tf.__version__
    draft.meta_info_def.tensorflow_git_version = tf.__git_version__
    options = map(bool, (clear_devices, clear_extraneous_savers, strip_default_attrs))
    data, unbound_inputs = _core.prepare_meta_graph(draft.SerializeToString(), export_scope or "", *options)
    meta_graph = messages.MetaGraphDef.FromString(data)

    kept = {node.name for node in meta_graph.graph_def.node} if clear_extraneous_savers else None
    for key in {*graph.get_all_collection_keys(), *contexts} if collection_list is None else collection_list:
        items = graph.get_collection(key) + contexts.get(key, [])
        if kept is not None:
            items = [item for item in items if _is_kept(key, item, kept, export_scope)]
        _add_collection(meta_graph, key, items, export_scope)
    _add_collection(meta_graph, unbound_inputs_col_name, unbound_inputs, None)
    if filename:
        write_message(meta_graph, filename, as_text)
    return meta_graph


def _is_kept(key: str, item: Any, nodes: set[str], export_scope: str | None) -> bool:
    if key == GraphKeys.SAVERS:
        name = item.saver_def.restore_op_name
    elif isinstance(item, (tf.Tensor, tf.Operation)):
        name = item.name.partition(":")[0]
    else:
        return True
    return strip_name_scope(name, export_scope) in nodes


def _add_collection(meta_graph: Any, key: str, items: list[Any], export_scope: str | None) -> None:
    try:
        if items and key:
            collection = collection_to_proto(key, items, export_scope)
            meta_graph.collection_def[key].CopyFrom(collection)
    except (AttributeError, TypeError, ValueError) as error:
        tf.logging.warning("The collection '%s' is left out of the MetaGraph, which cannot hold it: %s", key, error)


@export(f"{_MODULE}.export_scoped_meta_graph")
def export_scoped_meta_graph(
    filename: Path | None = None,
    graph_def: Any = None,
    graph: Graph | None = None,
    export_scope: str | None = None,
    as_text: bool = False,
    **options: Any,
) -> tuple[Any, dict[str, Any]]:
    """Returns what `tf.train.export_meta_graph` does, and the scope's variables by their names within it."""
    meta_graph = export_meta_graph(
        filename, graph_def=graph_def, graph=graph, export_scope=export_scope, as_text=as_text, **options
    )
    return meta_graph, _variables_in(graph or get_default_graph(), export_scope)


def _variables_in(graph: Graph, scope: str | None) -> dict[str, Any]:
    variables = graph.get_collection(GraphKeys.GLOBAL_VARIABLES, scope or None)
    return {strip_name_scope(variable.name, scope): variable for variable in variables}


def _as_meta_graph(meta_graph_or_file: Any) -> Any:
    if type(meta_graph_or_file).__name__ == "MetaGraphDef":
        return meta_graph_or_file
    meta_graph = read_meta_graph_file(meta_graph_or_file)
    if not meta_graph.HasField("graph_def"):
        raise tf.errors.DataLossError(
            None, None, f"'{meta_graph_or_file}' holds no graph: it is cut short, or not a MetaGraph."
        )
    return meta_graph


def _import(
    meta_graph: Any,
    clear_devices: bool = False,
    graph: Graph | None = None,
    import_scope: str | None = None,
    input_map: Mapping[str, Any] | None = None,
    unbound_inputs_col_name: str = "unbound_inputs",
    restore_collections_predicate: Callable[[str], bool] = lambda key: True,
    return_elements: Iterable[str] | None = None,
) -> tuple[str, list[Any] | None]:
    """Returns the name scope that the nodes have got, and the elements."""
    collections = meta_graph.collection_def
    if unbound_inputs_col_name in collections:
        unbound = {name.decode() for name in collections[unbound_inputs_col_name].bytes_list.value}
        if missing := sorted(unbound.difference(input_map or {})):
            raise ValueError(f"Graph contains unbound inputs: {', '.join(missing)}. Give each a tensor in input_map.")
    graph = graph or get_default_graph()
    with graph.as_default():
        with graph.name_scope(import_scope or graph.unique_name("", mark_as_used=False)) as prefix:
            pass
        producer_ops = meta_graph.meta_info_def.stripped_op_list
        graph_def = _without_devices(meta_graph.graph_def) if clear_devices else meta_graph.graph_def
        elements = import_graph_def(graph_def, input_map, return_elements, prefix, producer_op_list=producer_ops)
        keys = [key for key in sorted(collections) if key != unbound_inputs_col_name]
        import_collections(graph, collections, filter(restore_collections_predicate, keys), prefix[:-1])
    return prefix[:-1], elements


def _without_devices(graph_def: Any) -> Any:
    copy = messages.GraphDef.FromString(graph_def.SerializeToString())
    for node in copy.node:
        node.ClearField("device")
    return copy


@entry_point
def import_meta_graph(
    meta_graph_or_file: Any, clear_devices: bool = False, import_scope: str | None = None, **kwargs: Any
) -> Any:
    """Adds a MetaGraph's nodes and collections to the default graph, and returns its Saver, or None without variables.

    `input_map=` gives tensors to use in place of the MetaGraph's, and `graph=` another graph to add to.
    """
    meta_graph = _as_meta_graph(meta_graph_or_file)
    scope, _ = _import(meta_graph, clear_devices, import_scope=import_scope, **kwargs)
    with (kwargs.get("graph") or get_default_graph()).as_default():
        if meta_graph.HasField("saver_def"):
            saver_def = messages.SaverDef.FromString(meta_graph.saver_def.SerializeToString())
            return tf.train.Saver.from_proto(saver_def, import_scope=scope or None)
        return tf.train.Saver() if tf.global_variables(scope or None) else None


@export(f"{_MODULE}.import_scoped_meta_graph_with_return_elements")
def import_scoped_meta_graph_with_return_elements(
    meta_graph_or_file: Any, clear_devices: bool = False, graph: Graph | None = None, *args: Any, **kwargs: Any
) -> tuple[dict[str, Any], list[Any] | None]:
    """Imports a MetaGraph. Returns its variables by their names within the scope, and the `return_elements`."""
    scope, elements = _import(_as_meta_graph(meta_graph_or_file), clear_devices, graph, *args, **kwargs)
    return _variables_in(graph or get_default_graph(), scope), elements


@export(f"{_MODULE}.import_scoped_meta_graph")
def import_scoped_meta_graph(meta_graph_or_file: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
    """Imports a MetaGraph, and returns its variables by their names within the scope."""
    return import_scoped_meta_graph_with_return_elements(meta_graph_or_file, *args, **kwargs)[0]


@export(f"{_MODULE}.copy_scoped_meta_graph")
def copy_scoped_meta_graph(
    from_scope: str, to_scope: str, from_graph: Graph | None = None, to_graph: Graph | None = None
) -> dict[str, Any]:
    """Copies the nodes of one name scope into another, and returns the new variables."""
    if from_scope == to_scope and (from_graph or get_default_graph()) is (to_graph or get_default_graph()):
        raise ValueError(f"Within one graph, the copy needs another scope than '{from_scope}'.")
    meta_graph = export_meta_graph(graph=from_graph, export_scope=from_scope)
    return import_scoped_meta_graph(meta_graph, graph=to_graph, import_scope=to_scope)
