"""Gradients that do not exist. The engine finds and words the cause."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from graphmill import _core
from graphmill.v1._framework import gradients
from graphmill.v1._framework.graph import Graph, get_default_graph
from graphmill.v1._framework.tensor import Tensor, TensorOperators
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._mistakes.names import name_of, tensor_of
from graphmill.v1._mistakes.wording import FIX, fix, here, listed

_NONE_AT_ALL = "No gradients provided for any variable"
_MOST_NAMES = 8


@entry_point
def why_no_gradient(y: Any, x: Any) -> str:
    """Returns why the gradient of `y` for `x` is None: the op that cuts it off, its line, and a fix.

    Both are tensors or variables. If a GradientTape has just failed on this pair, the answer is about that tape. If
    there is a gradient, the answer says so. The graph is not changed.
    """
    for role, value in (("y", y), ("x", x)):
        if not isinstance(value, TensorOperators):
            raise TypeError(f"{role} must be a tensor or a variable, but is of type {type(value).__name__}.")
    target, source = tensor_of(y), tensor_of(x)
    if target.graph is not source.graph:
        return f"{y.name} has no gradient for {x.name}: they are in different graphs."
    attempt = source.graph._fruitless_attempts.get(source)
    if attempt is None or target not in attempt.ys:
        attempt = gradients.Attempt([target], [], None)
    return _why(attempt._replace(ys=[target]), [source])


def _why(attempt: gradients.Attempt, sources: list[Tensor]) -> str:
    return _core.why_no_gradient(attempt.ys, sources, attempt.stops, gradients._rules, attempt.tape)


def explain_all_none(variables: Sequence[Any]) -> str:
    """Returns the message for an optimizer that was given None for every gradient."""
    sources = [tensor_of(variable) for variable in variables if isinstance(variable, TensorOperators)]
    attempts = {x: x.graph._fruitless_attempts[x] for x in sources if x in x.graph._fruitless_attempts}
    if not attempts:
        names = listed([str(getattr(variable, "name", variable)) for variable in variables], _MOST_NAMES)
        advice = fix("ask why", "print(graphmill.why_no_gradient(loss, variable))")
        return f"{_NONE_AT_ALL}: the gradient is None for {names}.{here()}{advice}"
    cause, mark, advice = _why(next(iter(attempts.values())), list(attempts)).partition(FIX)
    return f"{_NONE_AT_ALL}. {cause}{here()}{mark}{advice}"


def explain_no_variables(loss: Any, has_var_list: bool) -> str:
    """Returns the message for an optimizer that finds nothing to train."""
    opening = "No variables to optimize"
    if has_var_list:
        advice = fix("see which names a scope can match", "print([v.name for v in tf.trainable_variables()])")
        return f"{opening}: var_list is empty.{advice}"
    if isinstance(loss, Tensor) and loss.graph is not get_default_graph():
        advice = fix("call the optimizer in the graph of the loss", f"with {name_of(loss, 'loss')}.graph.as_default():")
        return f"{opening}: the default graph has none, and the loss belongs to another graph.{advice}"
    advice = fix("make the weights with tf.Variable or a layer, and leave them trainable")
    return f"{opening}: the default graph has no trainable variable.{advice}"


def explain_none(graph: Graph) -> str:
    """Returns lines about the latest gradient that came out as None, for an error about a None; or else nothing."""
    if not graph._fruitless_attempts:
        return ""
    source, attempt = next(reversed(graph._fruitless_attempts.items()))
    return (
        f"\nThe None may be a gradient. {_why(attempt, [source])}"
        "\nIf it is meant to have none, leave it out:\n    [(g, v) for g, v in grads_and_vars if g is not None]"
    )
