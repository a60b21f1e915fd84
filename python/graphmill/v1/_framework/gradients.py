"""tf.gradients, and gradient rules written in Python."""

from __future__ import annotations

import enum
import itertools
import weakref
from contextlib import AbstractContextManager
from typing import Any, Callable, NamedTuple, TypeVar

from graphmill import _core
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.arguments import as_list
from graphmill.v1._framework.attrs import infer_attr
from graphmill.v1._framework.build_blocks import GRADIENT_TYPE_ATTR
from graphmill.v1._framework.conversion import convert
from graphmill.v1._framework.graph import Graph, get_default_graph
from graphmill.v1._framework.indexed_slices import IndexedSlices
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor

_Rule = TypeVar("_Rule", bound=Callable[..., Any])

_rules: dict[str, Callable[..., Any]] = {}
_rule_numbers = itertools.count()


class Tape(NamedTuple):
    """Limits gradients to what a GradientTape has recorded."""

    spans: list[tuple[int, int]]  # The ranges of node ids for which it was on.
    watches: list[tuple[Tensor, int]]  # Each with the id of the first node for which it counts.


class Attempt(NamedTuple):
    """A differentiation, as far as it takes to explain later why it gave None."""

    ys: list[Tensor]
    stops: list[Tensor]
    tape: Tape | None


@export("AggregationMethod")
class AggregationMethod:
    """Ways to add up a tensor's gradients. They differ only in memory use, which the compiler plans here."""

    ADD_N = 0
    DEFAULT = ADD_N
    EXPERIMENTAL_TREE = 1
    EXPERIMENTAL_ACCUMULATE_N = 2


@export("UnconnectedGradients")
class UnconnectedGradients(enum.Enum):
    """What tf.gradients returns for a tensor on which `ys` do not depend."""

    NONE = "none"
    ZERO = "zero"


@export("RegisterGradient")
class RegisterGradient:
    """A decorator that registers `function(op, *output_gradients)`, which returns a gradient for each input.

    The name is an op type, or one for Graph.gradient_override_map to refer to.
    """

    def __init__(self, op_type: str) -> None:
        if not isinstance(op_type, str):
            raise TypeError(f"op_type must be a string, but got {op_type!r}.")
        self._op_type = op_type

    def __call__(self, f: _Rule) -> _Rule:
        """Registers the function and returns it."""
        if self._op_type in _rules:
            raise KeyError(f"A gradient named '{self._op_type}' is registered already.")
        _rules[self._op_type] = f
        return f


@export("NoGradient", "NotDifferentiable", "no_gradient")
def no_gradient(op_type: str) -> None:
    """Registers that no gradient flows through ops of a type."""
    RegisterGradient(op_type)(lambda op, *_: [None] * len(op.inputs))


def gradient_rule(graph: Graph, op_type: str, rule: Callable[..., Any]) -> AbstractContextManager[None]:
    """Returns a context in which new ops of a type get a rule of their own, which is freed with the graph."""
    name = f"CustomGradient-{next(_rule_numbers)}"
    graph._functions.append(rule)
    _rules[name] = weakref.proxy(rule, lambda _: _rules.pop(name))
    return graph.gradient_override_map({op_type: name})


@export("gradients")
def gradients(
    ys: Any,
    xs: Any,
    grad_ys: Any = None,
    name: str | None = "gradients",
    colocate_gradients_with_ops: bool = False,
    gate_gradients: bool = False,
    aggregation_method: int | None = None,
    stop_gradients: Any = None,
    unconnected_gradients: UnconnectedGradients | str = UnconnectedGradients.NONE,
) -> list[Any]:
    """Returns, for each of `xs`, the gradient of the sum of `ys`: a tensor, an IndexedSlices, or None.

    `grad_ys` weights the elements of `ys`, and `stop_gradients` are treated as constants.
    """
    if aggregation_method not in (None, 0, 1, 2):
        raise ValueError(f"aggregation_method must be one of tf.AggregationMethod, but got {aggregation_method!r}.")
    return differentiate(ys, xs, grad_ys, name, unconnected_gradients, stop_gradients)


