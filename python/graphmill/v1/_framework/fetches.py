"""What the objects in a run's fetches stand for. The engine asks once for each new combination."""

from __future__ import annotations

import collections
from collections.abc import Sequence
from typing import Any, Callable, NamedTuple

from graphmill.v1._framework import nest
from graphmill.v1._framework.composite import CompositeTensor
from graphmill.v1._framework.graph import Graph
from graphmill.v1._framework.indexed_slices import IndexedSlices, IndexedSlicesValue
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.tensor import Tensor

_Combine = Callable[[list[Any]], Any]

_combiners: dict[type, _Combine] = {}


class Fetch(NamedTuple):
    """An operation to run, one tensor to return, or several and the function that combines their values."""

    tensors: Sequence[Tensor] = ()
    target: Operation | None = None
    combine: _Combine | None = None


def register_composite_value(composite_type: type[CompositeTensor], combine: _Combine) -> None:
    """Lets a composite be fetched, as `combine(values of its components)`. It is fed as a tuple in the same order."""
    _combiners[composite_type] = combine


register_composite_value(IndexedSlices, lambda parts: IndexedSlicesValue(*[*parts, None][:3]))


def resolve_fetches(graph: Graph, leaves: list[Any]) -> list[Fetch]:
    """Returns what to compute for each object."""
    if graph.version == 0:
        raise RuntimeError(
            "The Session graph is empty. A session runs the graph that was the default when it was made, and the model "
            "was built in another, or after a reset.\nFix: make the session after the model, or name the graph:"
            "\n    tf.Session(graph=loss.graph)"
        )
    return [_resolve(graph, leaf) for leaf in leaves]


def _resolve(graph: Graph, leaf: Any) -> Fetch:
    if not isinstance(leaf, (Tensor, Operation)):
        for composite_type, combine in _combiners.items():
            if isinstance(leaf, composite_type):
                parts = leaf._components()  # type: ignore[attr-defined]
                return Fetch([_element(graph, part) for part in parts], combine=combine)
        if hasattr(type(leaf), "__attrs_attrs__"):
            fields = [_element(graph, field) for field in nest.flatten(leaf)]
            return Fetch(fields, combine=lambda values: nest.pack_sequence_as(leaf, values))
    element = _element(graph, leaf)
    return Fetch([element]) if isinstance(element, Tensor) else Fetch(target=element)


def _element(graph: Graph, fetch: Any) -> Any:
    try:
        element = graph.as_graph_element(fetch)
    except TypeError:
        from graphmill.v1._mistakes.fetching import explain_unfetchable

        raise TypeError(explain_unfetchable(graph, fetch)) from None
    except (KeyError, ValueError) as error:
        raise ValueError(f"Fetch argument {fetch!r} cannot be interpreted as a Tensor. {error.args[0]}") from None
    if not graph.is_fetchable(element):
        raise ValueError(
            f"{element!r} is not fetchable: it was made inside a branch or a loop, or Graph.prevent_fetching marked "
            "it. Return it from there, and fetch the result of tf.cond or tf.while_loop."
            f"{graph._as_operation(element)._origin()}"
        )
    return element


def rebuild(original: Any, keys: list[Any] | None, values: list[Any]) -> Any:
    """Returns a container of the same class as `original`, such as a named tuple, that holds these results."""
    if isinstance(original, collections.defaultdict):
        return type(original)(original.default_factory, zip(keys or [], values))
    if keys is not None:
        return type(original)(dict(zip(keys, values)))
    return type(original)(*values) if hasattr(original, "_fields") else type(original)(values)
