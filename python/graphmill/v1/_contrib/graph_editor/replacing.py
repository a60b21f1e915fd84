"""Builds part of a graph again, on other inputs."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._contrib.graph_editor import public
from graphmill.v1._contrib.graph_editor.selecting import get_backward_walk_ops
from graphmill.v1._framework import nest


def _copy(op: Any, copies: dict[Any, Any], name: str) -> Any:
    if op.type == "Enter":
        raise ValueError(f"graph_replace cannot copy the while loop of '{op.name}'. Call the model's function again.")
    inputs = [copies.get(tensor, tensor) for tensor in op.inputs]
    with op.graph.control_dependencies([copies.get(each, each) for each in op.control_inputs]):
        return op.graph.create_op(op.type, inputs, name=name, attrs=dict(op.node_def.attr))


@public
def graph_replace(
    target_ts: Any, replacement_ts: Any, dst_scope: str = "", src_scope: str = "", reuse_dst_scope: bool = False
) -> Any:
    """Returns copies of the targets that are computed from the values of `replacement_ts` in place of its keys."""
    targets = [tf.convert_to_tensor(target) for target in nest.flatten(target_ts)]
    copies = {tf.convert_to_tensor(old): tf.convert_to_tensor(new) for old, new in replacement_ts.items()}
    given = len(copies)
    graph = targets[0].graph
    needed = set(get_backward_walk_ops(targets, stop_at_ts=list(copies), control_inputs=True))
    prefix = dst_scope.removesuffix("/")
    if prefix and not reuse_dst_scope:
        prefix = graph.unique_name(prefix)
    with graph.name_scope(prefix and f"{prefix}/"):
        for op in graph.get_operations():
            if op in needed and any(source in copies for source in (*op.inputs, *op.control_inputs)):
                copies[op] = _copy(op, copies, op.name.removeprefix(src_scope).lstrip("/"))
                for old, new in zip(op.outputs, copies[op].outputs):
                    copies.setdefault(old, new)
    if len(copies) == given:
        raise ValueError("Targets and replacements are not connected: no target depends on a replaced tensor.")
    return nest.pack_sequence_as(target_ts, [copies.get(target, target) for target in targets])
