"""tf.while_loop."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any, Callable

from graphmill import _core
from graphmill.v1._exports import export
from graphmill.v1._framework import nest
from graphmill.v1._framework.attrs import encode_shape, infer_attr
from graphmill.v1._framework.build_blocks import GRADIENT_TYPE_ATTR
from graphmill.v1._framework.composite import CompositeTensor
from graphmill.v1._framework.conversion import constant, convert
from graphmill.v1._framework.errors import InvalidArgumentError
from graphmill.v1._framework.graph import Graph, get_default_graph
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_array import TensorArray
from graphmill.v1._framework.tensor_shape import TensorShape, as_shape
from graphmill.v1._framework.typing import TensorLike


class LoopDTypeError(InvalidArgumentError, TypeError):
    """A body changes a dtype. TensorFlow finds that out in the first run, and raises InvalidArgumentError there."""


@export("while_loop")
def while_loop(
    cond: Callable[..., Any],
    body: Callable[..., Any],
    loop_vars: Any,
    shape_invariants: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
    maximum_iterations: TensorLike | None = None,
    return_same_structure: bool = False,
) -> Any:
    """Repeats `loop_vars = body(*loop_vars)` while `cond(*loop_vars)` holds, and returns the last values.

    Both functions are called once, now. The body must keep the structure and dtypes of `loop_vars`, and their static
    shapes unless `shape_invariants` gives looser ones. Iterations run one after another.
    """
    _check_arguments(cond, body, loop_vars, parallel_iterations)
    if shape_invariants is not None:
        _require_same_structure(loop_vars, shape_invariants, "shape_invariants")
    with name_scope(name, "while", nest.flatten(loop_vars)):
        limit = None if maximum_iterations is None else _as_limit(maximum_iterations)
        loop = _Loop(get_default_graph(), parallel_iterations, limit)
        loop.enter(loop_vars, shape_invariants)
        loop.build_condition(cond)
        if limit is not None and len(loop_vars) == 1:
            # With a limit, TensorFlow passes a lone variable through whole, however it is nested.
            return loop.build_body(lambda only: [body(only)], back_prop)[0]
        results = loop.build_body(body, back_prop)
        is_one_tensor = len(nest.flatten(results, expand_composites=True)) == 1
        return results[0] if is_one_tensor and limit is None and not return_same_structure else results


def _check_arguments(cond: Any, body: Any, loop_vars: Any, parallel_iterations: int) -> None:
    for role, function in (("cond", cond), ("body", body)):
        if not callable(function):
            raise TypeError(f"{role} must be a function of the loop variables, but got {function!r}.")
    if not isinstance(loop_vars, Sequence) or not nest.is_nested(loop_vars):
        raise TypeError(f"loop_vars must be a list or tuple, even of one value, but got {loop_vars!r}.")
    if not nest.flatten(loop_vars):
        raise ValueError("A loop needs at least one variable, but loop_vars is empty.")
    if parallel_iterations < 1:
        raise TypeError(f"parallel_iterations must be at least 1, but got {parallel_iterations!r}.")


def _as_limit(maximum_iterations: TensorLike) -> Tensor:
    limit = convert(maximum_iterations, name="maximum_iterations")
    if limit._rank() not in (None, 0):
        raise ValueError(f"maximum_iterations must be a scalar, but got {limit!r}.")
    return limit


def _require_same_structure(loop_vars: Sequence[Any], other: Any, subject: str) -> None:
    """At the top level, a list and a tuple count as the same."""
    difference = nest.first_difference(list(loop_vars), list(other) if isinstance(other, (list, tuple)) else other)
    if difference is not None:
        raise difference.error(
            f"loop_vars{difference.path}: {subject} must have the same structure as loop_vars, but {difference.cause}."
            f"\n  loop_vars = {loop_vars!r}\n  {subject} = {other!r}"
        )


def _parts(value: Any) -> list[Any]:
    """Returns what goes round the loop for one leaf of loop_vars."""
    if isinstance(value, TensorArray):
        return [value.flow]
    return list(value._components()) if isinstance(value, CompositeTensor) else [value]


def _from_parts(model: Any, parts: list[Tensor]) -> Any:
    if isinstance(model, TensorArray):
        return model._with_flow(parts[0])
    return model._with_components(parts) if isinstance(model, CompositeTensor) else parts[0]


def _part_invariants(value: Any, invariant: TensorShape | None) -> Sequence[TensorShape]:
    if isinstance(value, CompositeTensor):
        return value._loop_invariants(invariant)
    return [_parts(value)[0].shape if invariant is None else invariant]


def _converted(value: Any, preferred_dtype: Any = None) -> Tensor:
    if isinstance(value, Operation):
        raise TypeError(
            f"{value!r} has no value to pass round a loop. To run it on each iteration, build one of the body's "
            "results inside `with tf.control_dependencies([op]):`."
        )
    return convert(value, preferred_dtype=preferred_dtype)


@contextlib.contextmanager
def _blaming(position: str) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:
        if type(error) in (TypeError, ValueError):
            error.args = (f"{position}: {error}",)
        raise


class _Loop:
    """One call of while_loop. The engine numbers its variables: first any counter, then the parts of each leaf."""

    def __init__(self, graph: Graph, parallel_iterations: int, limit: Tensor | None) -> None:
        self._graph = graph
        self._first_node = graph.version
        self._core = _core.WhileLoop(graph, parallel_iterations)
        self._limit = limit
        self._loop_vars: Sequence[Any] = []
        self._positions: list[str] = []
        self._numbers: list[list[int]] = []  # By leaf.
        if limit is not None:
            self._core.add_variable(graph, constant(0, limit.dtype.base_dtype, name="iteration_counter"), ())

    def enter(self, loop_vars: Sequence[Any], shape_invariants: Any) -> None:
        self._positions = [f"loop_vars{path}" for path in nest.leaf_paths(list(loop_vars))]
        leaves = nest.flatten(loop_vars)
        invariants = [None] * len(leaves) if shape_invariants is None else nest.flatten(shape_invariants)
        for index, (position, invariant) in enumerate(zip(self._positions, invariants)):
            with _blaming(position):
                parts = [_converted(part) for part in _parts(leaves[index])]
                leaves[index] = _from_parts(leaves[index], parts)
                shapes = _part_invariants(leaves[index], None if invariant is None else as_shape(invariant))
                self._numbers.append([self._add_variable(part, shape) for part, shape in zip(parts, shapes)])
        self._loop_vars = nest.pack_sequence_as(loop_vars, leaves)

    def build_condition(self, cond: Callable[..., Any]) -> None:
        with self._inside(self._core.frame()):
            predicate = convert(cond(*self._packed(self._loop_vars, self._core.in_condition)))
            if not predicate.dtype.is_bool:
                raise TypeError(f"cond must return a bool tensor, but returned {predicate!r}.")
            if predicate._rank() not in (None, 0):
                raise ValueError(f"cond must return a scalar, but returned {predicate!r}. Try tf.reduce_any.")
            if self._limit is not None:
                predicate = (self._core.in_condition(self._graph, 0) < self._limit) & predicate
            self._core.set_condition(self._graph, self._graph._adopt(predicate))

    def build_body(self, body: Callable[..., Any], back_prop: bool) -> Any:
        """Returns the loop's results, nested as the body nests its own."""
        with self._inside(self._core.body()):
            if self._limit is not None:
                self._core.set_next(self._graph, 0, self._core.in_body(self._graph, 0) + 1)
            returned = body(*self._packed(self._loop_vars, self._core.in_body))
            returned = returned if isinstance(returned, (list, tuple)) else [returned]
            _require_same_structure(self._loop_vars, returned, "the body's result")
            for position, numbers, leaf in zip(self._positions, self._numbers, nest.flatten(returned)):
                with _blaming(position):
                    self._set_next(position, numbers, leaf)
        _core.review_loop(self._graph, self._core, self._first_node)
        results = self._packed(returned, self._core.result)
        if not back_prop:
            for number in nest.flatten(self._numbers):
                exit_node = self._core.result(self._graph, number).op._id
                self._graph._core.annotate(exit_node, GRADIENT_TYPE_ATTR, infer_attr("StopGradient"))
        return results

    def _add_variable(self, initial: Tensor, invariant: TensorShape) -> int:
        return self._core.add_variable(self._graph, self._graph._adopt(initial), encode_shape(invariant))

    def _set_next(self, position: str, numbers: list[int], leaf: Any) -> None:
        parts = _parts(leaf)
        if len(parts) != len(numbers):
            before = nest.flatten(self._loop_vars)[self._positions.index(position)]
            raise ValueError(f"The loop variable enters the loop as {before}, but the body returns {leaf}.")
        for number, part in zip(numbers, parts):
            tensor = self._graph._adopt(_converted(part, self._core.in_body(self._graph, number).dtype))
            try:
                self._core.set_next(self._graph, number, tensor)
            except TypeError as error:
                raise LoopDTypeError(None, tensor.op, f"{position}: {error}") from None

    def _packed(self, structure: Any, form: Callable[[Graph, int], Tensor]) -> Any:
        """Returns one form of all the variables, with the nesting and the kinds of leaf that `structure` has."""
        parts = [[form(self._graph, number) for number in numbers] for numbers in self._numbers]
        return nest.pack_sequence_as(structure, list(map(_from_parts, nest.flatten(structure), parts)))

    @contextlib.contextmanager
    def _inside(self, context: _core.FlowContext) -> Iterator[None]:
        # The Enters wait for the control dependencies around the loop, so nothing within it has to.
        with self._graph._building_inside(context), self._graph._state.changed(control_blocks=()):
            yield
