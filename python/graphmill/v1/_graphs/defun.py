"""tensorflow.python.framework.function.Defun."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, Callable, NamedTuple

from graphmill import _core
from graphmill.v1._exports import export
from graphmill.v1._framework.apply import apply_op
from graphmill.v1._framework.arguments import as_list
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.dtypes import DType, as_dtype
from graphmill.v1._framework.function_graph import FunctionGraph, TracedFunction
from graphmill.v1._framework.gradients import gradient_rule
from graphmill.v1._framework.graph import Graph, get_default_graph, graph_of
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import DTypeLike
from graphmill.v1._protos import messages
from graphmill.v1._variables.graph_state import graph_state

# They say how TensorFlow should run a function or name its parts, which changes no result.
_HINTS = frozenset({"capture_by_value", "compiled", "noinline", "out_names", "separate_compiled_gradients"})


class Call(NamedTuple):
    """What `shape_func` and `python_grad_func` get in place of an operation, since a call is many operations."""

    name: str
    inputs: list[Tensor]
    outputs: list[Tensor]


@export("python.framework.function.Defun")
class Defun:
    """A decorator for a function of tensors. Python runs it once for each graph and dtypes, and calls copy its ops.

    Without `input_types` it takes any. `grad_func(*arguments, *output_gradients)` or
    `python_grad_func(op, *output_gradients)` replaces its gradient, and `shape_func(op)` gives its results' shapes.
    """

    def __init__(
        self,
        *input_types: DTypeLike,
        func_name: str | None = None,
        grad_func: Callable[..., Any] | None = None,
        python_grad_func: Callable[..., Any] | None = None,
        shape_func: Callable[[Call], Sequence[Any]] | None = None,
        **hints: Any,
    ) -> None:
        if unknown := sorted(set(hints) - _HINTS):
            raise ValueError(f"Unknown keyword arguments of Defun: {', '.join(unknown)}.")
        self._input_types = tuple(map(as_dtype, input_types))
        self._func_name = func_name
        self._grad_func = grad_func
        self._python_grad_func = python_grad_func
        self._shape_func = shape_func

    def __call__(self, func: Callable[..., Any]) -> DefinedFunction:
        """Returns the decorated function."""
        if not callable(func):
            raise ValueError(f"Defun decorates a function, not {func!r}.")
        return DefinedFunction(func, self)


class DefinedFunction:
    """A function that Defun has decorated."""

    def __init__(self, function: Callable[..., Any], options: Defun) -> None:
        functools.update_wrapper(self, function, updated=())
        self._function = function
        self._options = options
        self.name: str = options._func_name or getattr(function, "__name__", "function")

    @property
    def definition(self) -> Any:
        """It as a FunctionDef, for the dtypes that Defun was given."""
        graph = get_default_graph()
        traced = self._trace(graph, self._options._input_types)
        proto = messages.FunctionDef.FromString(_core.export_function(graph._core, traced.name))
        proto.signature.name = self.name
        return proto

    def add_to_graph(self, g: Graph) -> None:
        """Adds it to a graph's library of functions."""
        self._trace(g, self._options._input_types)

    def __call__(self, *args: Any, name: str | None = None) -> Any:
        """Returns its one result, a tuple of several, or an operation if it has none."""
        graph, declared = graph_of(args), self._options._input_types
        if declared and len(args) != len(declared):
            raise ValueError(f"Expected number of arguments of {self.name}: {len(declared)}, received: {len(args)}.")
        with graph.as_default(), name_scope(name, self.name) as scope:
            arguments = [convert_to_tensor(arg, declared[i] if declared else None) for i, arg in enumerate(args)]
            traced = self._trace(graph, tuple(argument.dtype.base_dtype for argument in arguments))
            inputs = [graph._adopt(tensor) for tensor in (*arguments, *traced.captures)]
            op, outputs = _core.inline_function(graph, graph._core, traced.name, inputs)
            call = self._with_gradient(graph, Call(scope[:-1], inputs, outputs))
        if self._options._shape_func is not None:
            for output, shape in zip(call.outputs, self._options._shape_func(call)):
                output.set_shape(shape)
        return op if not outputs else call.outputs[0] if len(outputs) == 1 else tuple(call.outputs)

    def _trace(self, graph: Graph, dtypes: tuple[DType, ...]) -> TracedFunction:
        traces: dict[Any, TracedFunction] = graph_state(graph, "__defined_functions", dict)
        if (graph, self, dtypes) not in traces:
            body = FunctionGraph(graph)
            with body.as_default():
                returned = self._function(*(body.add_argument(dtype, None) for dtype in dtypes))
                results = [] if returned is None else as_list(returned)
                if any(result is None for result in results):
                    raise ValueError(f"The function {self.name} cannot return None among its results.")
                traces[graph, self, dtypes] = body.finish(self.name, map(convert_to_tensor, results))
        return traces[graph, self, dtypes]

    def _with_gradient(self, graph: Graph, call: Call) -> Call:
        grad_func, python_grad_func = self._options._grad_func, self._options._python_grad_func
        count = len(call.outputs)
        if not count or (grad_func is None and python_grad_func is None):
            return call

        def rule(op: Operation, *incoming: Any) -> list[Any]:
            if python_grad_func is not None:
                gradients = python_grad_func(call._replace(outputs=op.outputs[:count]), *incoming[:count])
            elif grad_func is not None:
                gradients = grad_func(*call.inputs, *incoming[:count])
            return [*[None] * count, *as_list(gradients), *[None] * len(call.inputs)][: len(incoming)]

        with gradient_rule(graph, "IdentityN", rule):
            return call._replace(outputs=apply_op("IdentityN", [*call.outputs, *call.inputs])[:count])
