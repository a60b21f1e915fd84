"""tensordot and einsum, which rearrange their operands into matrix products."""

from __future__ import annotations

import functools
import numbers
import operator
import re
from collections.abc import Sequence
from typing import Any, NamedTuple, Union

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import constant_value, convert_to_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._ops.math.products import matmul
from graphmill.v1._ops.math.reductions import reduce_prod, reduce_sum

# A letter of an equation, or for an axis under "..." its distance from the end of those.
_Label = Union[str, int]

_TERM = r"[a-zA-Z]*(?:\.\.\.)?[a-zA-Z]*"
_EQUATION = rf"({_TERM}(?:,{_TERM})*)(?:->({_TERM}))?"


class _Labelled(NamedTuple):
    tensor: Tensor
    labels: list[_Label]

    def extents(self, labels: Sequence[_Label]) -> list[Any]:
        """Returns a number for each extent that is known, and a tensor for each other."""
        static = self.tensor.shape.as_list()
        axes = map(self.labels.index, labels)
        return [tf.shape(self.tensor)[axis] if static[axis] is None else static[axis] for axis in axes]

    def arranged(self, labels: Sequence[_Label]) -> Tensor:
        order = [self.labels.index(label) for label in labels]
        return self.tensor if order == sorted(order) else apply_tensor_op("Transpose", self.tensor, order)

    def as_matrices(self, batch: list[_Label], rows: list[_Label], columns: list[_Label]) -> tuple[Tensor, bool]:
        """Returns a batch of matrices, and whether they are transposed, which saves a copy."""
        is_transposed = self.labels == batch + columns + rows and self.labels != batch + rows + columns
        first, second = (columns, rows) if is_transposed else (rows, columns)
        tensor = self.arranged(batch + first + second)
        if len(first) != 1 or len(second) != 1:
            sizes = [functools.reduce(operator.mul, self.extents(group) or [1]) for group in (first, second)]
            tensor = _reshape(tensor, self.extents(batch) + sizes)
        return tensor, is_transposed


def _reshape(x: Tensor, extents: Any) -> Tensor:
    return apply_tensor_op("Reshape", x, convert_to_tensor(extents, dtypes.int32, name="shape"))


def _check_summed_extents(a: _Labelled, b: _Labelled, summed: list[_Label]) -> None:
    for label in summed:
        axes = a.labels.index(label), b.labels.index(label)
        extents = a.tensor.shape.as_list()[axes[0]], b.tensor.shape.as_list()[axes[1]]
        if None not in extents and extents[0] != extents[1]:
            raise ValueError(
                f"Axes that are summed together must match, but have {extents[0]} and {extents[1]} elements."
            )


def _contract(a: _Labelled, b: _Labelled, summed: list[_Label]) -> _Labelled:
    """Multiplies two operands and sums over some of the labels that they share; the other shared ones broadcast."""
    _check_summed_extents(a, b, summed)
    batch = [label for label in a.labels if label in b.labels and label not in summed]
    rows = [label for label in a.labels if label not in b.labels]
    columns = [label for label in b.labels if label not in a.labels]
    left, transpose_a = a.as_matrices(batch, rows, summed)
    right, transpose_b = b.as_matrices(batch, summed, columns)
    # With nothing to sum, a column and a row broadcast to their outer product.
    product = matmul(left, right, transpose_a, transpose_b) if summed else tf.multiply(left, right)
    if len(rows) != 1 or len(columns) != 1:
        batch_extents = _Labelled(product, batch).extents(batch)
        product = _reshape(product, batch_extents + a.extents(rows) + b.extents(columns))
    return _Labelled(product, batch + rows + columns)


def _axes_to_contract(axes: Any) -> tuple[Any, Any]:
    if isinstance(axes, numbers.Integral):
        count = int(axes)
        if count < 0:
            raise ValueError(f"The number of axes to contract must not be negative, but is {count}.")
        return list(range(-count, 0)), list(range(count))
    if isinstance(axes, Tensor):
        known = constant_value(axes)
        return (axes[0], axes[1]) if known is None else _axes_to_contract(known.tolist())
    if len(axes) != 2:
        raise ValueError(f"axes must be a number or a pair, but is {axes!r}.")
    a_axes, b_axes = ([each] if isinstance(each, numbers.Integral) else list(each) for each in axes)
    if len(a_axes) != len(b_axes):
        raise ValueError(f"a and b must have equally many axes to contract, but have {a_axes} and {b_axes}.")
    return a_axes, b_axes


def _label_by_position(x: Tensor, axes: list[int], prefix: str) -> _Labelled:
    rank = len(x.shape)
    if not all(-rank <= axis < rank for axis in axes) or len({axis % rank for axis in axes}) != len(axes):
        raise ValueError(f"{prefix} has {rank} dimensions, so {axes} are not distinct axes of it.")
    labels: list[_Label] = [f"{prefix}{axis}" for axis in range(rank)]
    for position, axis in enumerate(axes):
        labels[axis] = position
    return _Labelled(x, labels)


