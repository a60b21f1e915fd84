"""A session that also fetches every tensor on the way to what was asked for."""

from __future__ import annotations

import re
import threading
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._debugger.prompt import Prompt, TensorFilter
from graphmill.v1._framework.session import Session


def _elements(graph: Any, structure: Any) -> list[Any]:
    return [graph.as_graph_element(item) for item in tf.nest.flatten(structure, expand_composites=True)]


def _has_one_value(tensor: Any) -> bool:
    is_handle = tensor.dtype._is_ref_dtype or tensor.dtype in (tf.resource, tf.variant)
    is_inside = tensor.op.type.endswith(("Switch", "Enter")) or tensor.graph._core.context(tensor.op._id) is not None
    return not (is_handle or is_inside)


def _computed_tensors(graph: Any, fetches: Any, feed_dict: Any) -> list[Any]:
    """Returns, in order of creation, the tensors of a run that lie outside its branches and loops."""
    fed = set(_elements(graph, list(feed_dict or ())))
    pending = _elements(graph, fetches)
    seen = set(pending)
    while pending:
        element = pending.pop()
        if isinstance(element, tf.Operation):
            sources = {*element.inputs, *element.control_inputs}
        else:
            sources = set() if element in fed else {element.op}
        pending += sources - seen
        seen |= sources
    tensors = (element for element in seen if isinstance(element, tf.Tensor) and _has_one_value(element))
    return sorted(tensors, key=lambda tensor: (tensor.op._id, tensor.value_index))


class LocalCLIDebugWrapperSession(Session):
    """Wraps a session, and asks for commands before its first run and after later ones.

    Only runs on the main thread stop, or else on those whose names match `thread_name_filter`. The values stay in
    memory and the prompt is always a plain line, whatever `dump_root` and `ui_type` say.
    """

    def __init__(
        self,
        sess: Session,
        dump_root: str | None = None,
        log_usage: bool = True,
        ui_type: str = "curses",
        thread_name_filter: str | None = None,
    ) -> None:
        if not isinstance(sess, Session):
            raise TypeError(f"The debugger wraps a tf.Session, but got a {type(sess).__name__}.")
        self._wrapped = sess
        self._thread_pattern = re.compile(thread_name_filter or re.escape(threading.main_thread().name))
        self._prompt = Prompt()
        self._runs = 0

    def __getattr__(self, name: str) -> Any:
        return getattr(self._wrapped, name)

    def add_tensor_filter(self, filter_name: str, tensor_filter: TensorFilter) -> None:
        """Offers `tensor_filter(datum, value)` to the commands `run -f` and `lt -f`."""
        self._prompt.filters[filter_name] = tensor_filter

    def run(self, fetches: Any, feed_dict: Any = None, options: Any = None, run_metadata: Any = None) -> Any:
        """Runs the fetches as the wrapped session does, and stops if the last command asked for that."""
        prompt = self._prompt
        if not self._thread_pattern.match(threading.current_thread().name):
            return self._wrapped.run(fetches, feed_dict, options, run_metadata)
        if self._runs == 0:
            prompt.cmdloop("Stopped before the first run. `help` lists the commands.")
        self._runs += 1
        if prompt.runs_to_skip > 0:
            prompt.runs_to_skip -= 1
            return self._wrapped.run(fetches, feed_dict, options, run_metadata)

        tensors = _computed_tensors(self.graph, fetches, feed_dict)
        result, values = self._wrapped.run((fetches, tensors), feed_dict, options, run_metadata)
        prompt.values = dict(zip(tensors, values))
        if prompt.awaited_filter is None:
            prompt.cmdloop(f"Stopped after run {self._runs}, which has {len(tensors)} tensors.")
        elif matches := prompt.matches(prompt.awaited_filter):
            prompt.cmdloop(
                f"Stopped after run {self._runs}: {prompt.awaited_filter} holds first for {matches[0].name}."
            )
        return result

    def close(self) -> None:
        """Closes the wrapped session."""
        self._wrapped.close()
