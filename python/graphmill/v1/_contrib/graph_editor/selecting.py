"""Chooses operations and tensors: by a test, by name, or by walking along edges."""

from __future__ import annotations

import collections
import re
from collections.abc import Iterable
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._contrib.graph_editor import public


def _listed(items: Any) -> list[Any]:
    if isinstance(items, tf.Graph):
        return list(items.get_operations())
    return [items] if isinstance(items, (tf.Operation, tf.Tensor)) else list(items)


def _distinct(items: Iterable[Any]) -> list[Any]:
    return list(dict.fromkeys(items))


@public
def get_tensors(graph: Any) -> list[Any]:
    """Returns all tensors of a graph."""
    return [tensor for op in graph.get_operations() for tensor in op.outputs]


@public
def get_generating_ops(ts: Any) -> list[Any]:
    """Returns each tensor's operation."""
    return [tensor.op for tensor in _listed(ts)]


@public
def get_consuming_ops(ts: Any) -> list[Any]:
    """Returns the operations that read any of the tensors."""
    return _distinct(op for tensor in _listed(ts) for op in tensor.consumers())


@public
def filter_ops(ops: Any, positive_filter: Any) -> list[Any]:
    """Returns the operations that pass a test. The test True passes all."""
    return [op for op in _listed(ops) if positive_filter is True or positive_filter(op)]


@public
def filter_ts(ops: Any, positive_filter: Any) -> list[Any]:
    """Returns the operations' inputs and outputs that pass a test."""
    ops = _listed(ops)
    tensors = [tensor for op in ops for tensor in op.inputs] + [tensor for op in ops for tensor in op.outputs]
    return filter_ops(_distinct(tensors), positive_filter)


@public
def filter_ops_from_regex(ops: Any, regex: Any) -> list[Any]:
    """Returns the operations whose names contain a match."""
    return filter_ops(ops, lambda op: re.search(regex, op.name))


@public
def filter_ts_from_regex(ops: Any, regex: Any) -> list[Any]:
    """Returns the operations' inputs and outputs whose names contain a match."""
    return filter_ts(ops, lambda tensor: re.search(regex, tensor.name))


@public
def get_name_scope_ops(ops: Any, scope: str) -> list[Any]:
    """Returns the operations in a name scope."""
    return filter_ops_from_regex(ops, f"^{scope.removesuffix('/')}(/.*)?$")


def _walk(
    seeds: list[Any], inclusive: bool, within_ops: Any, within_ops_fn: Any, neighbours: Callable[[Any], Iterable[Any]]
) -> list[Any]:
    region = set(_listed(within_ops)) if within_ops else None
    seeds = [op for op in seeds if region is None or op in region]
    found, waiting = dict.fromkeys(seeds), collections.deque(seeds)
    while waiting:
        for op in neighbours(waiting.popleft()):
            if op not in found and (region is None or op in region) and (within_ops_fn is None or within_ops_fn(op)):
                found[op] = None
                waiting.append(op)
    return list(found)[0 if inclusive else len(set(seeds)) :]


@public
def get_forward_walk_ops(
    seed_ops: Any, inclusive: bool = True, within_ops: Any = None, within_ops_fn: Any = None, stop_at_ts: Any = ()
) -> list[Any]:
    """Returns the operations that depend on some. Tensors among the seeds stand for their consumers."""
    seeds = [op for seed in _listed(seed_ops) for op in (seed.consumers() if isinstance(seed, tf.Tensor) else [seed])]
    stops = set(_listed(stop_at_ts))

    def readers(op: Any) -> list[Any]:
        return get_consuming_ops(tensor for tensor in op.outputs if tensor not in stops)

    return _walk(seeds, inclusive, within_ops, within_ops_fn, readers)


@public
def get_backward_walk_ops(
    seed_ops: Any,
    inclusive: bool = True,
    within_ops: Any = None,
    within_ops_fn: Any = None,
    stop_at_ts: Any = (),
    control_inputs: bool = False,
) -> list[Any]:
    """Returns the operations on which some depend. Tensors among the seeds stand for their operations."""
    seeds = [seed.op if isinstance(seed, tf.Tensor) else seed for seed in _listed(seed_ops)]
    stops = set(_listed(stop_at_ts))

    def sources(op: Any) -> list[Any]:
        return [tensor.op for tensor in op.inputs if tensor not in stops] + (
            op.control_inputs if control_inputs else []
        )

    return _walk(seeds, inclusive, within_ops, within_ops_fn, sources)


@public
def get_walks_intersection_ops(
    forward_seed_ops: Any,
    backward_seed_ops: Any,
    forward_inclusive: bool = True,
    backward_inclusive: bool = True,
    within_ops: Any = None,
    within_ops_fn: Any = None,
) -> list[Any]:
    """Returns the operations on the paths from the first seeds to the second."""
    before = set(get_backward_walk_ops(backward_seed_ops, backward_inclusive, within_ops, within_ops_fn))
    after = get_forward_walk_ops(forward_seed_ops, forward_inclusive, within_ops, within_ops_fn)
    return [op for op in after if op in before]
