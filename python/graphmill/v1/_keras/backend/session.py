"""Keras' session, the variables that it initialises by itself, and functions that run in it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._framework import nest
from graphmill.v1._keras.names import keras_export
from graphmill.v1._variables.graph_state import graph_state

_state: dict[str, Any] = {"session": None, "manual": False}


def _unchecked(graph: Any) -> list[Any]:
    return graph_state(graph, "__keras_unchecked_variables", list)


def track(variables: Iterable[Any]) -> None:
    """Has `get_session` initialise these variables, once, unless the program has done so by then."""
    for variable in variables:
        if not hasattr(variable, "_keras_tracked"):
            variable._keras_tracked = True
            _unchecked(variable.graph).append(variable)


def _initialize_new_variables(session: Any) -> None:
    variables = _unchecked(session.graph)
    if not variables or _state["manual"]:
        return
    with session.graph.as_default(), tf.init_scope():
        are_ready = session.run([tf.is_variable_initialized(variable) for variable in variables])
    session.run([variable.initializer for variable, is_ready in zip(variables, are_ready) if not is_ready])
    variables.clear()


def session_for(graph: Any) -> Any:
    """Returns the session in which Keras runs this graph."""
    session = tf.get_default_session()
    if session is None or session.graph is not graph:
        own = graph_state(graph, "__keras_session", list[Any])
        if not own:
            own.append(tf.Session(graph=graph))
        session = own[0]
    _initialize_new_variables(session)
    return session


@keras_export("backend")
def get_session(op_input_list: Sequence[Any] = ()) -> Any:
    """Returns the default session, or else Keras' own, after initialising the variables that Keras has made."""
    owner = op_input_list[0] if op_input_list else tf.get_default_session()
    return session_for(tf.get_default_graph() if owner is None else owner.graph)


@keras_export("backend")
def set_session(session: Any) -> None:
    """Makes Keras use this session for its graph."""
    graph_state(session.graph, "__keras_session", list[Any])[:] = [session]


@keras_export("backend")
def clear_session() -> None:
    """Starts afresh with an empty default graph, and so with new layer names and a new session."""
    tf.reset_default_graph()


@keras_export("backend")
def manual_variable_initialization(value: bool) -> None:
    """Chooses whether the program, and not `get_session`, initialises variables."""
    _state["manual"] = value


@keras_export("backend")
def batch_get_value(tensors: Sequence[Any]) -> list[Any]:
    """Returns the values of variables or tensors."""
    return list(get_session(tensors).run(list(tensors))) if tensors else []


@keras_export("backend", "eval")
def get_value(x: Any) -> Any:
    """Returns the value of a variable or tensor. Anything else comes back as it is."""
    if isinstance(x, tf.SparseTensor):
        x = tf.sparse_tensor_to_dense(x)
    return batch_get_value([x])[0] if isinstance(x, (tf.Tensor, tf.Variable)) else x


@keras_export("backend")
def batch_set_value(tuples: Iterable[tuple[Any, Any]]) -> None:
    """Sets each variable to its array, in one run."""
    feeds, assignments = {}, []
    for variable, value in tuples:
        if not hasattr(variable, "_keras_setter"):
            with variable.graph.as_default(), tf.init_scope():
                source = tf.placeholder(variable.dtype.base_dtype, variable.shape)
                variable._keras_setter = source, variable.assign(source).op
        source, assignment = variable._keras_setter
        feeds[source] = np.asarray(value, source.dtype.as_numpy_dtype)
        assignments.append(assignment)
    if assignments:
        get_session(assignments).run(assignments, feeds)


@keras_export("backend")
def set_value(x: Any, value: Any) -> None:
    """Sets a variable to an array."""
    batch_set_value([(x, value)])


def _as_feed(placeholder: Any, value: Any) -> Any:
    if isinstance(value, (tf.Tensor, tf.Variable)):
        return get_value(value)
    if not hasattr(value, "tocoo"):
        return value
    if not isinstance(placeholder, tf.SparseTensor):
        return value.toarray()
    matrix = value.tocoo()
    return np.column_stack([matrix.row, matrix.col]), matrix.data, matrix.shape


@keras_export("backend", "function")
class Function:
    """Runs `outputs` and `updates` on values for `inputs`. An update is an op, or a variable with its new value."""

    def __init__(
        self,
        inputs: Any,
        outputs: Any,
        updates: Iterable[Any] | None = None,
        name: str | None = None,
        *,
        feed_dict: Any = None,
        fetches: Any = None,
        options: Any = None,
        run_metadata: Any = None,
    ) -> None:
        self.inputs = nest.flatten(inputs)
        self.outputs = outputs
        self.name = name
        self.feed_dict = feed_dict or {}
        self.fetches = [] if fetches is None else nest.flatten(fetches)
        self._run_options = {"options": options, "run_metadata": run_metadata}
        results = [] if outputs is None else nest.flatten(outputs)
        self._graph = results[0].graph if results else tf.get_default_graph()
        with self._graph.as_default(), tf.control_dependencies(results[:1]):
            steps = [tf.assign(*step) if isinstance(step, tuple) else step for step in updates or ()]
            self.updates_op = tf.group(*(getattr(step, "op", step) for step in steps))

    def __call__(self, inputs: Any) -> Any:
        """Returns the outputs' values, nested as the outputs are."""
        values = inputs if isinstance(inputs, (list, tuple)) else nest.flatten(inputs)
        feeds = {
            placeholder: _as_feed(placeholder, value)
            for placeholder, value in zip(self.inputs, values)
            if value is not None and not isinstance(placeholder, int)  # A learning phase that was fixed.
        }
        fetches = ([] if self.outputs is None else self.outputs, self.updates_op, self.fetches)
        return session_for(self._graph).run(fetches, {**self.feed_dict, **feeds}, **self._run_options)[0]
