"""Assertions about ranks and shapes. What is known when the graph is built is settled then, with a ValueError."""

from __future__ import annotations

import numbers
import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.conversion import constant_value, convert_to_tensor
from graphmill.v1._framework.grouping import Assert, group, no_op
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.scopes import control_dependencies, name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._ops.debugging.comparisons import Data


def _prefix(message: str | None) -> str:
    return f"{message}: " if message else ""


def _rank_tensor(rank: TensorLike) -> Tensor:
    tensor = convert_to_tensor(rank, name="rank")
    if tensor.dtype.base_dtype != dtypes.int32:
        raise TypeError(f"A rank must be int32, but '{tensor.name}' is {tensor.dtype.name}.")
    if tensor.shape.ndims not in (None, 0):
        raise ValueError(f"A rank must be a scalar, but '{tensor.name}' has shape {tensor.shape}.")
    return tensor if tensor.shape.ndims == 0 else tf.ensure_shape(tensor, [])


_RANK_TESTS: dict[str, tuple[Callable[[Any, Any], Any], str]] = {
    "rank": (operator.eq, "equal"),
    "rank in": (operator.eq, "equal"),
    "rank at least": (operator.ge, "greater_equal"),
}


def _check_rank(
    x: TensorLike, rule: str, ranks: Sequence[TensorLike], data: Data, summarize: int | None, message: str | None
) -> Operation:
    tensor = convert_to_tensor(x, name="x")
    allowed = [_rank_tensor(rank) for rank in ranks]
    known = [constant_value(rank) for rank in allowed]
    test_now, test_in_run = _RANK_TESTS[rule]
    demand = f"Tensor {tensor.name} must have {rule}"
    if tensor.shape.ndims is not None and all(rank is not None for rank in known):
        if any(test_now(tensor.shape.ndims, rank) for rank in known):
            return no_op("static_checks_determined_all_ok")
        listing = ", ".join(map(str, known))
        raise ValueError(f"{_prefix(message)}{demand} {listing}, but its shape is {tensor.shape}.")
    holds = tf.reduce_any(getattr(tf, test_in_run)(tf.rank(tensor), allowed))
    shown = [message or "", demand, *allowed, "Its shape is", tf.shape(tensor)] if data is None else data
    return Assert(holds, shown, summarize)


@export("assert_rank", "debugging.assert_rank")
def assert_rank(
    x: TensorLike,
    rank: TensorLike,
    data: Data = None,
    summarize: int | None = None,
    message: str | None = None,
    name: str | None = None,
) -> Operation:
    """Asserts that x has `rank` axes."""
    with name_scope(name, "assert_rank", [x, rank, *(data or [])]):
        return _check_rank(x, "rank", [rank], data, summarize, message)


@export("assert_rank_at_least", "debugging.assert_rank_at_least")
def assert_rank_at_least(
    x: TensorLike,
    rank: TensorLike,
    data: Data = None,
    summarize: int | None = None,
    message: str | None = None,
    name: str | None = None,
) -> Operation:
    """Asserts that x has `rank` axes or more."""
    with name_scope(name, "assert_rank_at_least", [x, rank, *(data or [])]):
        return _check_rank(x, "rank at least", [rank], data, summarize, message)


@export("assert_rank_in", "debugging.assert_rank_in")
def assert_rank_in(
    x: TensorLike,
    ranks: Iterable[TensorLike],
    data: Data = None,
    summarize: int | None = None,
    message: str | None = None,
    name: str | None = None,
) -> Operation:
    """Asserts that the number of x's axes is one of `ranks`."""
    ranks = list(ranks)
    with name_scope(name, "assert_rank_in", [x, *ranks, *(data or [])]):
        return _check_rank(x, "rank in", ranks, data, summarize, message)


