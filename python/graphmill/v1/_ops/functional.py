"""Loops over the rows of tensors: tf.map_fn, tf.scan and the folds."""

from __future__ import annotations

from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import nest
from graphmill.v1._framework.attrs import encode_shape
from graphmill.v1._framework.conversion import convert
from graphmill.v1._framework.loops import LoopDTypeError
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_array import TensorArray


class _Rows:
    """The rows of a structure of tensors, to be visited in one direction."""

    def __init__(self, elems: Any, reverse: bool = False, scalar_error: type[Exception] = IndexError) -> None:
        self.tensors = [convert(leaf, name="elem") for leaf in nest.flatten(elems)]
        self._structure = elems
        self._reverse = reverse
        self._taken = 0
        if not self.tensors or any(tensor._rank() == 0 for tensor in self.tensors):
            raise scalar_error(
                f"elems must be tensors with at least 1 dimension, but got {elems!r}. A list stands for several "
                "tensors; tf.constant or tf.stack makes one of it."
            )
        lengths = [tensor.shape[:1] for tensor in self.tensors]
        if len({length.num_elements() for length in lengths} - {None}) > 1:
            raise ValueError(f"The tensors in elems must have the same number of rows, but they are {self.tensors}.")
        self._known_count = lengths[0].num_elements()
        self.count = tf.shape(self.tensors[0])[0] if self._known_count is None else self._known_count
        self._arrays = [TensorArray(tensor.dtype, self.count).unstack(tensor) for tensor in self.tensors]

    def read(self, index: Any) -> Any:
        return nest.pack_sequence_as(self._structure, [array.read(index) for array in self._arrays])

    def take_first(self) -> tuple[Any, Any]:
        """Returns the index and the value of the first row to visit, which the loop will then skip."""
        index = self.count - 1 if self._reverse else 0
        self._taken = 1
        return index, self.read(index)

    def visit(self, step: Callable[[Tensor, Any], Any], state: Any, **loop_options: Any) -> Any:
        """Returns the state after `state = step(index, state)` for each row."""
        if self._reverse:
            start, stride = self.count - (1 + self._taken), -1
        else:
            start, stride = self._taken, 1
        return tf.while_loop(
            lambda index, _: index >= 0 if self._reverse else index < self.count,
            lambda index, state: (index + stride, step(index, state)),
            (start, state),
            **loop_options,
        )[1]

    def stack(self, arrays: list[TensorArray]) -> list[Tensor]:
        results = [array.stack() for array in arrays]
        for result in results:
            result.set_shape(tf.TensorShape([self._known_count]).concatenate(result.shape[1:]))
        return results


def _require_function(fn: Any) -> None:
    if not callable(fn):
        raise TypeError(f"fn must be a function, but got {fn!r}.")


def _flatten_result(result: Any, expected: Any, source: str) -> list[Any]:
    try:
        nest.assert_same_structure(expected, result)
    except (TypeError, ValueError) as error:
        raise type(error)(f"fn must return the structure of {source}, the first below. {error}") from None
    return nest.flatten(result)


def _require_same_form(structure: Any, before: list[Any], after: list[Any], source: str) -> None:
    """The loop would refuse these too, but in terms of arguments that the user has not seen."""
    for path, old, new in zip(nest.leaf_paths(structure), before, after):
        if not isinstance(old, Tensor) or not isinstance(new, Tensor):
            continue
        message = f"The state that starts from {source}{path} is {old!r}, but fn returns {new!r} for it. It must keep "
        if new.dtype.base_dtype != old.dtype.base_dtype:
            raise LoopDTypeError(None, new.op, f"{message}its dtype.{new.op._origin()}")
        if encode_shape(old.shape.most_specific_compatible_shape(new.shape)) != encode_shape(old.shape):
            raise ValueError(f"{message}its static shape; if it does, say so with set_shape.{new.op._origin()}")


def _write_all(arrays: list[TensorArray], index: Any, values: list[Any]) -> list[TensorArray]:
    return [array.write(index, value) for array, value in zip(arrays, values)]


