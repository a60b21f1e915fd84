"""Assertions about the elements of tensors.

Each returns an operation that raises InvalidArgumentError when it runs and an element breaks the rule. The error shows
`summarize` elements of each of `data`, which by default is `message`, the rule and the operands.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Callable, Optional

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._exports import export, export_value
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import constant_value, convert_to_tensor
from graphmill.v1._framework.grouping import Assert
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike

Data = Optional[Sequence[TensorLike]]

_COMPARISON_OPS = {
    "==": "Equal",
    "!=": "NotEqual",
    "<": "Less",
    "<=": "LessEqual",
    ">": "Greater",
    ">=": "GreaterEqual",
}
_NEAR_IN_EPSILONS = 10


def _description(message: str | None, rule: str, **operands: Tensor) -> list[Any]:
    pieces: list[Any] = [message or "", f"Condition {rule} did not hold element-wise:"]
    for role, operand in operands.items():
        pieces += [f"{role} ({operand.name}) = ", operand]
    return pieces


def _publish(function: Callable[..., Operation], name: str, rule: str) -> None:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"Returns an operation that raises InvalidArgumentError unless {rule} for every element."
    export_value(function, name, f"debugging.{name}")


def _refuse_unequal_constants(x: Tensor, y: Tensor, shown: Sequence[Any]) -> None:
    first, second = constant_value(x), constant_value(y)
    if first is not None and second is not None and not np.all(np.equal(first, second)):
        known = ((piece, constant_value(piece)) for piece in shown)
        lines = [str(piece if value is None else value) for piece, value in known]
        raise tf.errors.InvalidArgumentError(None, None, "\n".join(filter(None, lines)))


def _add_comparison(default_name: str, sign: str) -> None:
    def compare(
        x: TensorLike,
        y: TensorLike,
        data: Data = None,
        summarize: int | None = None,
        message: str | None = None,
        name: str | None = None,
    ) -> Operation:
        with name_scope(name, default_name, [x, y, *(data or [])]):
            left, right = convert_to_tensor(x, name="x"), convert_to_tensor(y, name="y")
            holds = tf.reduce_all(apply_tensor_op(_COMPARISON_OPS[sign], left, right))
            shown = _description(message, f"x {sign} y", x=left, y=right) if data is None else data
            if sign == "==":  # The only one that TensorFlow 1.14 settles while the graph is built.
                _refuse_unequal_constants(left, right, shown)
            return Assert(holds, shown, summarize)

    _publish(compare, default_name, f"x {sign} y")


def _add_sign_check(default_name: str, sign: str) -> None:
    def check_sign(
        x: TensorLike,
        data: Data = None,
        summarize: int | None = None,
        message: str | None = None,
        name: str | None = None,
    ) -> Operation:
        with name_scope(name, default_name, [x, *(data or [])]):
            value = convert_to_tensor(x, name="x")
            holds = tf.reduce_all(apply_tensor_op(_COMPARISON_OPS[sign], value, 0))
            return Assert(holds, _description(message, f"x {sign} 0", x=value) if data is None else data, summarize)

    _publish(check_sign, default_name, f"x {sign} 0")


_add_comparison("assert_equal", "==")
_add_comparison("assert_none_equal", "!=")
_add_comparison("assert_less", "<")
_add_comparison("assert_less_equal", "<=")
_add_comparison("assert_greater", ">")
_add_comparison("assert_greater_equal", ">=")
_add_sign_check("assert_negative", "<")
_add_sign_check("assert_non_positive", "<=")
_add_sign_check("assert_positive", ">")
_add_sign_check("assert_non_negative", ">=")


@export("assert_near", "debugging.assert_near")
def assert_near(
    x: TensorLike,
    y: TensorLike,
    rtol: TensorLike | None = None,
    atol: TensorLike | None = None,
    data: Data = None,
    summarize: int | None = None,
    message: str | None = None,
    name: str | None = None,
) -> Operation:
    """Asserts that |x - y| < atol + rtol * |y|. Both tolerances default to 10 epsilons of the dtype."""
    with name_scope(name, "assert_near", [x, y, rtol, atol, *(data or [])]):
        left = convert_to_tensor(x, name="x")
        dtype = left.dtype.base_dtype
        if not (dtype.is_floating or dtype.is_complex):
            raise ValueError(f"assert_near takes floats or complex numbers, but x is {dtype.name}. Use assert_equal.")
        right = convert_to_tensor(y, dtype, name="y")
        default = _NEAR_IN_EPSILONS * np.finfo(dtype.as_numpy_dtype).eps
        relative = convert_to_tensor(default if rtol is None else rtol, dtype.real_dtype, name="rtol")
        absolute = convert_to_tensor(default if atol is None else atol, dtype.real_dtype, name="atol")
        holds = tf.reduce_all(tf.abs(left - right) < absolute + relative * tf.abs(right))
        if data is None:
            data = _description(message, "|x - y| < atol + rtol * |y|", x=left, y=right, rtol=relative, atol=absolute)
        return Assert(holds, data, summarize)