@export("assert_scalar", "debugging.assert_scalar")
def assert_scalar(tensor: TensorLike, name: str | None = None, message: str | None = None) -> Tensor:
    """Returns the tensor, or raises ValueError unless its static shape is that of a scalar."""
    with name_scope(name, "assert_scalar", [tensor]) as scope:
        value = convert_to_tensor(tensor, name=scope)
        if value.shape.ndims != 0:
            raise ValueError(f"{_prefix(message)}'{value.name}' must be a scalar, but its shape is {value.shape}.")
        return value


class _Sizes:
    """The size that each symbol of tf.debugging.assert_shapes stands for: a number if it is known, else a tensor."""

    def __init__(self, data: Data, summarize: int | None, message: str | None) -> None:
        self._data, self._summarize, self._message = data, summarize, message
        self._first_uses: dict[Any, tuple[Any, str]] = {}
        self.checks: list[Operation] = []

    def match(self, tensor: Tensor, pattern: Any) -> None:
        symbols = list(pattern)
        is_open = bool(symbols) and _is_rest(symbols[0])
        symbols = symbols[1:] if is_open else symbols or [1]
        if any(map(_is_rest, symbols)):
            raise ValueError(f"... or '*' may only come first in a shape, but the one for {tensor.name} is {pattern}.")
        # A scalar counts as a vector of one element.
        ranks = [0, 1] if len(symbols) == 1 else [len(symbols)]
        rule = "rank at least" if is_open else "rank in"
        rank_check = _check_rank(tensor, rule, ranks, self._data, self._summarize, self._message)
        self.checks.append(rank_check)
        with control_dependencies([rank_check]):
            extents = tf.concat([[1], tf.shape(tensor)], 0)
        static = [None] * len(symbols) if tensor.shape.ndims is None else [1, *tensor.shape.as_list()]
        for axis, symbol in enumerate(symbols, -len(symbols)):
            if symbol is not None and symbol != ".":
                self._bind(symbol, extents[axis] if static[axis] is None else static[axis], tensor, axis)

    def _bind(self, symbol: Any, size: Any, tensor: Tensor, axis: int) -> None:
        place = f"axis {axis} of {tensor.name}"
        if isinstance(symbol, (numbers.Integral, Tensor)) or (isinstance(symbol, str) and symbol.isdecimal()):
            wanted, source = symbol if isinstance(symbol, Tensor) else int(symbol), "as given"
        elif symbol in self._first_uses:
            wanted, source = self._first_uses[symbol]
        else:
            self._first_uses[symbol] = (size, f"since {symbol} is also {place}")
            return
        if isinstance(size, Tensor) or isinstance(wanted, Tensor):
            shown = [self._message or "", f"The size of {place} must be", wanted, f"{source}, but is", size]
            self.checks.append(Assert(tf.equal(size, wanted), self._data or shown, self._summarize))
        elif size != wanted:
            raise ValueError(f"{_prefix(self._message)}The size of {place} must be {wanted}, {source}, but is {size}.")


def _is_rest(symbol: Any) -> bool:
    return symbol is Ellipsis or (isinstance(symbol, str) and symbol == "*")


@export("debugging.assert_shapes")
def assert_shapes(
    shapes: Mapping[Any, Any] | Iterable[tuple[Any, Any]],
    data: Data = None,
    summarize: int | None = None,
    message: str | None = None,
    name: str | None = None,
) -> Operation:
    """Asserts that tensors fit patterns, as in `[(x, ("N", 3)), (y, (..., "N"))]` or a dict of the same.

    A symbol is the same size wherever it appears, None or "." is any size, and a leading ... or "*" is any axes.
    """
    pairs = list(shapes.items() if isinstance(shapes, Mapping) else shapes)
    with name_scope(name, "assert_shapes", [tensor for tensor, _ in pairs]):
        sizes = _Sizes(data, summarize, message)
        for tensor, pattern in pairs:
            if pattern is None:
                continue
            if not isinstance(pattern, Iterable):
                raise ValueError(f"A shape must be a sequence of sizes and symbols, but got {pattern!r}.")
            sizes.match(convert_to_tensor(tensor), pattern)
        return group(*sizes.checks)
