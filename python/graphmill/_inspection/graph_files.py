"""Describes GraphDefs, MetaGraphs and SavedModels."""

from __future__ import annotations

import collections
import os
from typing import Any

from graphmill import _core
from graphmill import v1 as tf
from graphmill._inspection.data_files import describe_checkpoint, dtype_name, extents
from graphmill.v1._graphs.files import read_graph_def, read_meta_graph_file
from graphmill.v1._graphs.graph_util import VARIABLE_TYPES
from graphmill.v1._saved_model.loader import read_saved_model

# Nobody takes the results of these, and yet they are not what a graph computes.
_NEVER_OUTPUTS = {"Assign", "AssignVariableOp", "Const", "Exit", "NoOp", "Placeholder", "VarIsInitializedOp"}
_NEVER_OUTPUTS |= VARIABLE_TYPES
_FIRST_VERSION_WITH_SCALAR_PLACEHOLDERS = 22


def _declared(node: Any, version: int) -> dict[str, Any]:
    shape = extents(node.attr["shape"].shape) if "shape" in node.attr else None
    if not shape and node.op == "Placeholder" and version < _FIRST_VERSION_WITH_SCALAR_PLACEHOLDERS:
        shape = None
    return {"name": node.name, "dtype": dtype_name(node.attr["dtype"].type), "shape": shape}


def _describe_graph(graph_def: Any, producer_ops: bytes = b"") -> dict[str, Any]:
    lacking = _core.lacking_ops(graph_def.SerializeToString(), producer_ops)
    nodes, version = graph_def.node, graph_def.versions.producer
    used = {name.lstrip("^").partition(":")[0] for node in nodes for name in node.input}
    ends = [node for node in nodes if node.name not in used]
    outputs = [node for node in ends if node.op not in _NEVER_OUTPUTS and not node.name.endswith("/read")] or ends
    counts = collections.Counter(node.op for node in nodes)
    return {
        "version": version,
        "nodes": len(nodes),
        "inputs": [_declared(node, version) for node in nodes if node.op.startswith("Placeholder")],
        "outputs": [{"name": node.name, "op": node.op} for node in outputs],
        "variables": [_declared(node, version) for node in nodes if node.op in VARIABLE_TYPES],
        "functions": [function.signature.name for function in graph_def.library.function],
        "ops": [{"op": op, "count": count} for op, count in counts.most_common()],
        "lacking_ops": lacking,
    }


def _describe_tensors(infos: Any) -> list[dict[str, Any]]:
    return [
        {
            "key": key,
            "name": info.name or info.coo_sparse.values_tensor_name,
            "dtype": dtype_name(info.dtype),
            "shape": extents(info.tensor_shape),
        }
        for key, info in sorted(infos.items())
    ]


def _describe_meta_graph(meta_graph: Any) -> dict[str, Any]:
    info = meta_graph.meta_info_def
    signatures = [
        {
            "name": name,
            "method": signature.method_name,
            "inputs": _describe_tensors(signature.inputs),
            "outputs": _describe_tensors(signature.outputs),
        }
        for name, signature in sorted(meta_graph.signature_def.items())
    ]
    return {
        "tags": list(info.tags),
        "written_by": info.tensorflow_version or None,
        "signatures": signatures,
        "collections": sorted(meta_graph.collection_def),
        **_describe_graph(meta_graph.graph_def, info.stripped_op_list.SerializeToString()),
    }


def _graph_def_in(path: str) -> dict[str, Any] | None:
    graph_def = read_graph_def(path)
    is_graph = len(graph_def.node) > 0 and all(node.name and node.op for node in graph_def.node)
    return {"kind": "graph", **_describe_graph(graph_def)} if is_graph else None


def _meta_graph_in(path: str) -> dict[str, Any] | None:
    meta_graph = read_meta_graph_file(path)
    return {"kind": "meta_graph", **_describe_meta_graph(meta_graph)} if meta_graph.graph_def.node else None


def describe_graph_file(path: str) -> dict[str, Any]:
    """Describes a GraphDef or a MetaGraph. If it is neither, the error is that of the kind which its name suggests."""
    readers = (_meta_graph_in, _graph_def_in) if ".meta" in os.path.basename(path) else (_graph_def_in, _meta_graph_in)
    errors = []
    for reader in readers:
        try:
            if (description := reader(path)) is not None:
                return description
        except tf.errors.DataLossError as error:
            errors.append(error)
    raise errors[0] if errors else ValueError(f"'{path}' holds no checkpoint, graph, records or events.")


def describe_saved_model(folder: str) -> dict[str, Any]:
    """Describes each MetaGraph, the stored variables and the assets."""
    prefix, assets = os.path.join(folder, "variables", "variables"), os.path.join(folder, "assets")
    return {
        "kind": "saved_model",
        "meta_graphs": list(map(_describe_meta_graph, read_saved_model(folder).meta_graphs)),
        "tensors": describe_checkpoint(prefix)["tensors"] if os.path.exists(f"{prefix}.index") else [],
        "assets": sorted(os.listdir(assets)) if os.path.isdir(assets) else [],
    }
