"""Operators that are made of other operators."""

from __future__ import annotations

import abc
import math
from collections.abc import Sequence
from typing import Any, ClassVar

from graphmill import v1 as tf
from graphmill.v1._framework.extents import extent_of
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._linalg.operator import LinearOperator, adjoint_if
from graphmill.v1._linalg.sized_operator import Hint, SizedOperator, batch_of, implied, sizes_of


def _checked(operators: Sequence[LinearOperator]) -> list[LinearOperator]:
    parts = list(operators)
    if not parts:
        raise ValueError("operators must hold at least one LinearOperator.")
    if len({part.dtype for part in parts}) > 1:
        raise TypeError(f"The operators must have one dtype, but have {[part.dtype.name for part in parts]}.")
    return parts


class _Derived(SizedOperator):
    """An operator that has whichever of the `inherited` hints all its parts have."""

    def _derive(self, parts: list[LinearOperator], inherited: str, hints: Sequence[Hint], name: str) -> None:
        names = ("is_non_singular", "is_self_adjoint", "is_positive_definite", "is_square")
        non_singular, self_adjoint, positive_definite, square = (
            implied(hint, each, (inherited in ("all", each)) and all(getattr(part, each) for part in parts))
            for each, hint in zip(names, hints)
        )
        parents = [parent for part in parts for parent in part.graph_parents]
        super().__init__(parts[0].dtype, parents, non_singular, self_adjoint, positive_definite, square, name)