@export("map_fn")
def map_fn(
    fn: Callable[[Any], Any],
    elems: Any,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    name: str | None = None,
) -> Any:
    """Returns `fn(row)` for each row of `elems`, stacked. `elems` may be a structure of tensors with equal lengths.

    `dtype` gives the dtypes and structure of `fn`'s result, where they are not those of its argument.
    """
    _require_function(fn)
    with name_scope(name, "map", nest.flatten(elems)):
        rows = _Rows(elems, scalar_error=ValueError)
        source = "dtype"
        if dtype is None:
            source = "elems (or of dtype, if that is given)"
            dtype = nest.pack_sequence_as(elems, [tensor.dtype for tensor in rows.tensors])

        def step(index: Tensor, arrays: list[TensorArray]) -> list[TensorArray]:
            return _write_all(arrays, index, _flatten_result(fn(rows.read(index)), dtype, source))

        arrays = [TensorArray(each, rows.count, infer_shape=infer_shape) for each in nest.flatten(dtype)]
        parallel_iterations = 10 if parallel_iterations is None else parallel_iterations
        arrays = rows.visit(step, arrays, parallel_iterations=parallel_iterations, back_prop=back_prop)
        return nest.pack_sequence_as(dtype, rows.stack(arrays))


@export("scan")
def scan(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    reverse: bool = False,
    name: str | None = None,
) -> Any:
    """Returns every state of `state = fn(state, row)` over the rows of `elems`, stacked in the order of the rows.

    Without an `initializer`, the first row that is visited is the first state.
    """
    _require_function(fn)
    with name_scope(name, "scan", nest.flatten(elems)):
        rows = _Rows(elems, reverse)
        first_index, first = rows.take_first() if initializer is None else (None, initializer)
        source = "elems" if initializer is None else "initializer"
        start = [convert(leaf) for leaf in nest.flatten(first)]

        def step(index: Tensor, carried: tuple[list[Tensor], list[TensorArray]]) -> tuple[Any, Any]:
            state, arrays = carried
            leaves = _flatten_result(fn(nest.pack_sequence_as(first, state), rows.read(index)), first, source)
            state = [convert(leaf, preferred_dtype=old.dtype) for leaf, old in zip(leaves, state)]
            _require_same_form(first, start, state, source)
            return state, _write_all(arrays, index, state)

        arrays = [
            TensorArray(
                leaf.dtype, rows.count, infer_shape=infer_shape, element_shape=leaf.shape if infer_shape else None
            )
            for leaf in start
        ]
        if initializer is None:
            arrays = _write_all(arrays, first_index, start)
        _, arrays = rows.visit(step, (start, arrays), parallel_iterations=parallel_iterations, back_prop=back_prop)
        return nest.pack_sequence_as(first, rows.stack(arrays))


def _fold(fn: Callable[[Any, Any], Any], rows: _Rows, initializer: Any, **loop_options: Any) -> Any:
    _require_function(fn)
    start = rows.take_first()[1] if initializer is None else initializer
    source = "elems" if initializer is None else "initializer"

    def step(index: Tensor, state: Any) -> Any:
        result = fn(state, rows.read(index))
        _require_same_form(state, nest.flatten(state), _flatten_result(result, state, source), source)
        return result

    return rows.visit(step, start, **loop_options)


@export("foldl")
def foldl(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
) -> Any:
    """Returns the last state of `state = fn(state, row)` over the rows of `elems`, from the first to the last.

    Without an `initializer`, the first row is the first state.
    """
    with name_scope(name, "foldl", nest.flatten(elems)):
        return _fold(fn, _Rows(elems), initializer, parallel_iterations=parallel_iterations, back_prop=back_prop)


@export("foldr")
def foldr(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
) -> Any:
    """Returns the last state of `state = fn(state, row)` over the rows of `elems`, from the last to the first.

    Without an `initializer`, the last row is the first state.
    """
    with name_scope(name, "foldr", nest.flatten(elems)):
        rows = _Rows(elems, reverse=True)
        return _fold(fn, rows, initializer, parallel_iterations=parallel_iterations, back_prop=back_prop)
