"""A session that also fetches every tensor on the way to what was asked for."""

from __future__ import annotations

import re
import threading
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._debugger.prompt import Prompt, TensorFilter
from graphmill.v1._framework.session import Session
from graphmill.v1._loops.hook import SessionRunHook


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


class _Stops:
    """Counts runs, and opens the prompt where its last command asked for that."""

    def __init__(self, thread_name_filter: str | None) -> None:
        self.prompt = Prompt()
        self._thread_pattern = re.compile(thread_name_filter or re.escape(threading.main_thread().name))
        self._runs = 0

    def begin_run(self) -> bool:
        """Returns whether this run's tensors are to be fetched and passed to `end_run`."""
        if not self._thread_pattern.match(threading.current_thread().name):
            return False
        if self._runs == 0:
            self.prompt.cmdloop("Stopped before the first run. `help` lists the commands.")
        self._runs += 1
        if self.prompt.runs_to_skip > 0:
            self.prompt.runs_to_skip -= 1
            return False
        return True

    def end_run(self, tensors: list[Any], values: list[Any]) -> None:
        """Opens the prompt on these values, unless it awaits a filter that none matches."""
        prompt = self.prompt
        prompt.values = dict(zip(tensors, values))
        if prompt.awaited_filter is None:
            prompt.cmdloop(f"Stopped after run {self._runs}, which has {len(tensors)} tensors.")
        elif matches := prompt.matches(prompt.awaited_filter):
            prompt.cmdloop(
                f"Stopped after run {self._runs}: {prompt.awaited_filter} holds first for {matches[0].name}."
            )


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
        self._stops = _Stops(thread_name_filter)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._wrapped, name)

    def add_tensor_filter(self, filter_name: str, tensor_filter: TensorFilter) -> None:
        """Offers `tensor_filter(datum, value)` to the commands `run -f` and `lt -f`."""
        self._stops.prompt.filters[filter_name] = tensor_filter

    def run(self, fetches: Any, feed_dict: Any = None, options: Any = None, run_metadata: Any = None) -> Any:
        """Runs the fetches as the wrapped session does, and stops if the last command asked for that."""
        if not self._stops.begin_run():
            return self._wrapped.run(fetches, feed_dict, options, run_metadata)
        tensors = _computed_tensors(self.graph, fetches, feed_dict)
        result, values = self._wrapped.run((fetches, tensors), feed_dict, options, run_metadata)
        self._stops.end_run(tensors, values)
        return result

    def close(self) -> None:
        """Closes the wrapped session."""
        self._wrapped.close()


class LocalCLIDebugHook(SessionRunHook):
    """The same debugger, for a monitored session or an Estimator."""

    def __init__(
        self, ui_type: str = "curses", dump_root: str | None = None, thread_name_filter: str | None = None
    ) -> None:
        self._stops = _Stops(thread_name_filter)
        self._tensors: list[Any] | None = None

    def add_tensor_filter(self, filter_name: str, tensor_filter: TensorFilter) -> None:
        """Offers `tensor_filter(datum, value)` to the commands `run -f` and `lt -f`."""
        self._stops.prompt.filters[filter_name] = tensor_filter

    def before_run(self, run_context: Any) -> Any:
        """Asks for every tensor of the run, if the debugger may stop after it."""
        self._tensors = None
        if not self._stops.begin_run():
            return None
        asked = run_context.original_args
        self._tensors = _computed_tensors(run_context.session.graph, asked.fetches, asked.feed_dict)
        return tf.train.SessionRunArgs(self._tensors)

    def after_run(self, run_context: Any, run_values: Any) -> None:
        """Stops if the last command asked for that."""
        if self._tensors is not None:
            self._stops.end_run(self._tensors, run_values.results)