class LinearOperatorAdjoint(_Derived):
    """The conjugate transpose of an operator."""

    def __init__(
        self,
        operator: LinearOperator,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str | None = None,
    ) -> None:
        self.operator = operator
        rows, columns = sizes_of(operator)
        self._set_shape(columns, rows, batch_of(operator))
        hints = is_non_singular, is_self_adjoint, is_positive_definite, is_square
        self._derive([operator], "all", hints, name or f"{operator.name}_adjoint")

    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Any:
        return self.operator.matmul(x, not adjoint, adjoint_arg)

    def _solve(self, rhs: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Any:
        return self.operator.solve(rhs, not adjoint, adjoint_arg)

    def _determinant(self) -> Any:
        return tf.conj(self.operator.determinant())

    def _log_abs_determinant(self) -> Any:
        return self.operator.log_abs_determinant()


class LinearOperatorInversion(_Derived):
    """The inverse of an operator."""

    def __init__(
        self,
        operator: LinearOperator,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str | None = None,
    ) -> None:
        if operator.is_square is False or operator.is_non_singular is False:
            raise ValueError(f"{operator.name} has no inverse, since it is singular or not square.")
        self.operator = operator
        self._set_shape(*sizes_of(operator), batch_of(operator))
        hints = is_non_singular, is_self_adjoint, is_positive_definite, is_square
        self._derive([operator], "all", hints, name or f"{operator.name}_inv")

    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Any:
        return self.operator.solve(x, adjoint, adjoint_arg)

    def _solve(self, rhs: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Any:
        return self.operator.matmul(rhs, adjoint, adjoint_arg)

    def _determinant(self) -> Any:
        return tf.reciprocal(self.operator.determinant())

    def _log_abs_determinant(self) -> Any:
        return -self.operator.log_abs_determinant()

    def _inverse(self) -> Any:
        return self.operator


class _Combination(_Derived):
    """Several operators, which a subclass combines. If they are all square, their own solves and determinants serve."""

    _JOINER: ClassVar[str]
    _INHERITED: ClassVar[str] = "all"

    def __init__(
        self,
        operators: Sequence[LinearOperator],
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str | None = None,
    ) -> None:
        self.operators = _checked(operators)
        rows, columns = zip(*map(sizes_of, self.operators))
        self._set_shape(*self._combine_sizes(rows, columns), *map(batch_of, self.operators))
        self._has_square_parts = all(part.is_square for part in self.operators)
        hints = is_non_singular, is_self_adjoint, is_positive_definite, is_square
        name = name or self._JOINER.join(part.name for part in self.operators)
        self._derive(self.operators, self._INHERITED, hints, name)

    @abc.abstractmethod
    def _combine_sizes(self, rows: Sequence[Any], columns: Sequence[Any]) -> tuple[Any, Any]: ...

    @abc.abstractmethod
    def _apply(self, x: Tensor, adjoint: bool, solves: bool) -> Any: ...

    def _repeats(self, part: LinearOperator) -> Any:
        """Returns how often a part's determinant is a factor of the whole one."""
        return tf.ones([], self.dtype)

    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Any:
        return self._apply(adjoint_if(adjoint_arg, x), adjoint, solves=False)

    def _solve(self, rhs: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Any:
        if not self._has_square_parts:
            return super()._solve(rhs, adjoint, adjoint_arg)
        return self._apply(adjoint_if(adjoint_arg, rhs), adjoint, solves=True)

    def _determinant(self) -> Any:
        if not self._has_square_parts:
            return super()._determinant()
        return math.prod(part.determinant() ** self._repeats(part) for part in self.operators)

    def _log_abs_determinant(self) -> Any:
        if not self._has_square_parts:
            return super()._log_abs_determinant()
        return sum(part.log_abs_determinant() * self._repeats(part) for part in self.operators)


def _act(part: LinearOperator, x: Tensor, adjoint: bool, solves: bool) -> Any:
    return part.solve(x, adjoint) if solves else part.matmul(x, adjoint)


class LinearOperatorComposition(_Combination):
    """The product of operators, the last of which acts first."""

    _JOINER = "_o_"
    _INHERITED = "is_non_singular"

    def _combine_sizes(self, rows: Sequence[Any], columns: Sequence[Any]) -> tuple[Any, Any]:
        for left, right in zip(self.operators, self.operators[1:]):
            if not left.domain_dimension.is_compatible_with(right.range_dimension):
                raise ValueError(f"Operators of the shapes {left.shape} and {right.shape} cannot be multiplied.")
        return rows[0], columns[-1]

    def _apply(self, x: Tensor, adjoint: bool, solves: bool) -> Any:
        for part in self.operators[:: -1 if adjoint == solves else 1]:
            x = _act(part, x, adjoint, solves)
        return x


class LinearOperatorBlockDiag(_Combination):
    """Square operators along the diagonal, and zeros elsewhere."""

    _JOINER = "_ds_"

    def _combine_sizes(self, rows: Sequence[Any], columns: Sequence[Any]) -> tuple[Any, Any]:
        if not all(part.is_square for part in self.operators):
            raise ValueError("Each block must be known to be square, by its shape or by is_square=True.")
        return sum(rows), sum(rows)

    def _apply(self, x: Tensor, adjoint: bool, solves: bool) -> Any:
        pieces = tf.split(x + self._batch_zeros(2), [sizes_of(part)[0] for part in self.operators], -2)
        return tf.concat([_act(part, piece, adjoint, solves) for part, piece in zip(self.operators, pieces)], -2)


class LinearOperatorKronecker(_Combination):
    """The Kronecker product of operators."""

    _JOINER = "_x_"

    def _combine_sizes(self, rows: Sequence[Any], columns: Sequence[Any]) -> tuple[Any, Any]:
        return math.prod(rows), math.prod(columns)

    def _repeats(self, part: LinearOperator) -> Any:
        return tf.cast(self._sizes[0] // sizes_of(part)[0], self.dtype)

    def _apply(self, x: Tensor, adjoint: bool, solves: bool) -> Any:
        # A row's index has one digit for each part. Each in turn acts on the leading digit, which then goes last.
        x = x + self._batch_zeros(2)
        batch, width = tf.shape(x)[:-2], extent_of(x, -1)
        for part in self.operators:
            digits = tf.reshape(x, tf.concat([batch, [sizes_of(part)[not adjoint], -1]], 0))
            x = tf.matrix_transpose(_act(part, digits, adjoint, solves))
        return tf.matrix_transpose(tf.reshape(x, tf.concat([batch, [width, self._sizes[adjoint]]], 0)))