def _flatten_around(x: Tensor, axes: Any) -> tuple[Tensor, Tensor]:
    """Returns x as a matrix with `axes` as its columns, and the extents of its other axes, without needing its rank."""
    rank, shape = tf.rank(x), tf.shape(x)
    axes = tf.reshape(convert_to_tensor(axes, dtypes.int32), [-1])
    axes = tf.where(axes < 0, axes + rank, axes)
    every_axis = tf.range(rank)
    others = tf.boolean_mask(every_axis, tf.reduce_all(tf.not_equal(every_axis[:, None], axes), 1))
    other_extents = tf.gather(shape, others)
    moved = tf.transpose(x, tf.concat([others, axes], 0))
    return _reshape(moved, [reduce_prod(other_extents), reduce_prod(tf.gather(shape, axes))]), other_extents


@export("tensordot", "linalg.tensordot")
def tensordot(a: TensorLike, b: TensorLike, axes: Any, name: str | None = None) -> Tensor:
    """Sums products over a's last `axes` axes and b's first, or over the axes in the pair (a_axes, b_axes)."""
    with name_scope(name, "Tensordot", [a, b, axes]) as scope:
        a, b = convert_to_tensor(a, name="a"), convert_to_tensor(b, name="b")
        a_axes, b_axes = _axes_to_contract(axes)
        if None in (a.shape.ndims, b.shape.ndims) or isinstance(a_axes, Tensor):
            (left, rows), (right, columns) = _flatten_around(a, a_axes), _flatten_around(b, b_axes)
            product = matmul(left, right, transpose_b=True)
            return apply_tensor_op("Reshape", product, tf.concat([rows, columns], 0), name=scope)
        operands = _label_by_position(a, a_axes, "a"), _label_by_position(b, b_axes, "b")
        return apply_tensor_op("Identity", _contract(*operands, list(range(len(a_axes)))).tensor, name=scope)


def _labels(term: str, unnamed_count: int) -> list[_Label]:
    before, ellipsis, after = term.partition("...")
    return [*before, *(range(unnamed_count, 0, -1) if ellipsis else ()), *after]


def _label_by_term(term: str, x: Tensor) -> _Labelled:
    rank = x.shape.ndims
    if rank is None:
        raise ValueError(f"einsum needs the rank of '{x.name}'; declare it with set_shape.")
    labels = _labels(term, rank - len(term.replace("...", "")))
    if len(labels) != rank:
        raise ValueError(f"The einsum term '{term}' does not fit '{x.name}', which has shape {x.shape}.")
    return _Labelled(x, labels)


def _parse(equation: str, inputs: list[Tensor]) -> tuple[list[_Labelled], list[_Label]]:
    match = re.fullmatch(_EQUATION, equation.replace(" ", ""))
    if not match:
        raise ValueError(f"'{equation}' is not an einsum equation, such as 'ij,jk->ik'.")
    terms = match[1].split(",")
    if len(terms) != len(inputs):
        raise ValueError(f"'{equation}' has {len(terms)} operands, but {len(inputs)} were given.")
    operands = [_label_by_term(term, x) for term, x in zip(terms, inputs)]
    used = [label for operand in operands for label in operand.labels]
    single = sorted(label for label in used if isinstance(label, str) and used.count(label) == 1)
    unnamed_count = max((label for label in used if isinstance(label, int)), default=0)
    result = _labels("..." + "".join(single) if match[2] is None else match[2], unnamed_count)
    if len(set(result)) != len(result) or not set(result) <= set(used):
        raise ValueError(f"Each letter in the result of '{equation}' must appear there once, and also in an operand.")
    return operands, result


def _simplify(operand: _Labelled, needed: set[_Label]) -> _Labelled:
    """Takes the diagonal for each repeated label, and sums over the labels that nothing else needs."""
    tensor, labels = operand
    for label in dict.fromkeys(labels):
        while labels.count(label) > 1:
            pair = [axis for axis, each in enumerate(labels) if each == label][:2]
            others = [axis for axis in range(len(labels)) if axis not in pair]
            tensor = apply_tensor_op("MatrixDiagPart", tf.transpose(tensor, others + pair))
            labels = [*(labels[axis] for axis in others), label]
    unneeded = [axis for axis, label in enumerate(labels) if label not in needed]
    tensor = reduce_sum(tensor, unneeded) if unneeded else tensor
    return _Labelled(tensor, [label for label in labels if label in needed])


@export("einsum", "linalg.einsum")
def einsum(equation: str, *inputs: TensorLike, name: str | None = None) -> Tensor:
    """Sums products as an equation such as "bij,jk->bik" says. Operands are contracted from left to right."""
    with name_scope(name, "einsum", [equation, *inputs]):
        operands, result = _parse(equation, [convert_to_tensor(x) for x in inputs])

        def needed_from(position: int) -> set[_Label]:
            return set(result).union(*(operand.labels for operand in operands[position:]))

        total = _simplify(operands[0], needed_from(1))
        for position in range(1, len(operands)):
            needed = needed_from(position + 1)
            operand = _simplify(operands[position], needed.union(total.labels))
            total = _contract(total, operand, [label for label in total.labels if label not in needed])
        return total.arranged(result)
