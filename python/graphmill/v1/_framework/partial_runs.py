"""One run of a graph that is fed and fetched in several calls."""

from __future__ import annotations

from typing import Any

from graphmill.v1._framework import dtypes, nest
from graphmill.v1._framework.errors import InvalidArgumentError
from graphmill.v1._framework.feeds import flatten_feeds
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.tensor import Tensor


def _needed(elements: list[Any], known: Any) -> set[Operation]:
    """Returns the ops that must run to give these elements, when the tensors in `known` have values."""
    found: set[Operation] = set()
    waiting = list(elements)
    while waiting:
        element = waiting.pop()
        op = element if isinstance(element, Operation) else element.op
        if element not in known and op not in found:
            found.add(op)
            waiting += [*op.inputs, *op.control_inputs]
    return found


class PartialRun:
    """Each call is a run of its own. It also fetches what later calls will need, and they are fed that."""

    def __init__(self, session: Any, fetches: Any, feeds: Any) -> None:
        self._session = session
        self._unfetched = set(self._elements(fetches))
        self._unfed = set(self._elements([] if feeds is None else feeds))
        self._known: dict[Any, Any] = {}

    def _elements(self, structure: Any) -> list[Any]:
        return [self._session.graph.as_graph_element(leaf) for leaf in nest.flatten(structure, expand_composites=True)]

    def _can_carry(self, tensor: Tensor) -> bool:
        is_handle = tensor.dtype._is_ref_dtype or tensor.dtype in (dtypes.resource, dtypes.variant)
        return not is_handle and bool(self._session.graph.is_feedable(tensor))

    def advance(self, fetches: Any, feed_dict: Any) -> Any:
        """Takes more of the feeds, and returns more of the fetches."""
        given = flatten_feeds(self._session.graph, feed_dict)
        fed, wanted = dict(zip(self._elements(list(given)), given.values())), self._elements(fetches)
        for elements, allowed, verb in ((fed, self._unfed, "fed"), (wanted, self._unfetched, "fetched")):
            for element in elements:
                if element not in allowed:
                    message = f"'{element.name}' is not in partial_run_setup, or has been {verb} already."
                    raise InvalidArgumentError(None, None, message)
        known, unfed = {**self._known, **fed}, self._unfed - set(fed)
        running = _needed(wanted, {*known, *unfed})
        for tensor in (*wanted, *(tensor for op in running for tensor in op.inputs)):
            if tensor in unfed:
                raise InvalidArgumentError(None, None, f"These fetches need '{tensor.name}', which is not fed yet.")
        unfetched = self._unfetched - set(wanted)
        later = _needed(list(unfetched), {*known, *unfed}) - running
        read_later = {*unfetched, *(tensor for op in later for tensor in op.inputs)}
        carried = [
            tensor
            for op in running
            for tensor in op.outputs
            if tensor in read_later and tensor not in known and self._can_carry(tensor)
        ]
        results, values = self._session.run((fetches, carried), known)
        self._known, self._unfed, self._unfetched = {**known, **dict(zip(carried, values))}, unfed, unfetched
        return results
