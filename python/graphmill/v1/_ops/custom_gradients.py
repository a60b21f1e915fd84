"""tf.custom_gradient: functions that state their own gradients."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Mapping
from typing import Any, Callable

from graphmill import _core
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes, nest
from graphmill.v1._framework.apply import apply_op
from graphmill.v1._framework.callbacks import function_name
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.gradients import gradient_rule
from graphmill.v1._framework.graph import Graph, graph_of
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.tensor import Tensor


@export("custom_gradient")
def custom_gradient(f: Callable[..., tuple[Any, Callable[..., Any]]]) -> Callable[..., Any]:
    """A decorator for a function that returns `(result, grad_fn)`. The decorated function returns `result` alone.

    `grad_fn` takes a gradient for each tensor of `result` and returns one for each argument. If `f` uses trainable
    variables, `grad_fn` also takes them as `variables=`, and returns `(argument_gradients, variable_gradients)`.
    """

    @functools.wraps(f)
    def decorated(*args: Any, **kwargs: Any) -> Any:
        if kwargs:
            raise ValueError(f"Pass {', '.join(kwargs)} by position: a custom_gradient function takes no keywords.")
        graph = graph_of(nest.flatten(args))
        with graph.as_default():
            arguments = [_as_argument(arg) for arg in args]
            first_node = graph.version
            returned = f(*arguments)
            if not isinstance(returned, (list, tuple)) or len(returned) != 2 or not callable(returned[1]):
                raise TypeError(f"{function_name(f)} must return (result, grad_fn), but it returned {returned!r}.")
            result, grad_fn = returned
            inputs = nest.flatten(arguments)
            variables = _variables_of(graph, first_node, inputs, grad_fn)
            return _with_gradient(result, inputs, variables, grad_fn, function_name(f))

    return decorated


@export("grad_pass_through")
def grad_pass_through(f: Callable[..., Any]) -> Callable[..., Any]:
    """Returns a function that computes `f`, but whose gradient is that of the identity."""

    def passing(*args: Any) -> Any:
        with graph_of(nest.flatten(args)).as_default():
            arguments = [_as_argument(arg) for arg in args]
            return _with_gradient(f(*arguments), nest.flatten(arguments), [], lambda *dy: dy, function_name(f))

    return passing


def _as_argument(value: Any) -> Any:
    """Converts an argument. As in any op, a list is packed into one tensor."""
    return nest.map_structure(convert_to_tensor, value) if isinstance(value, Mapping) else convert_to_tensor(value)


def _takes_variables(grad_fn: Callable[..., Any]) -> bool:
    parameters = inspect.signature(grad_fn).parameters.values()
    return any(parameter.name == "variables" or parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)


def _variables_of(graph: Graph, first_node: int, inputs: list[Tensor], grad_fn: Callable[..., Any]) -> list[Any]:
    """Returns the variables that `grad_fn` answers for, of those that the nodes from `first_node` on use."""
    used = [op._variable for op in _core.variables_used(graph, [(first_node, graph.version)])]
    passed = {tensor.op.inputs[0] for tensor in inputs if tensor.op.type == "Identity"}
    variables = [v for v in used if v is not None and v.trainable and v._source not in passed]
    if not variables or _takes_variables(grad_fn):
        return variables
    # To TensorFlow, a reference variable from outside the function is a constant.
    needy = [v.name for v in variables if v._source.dtype is dtypes.resource or v.op._id >= first_node]
    if needy:
        raise TypeError(
            f"This custom_gradient function uses the variables {', '.join(needy)}, so its grad_fn must accept the "
            "keyword argument 'variables' and return (argument_gradients, variable_gradients)."
        )
    return []


def _with_gradient(
    result: Any, inputs: list[Tensor], variables: list[Any], grad_fn: Callable[..., Any], owner: str
) -> Any:
    """Sends a result and all that it stems from through one IdentityN, whose gradient is `grad_fn`."""
    outputs = [convert_to_tensor(leaf) for leaf in nest.flatten(result)]

    def rule(_: Operation, *incoming: Any) -> list[Any]:
        upstream = incoming[: len(outputs)]
        returned = (
            _split(grad_fn(*upstream, variables=list(variables)), owner) if variables else (grad_fn(*upstream), [])
        )
        of_inputs, of_variables = (nest.flatten(part) for part in returned)
        for found, wanted, kind in ((of_inputs, inputs, "arguments"), (of_variables, variables, "variables")):
            # A function of variables alone may return None for its arguments.
            if len(found) != len(wanted) and (wanted or any(gradient is not None for gradient in found)):
                raise ValueError(
                    f"The grad_fn of {owner} must return a gradient or None for each of its {len(wanted)} {kind}, "
                    f"but it returned {len(found)}."
                )
        return [*[None] * len(outputs), *of_inputs[: len(inputs)], *of_variables]

    tensors = [*outputs, *inputs, *(variable.value() for variable in variables)]
    with gradient_rule(graph_of(tensors), "IdentityN", rule):
        return nest.pack_sequence_as(result, apply_op("IdentityN", tensors)[: len(outputs)])


def _split(returned: Any, owner: str) -> tuple[Any, Any]:
    if not isinstance(returned, (list, tuple)) or len(returned) != 2:
        raise ValueError(
            f"{owner} uses variables, so its grad_fn must return (argument_gradients, variable_gradients), but it "
            f"returned {returned!r}."
        )
    return returned[0], returned[1]