def differentiate(
    ys: Any,
    xs: Any,
    grad_ys: Any,
    name: str | None,
    unconnected_gradients: UnconnectedGradients | str = UnconnectedGradients.NONE,
    stop_gradients: Any = None,
    tape: Tape | None = None,
) -> list[Any]:
    """Does what tf.gradients does, through all operations or those on a tape."""
    wants_zeros = UnconnectedGradients(unconnected_gradients) is UnconnectedGradients.ZERO
    ys, xs = as_list(ys), as_list(xs)
    seeds = [None] * len(ys) if grad_ys is None else as_list(grad_ys)
    stops = [] if stop_gradients is None else as_list(stop_gradients)
    if len(seeds) != len(ys):
        raise ValueError(f"There are {len(ys)} ys but {len(seeds)} grad_ys.")
    with name_scope(name, "gradients", [*ys, *xs, *seeds, *stops]):
        graph = get_default_graph()
        first_node = graph.version
        ys = [convert(y, name="y") for y in ys]
        seeds = [_as_seed(seed, y) for seed, y in zip(seeds, ys)]
        sources, stops = [as_source(x) for x in xs], [as_source(stop) for stop in stops]
        found = _core.gradients(graph, ys, sources, seeds, stops, wants_zeros, _rules, _call_rule, tape)
        _apply_overrides(graph, first_node)
        for source, gradient in zip(sources, found):
            graph._fruitless_attempts.pop(source, None)
            if gradient is None and ys:
                graph._fruitless_attempts[source] = Attempt(ys, stops, tape)
        if any(gradient is not None for gradient in found):
            _core.review_gradients(graph, ys, sources, graph._state.context, first_node)
        return found


def as_source(x: Any) -> Tensor:
    if x is None or isinstance(x, Operation):
        raise TypeError(f"Gradients are taken with respect to tensors and variables, but got {x!r}.")
    if isinstance(x, IndexedSlices):
        return x.values
    handle = getattr(x, "handle", None)
    return handle if isinstance(handle, Tensor) else convert(x, name="x", as_ref=True)


def _as_seed(seed: Any, y: Tensor) -> Tensor | IndexedSlices | None:
    if seed is None:
        if y.dtype.is_complex:
            raise TypeError(f"The complex tensor {y!r} needs an entry in grad_ys.")
        return None
    if isinstance(seed, IndexedSlices):
        return _with_tensors(seed)
    converted = convert(seed, name="grad_ys", preferred_dtype=y.dtype)
    if converted.dtype.is_complex != y.dtype.is_complex:
        raise TypeError(f"grad_ys must be complex exactly where ys are, but got {converted!r} for {y!r}.")
    return converted


def _with_tensors(slices: IndexedSlices) -> IndexedSlices:
    return slices._with_components([convert(part) for part in slices._components()])


def _call_rule(
    rule: Callable[..., Any], op: Operation, incoming: list[Any], name_prefix: str, context: _core.FlowContext | None
) -> list[Any]:
    with op.graph._state.changed(name_prefix=name_prefix, context=context):
        results, inputs = as_list(rule(op, *incoming)), op.inputs
        if len(results) != len(inputs):
            raise ValueError(f"{op!r} has {len(inputs)} inputs, but its gradient function returned {len(results)}.")
        return [None if result is None else _checked(result, op, tensor) for result, tensor in zip(results, inputs)]


def _checked(result: Any, op: Operation, tensor: Tensor) -> Tensor | IndexedSlices:
    gradient = _with_tensors(result) if isinstance(result, IndexedSlices) else convert(result, None, None, tensor.dtype)
    op.graph._require_own(gradient.op)
    if isinstance(gradient, Tensor) and tensor.dtype is not dtypes.resource:
        if not gradient.shape.is_compatible_with(tensor.shape):
            raise ValueError(f"The gradient function of {op!r} returned {gradient!r} for its input {tensor!r}.")
        gradient.set_shape(tensor.shape)
    return gradient


def _apply_overrides(graph: Graph, first_node: int) -> None:
    """Lets a gradient_override_map reach the nodes that the engine made, for gradients of a higher order."""
    overrides = graph._state.gradient_overrides
    for node in range(first_node, graph.version) if overrides else ():
        if (rule_name := overrides.get(graph._core.type(node))) is not None:
            graph._core.annotate(node, GRADIENT_TYPE_ATTR, infer_attr(rule_name))
