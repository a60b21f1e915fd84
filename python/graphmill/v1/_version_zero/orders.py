"""Tells from the graph which of two unnamed arguments of a cross entropy is the logits."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf

# Their values do not follow those of their inputs, or are meant not to.
_BARRIERS = frozenset({"OnesLike", "StopGradient", "ZerosLike"})


def _is_learned(value: Any) -> bool:
    """Returns whether a tensor is computed from a trainable variable by ops on floats."""
    if not tf.is_tensor(value) or not value.dtype.is_floating:
        return False
    trainable = {variable.op for variable in value.graph.get_collection(tf.GraphKeys.TRAINABLE_VARIABLES)}
    seen, pending = {value.op}, [value.op]
    while pending:
        op = pending.pop()
        if op in trainable:
            return True
        sources = {x.op for x in op.inputs if x.dtype.is_floating or x.dtype.base_dtype == tf.resource}
        if op.type not in _BARRIERS:
            pending += sources - seen
            seen |= sources
    return False


def are_logits_and_labels(first: Any, second: Any) -> bool:
    """Returns whether only the first of two values is learned."""
    return _is_learned(first) and not _is_learned(second)
