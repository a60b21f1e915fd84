"""Traces the functions that transformations take."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Callable, NamedTuple

from graphmill.v1._data import nest, specs
from graphmill.v1._framework.callbacks import function_name
from graphmill.v1._framework.function_graph import FunctionGraph
from graphmill.v1._framework.graph import graph_of
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._variables.scope import get_variable_scope


class ElementFunction(NamedTuple):
    """A traced function. An op takes it as an attribute, and its captures as inputs."""

    name: str
    captures: list[Tensor]
    result: Any  # The spec of what it returns.


def trace(
    function: Callable[..., Any], role: str, spec: Any, beside: Sequence[Tensor] = (), by_rows: bool = False
) -> ElementFunction:
    """Traces a function of one element in the graph of the tensors `beside`. A tuple gives several arguments."""
    if not callable(function):
        raise TypeError(f"{role} needs a function, but got {function!r}.")
    body = FunctionGraph(graph_of(beside))
    with body.as_default():
        element = specs.unpacked(spec, [body.add_argument(*part._carrier()) for part in nest.flatten(spec)])
        returned = _call_with_resource_variables(function, element if type(element) is tuple else (element,))
        returned = tuple(returned) if isinstance(returned, list) else returned
        try:
            result = specs.normalized(returned)
        except (TypeError, ValueError) as error:
            raise TypeError(
                f"The function given to {role} must return tensors, but returned {returned!r}. {error}"
            ) from None
        traced = body.finish(f"Dataset_{role}_{function_name(function)}", specs.carriers_of(result, by_rows))
    return ElementFunction(traced.name, traced.captures, specs.spec_of(result))


def _call_with_resource_variables(function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    # A function can change only this kind, so it is what a variable made inside one is.
    scope = get_variable_scope()
    before = scope.use_resource
    scope.set_use_resource(True)
    try:
        return function(*arguments)
    finally:
        scope.set_use_resource(before)


def trace_scalar(
    function: Callable[..., Any], role: str, spec: Any, beside: Sequence[Tensor], dtype: Any
) -> ElementFunction:
    """Traces a function that must return one scalar of a dtype."""
    traced = trace(function, role, spec, beside)
    if nest.is_sequence(traced.result) or not specs.TensorSpec([], dtype).is_compatible_with(traced.result):
        raise ValueError(
            f"The function given to {role} must return a {dtype.name} scalar, but returns {traced.result}."
        )
    return traced


def trace_with_state(
    function: Callable[[Any, Any], Any],
    role: str,
    state: Any,
    spec: Any,
    beside: Sequence[Tensor],
    new_state: Callable[[Any], Any],
) -> tuple[ElementFunction, Any]:
    """Traces `function(state, element)` until the shapes of the state settle, and returns their spec as well."""
    while True:
        traced = trace(function, role, (state, spec), beside)
        settled = specs.loosened(state, new_state(traced.result))
        if settled is None:
            raise TypeError(
                f"The function given to {role} must keep the structure and dtypes of its state, {state}, "
                f"but returns {new_state(traced.result)}."
            )
        if settled == state:
            return traced, state
        state = settled
