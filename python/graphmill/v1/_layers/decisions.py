"""Choosing a branch while the graph is built when the condition is already known, as `training` often is."""

from __future__ import annotations

from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.conversion import constant_value
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._variables.variable import Variable


@export("python.layers.utils.constant_value")
def known_truth(pred: Any) -> bool | None:
    """Returns the value of a condition, or None if only a run can tell."""
    if isinstance(pred, Variable):
        return None
    if isinstance(pred, Tensor):
        value = constant_value(pred)
        return None if value is None else bool(value)
    if pred not in (True, False):
        raise TypeError(f"The condition must be True, False, 1, 0 or a tensor, not {pred!r}.")
    return bool(pred)


@export("python.layers.utils.smart_cond")
def smart_cond(
    pred: Any,
    true_fn: Callable[[], Any] | None = None,
    false_fn: Callable[[], Any] | None = None,
    name: str | None = None,
) -> Any:
    """Like `tf.cond`, but builds only one branch if the condition is known."""
    if not callable(true_fn) or not callable(false_fn):
        raise TypeError(f"true_fn and false_fn must be functions, but got {true_fn!r} and {false_fn!r}.")
    truth = known_truth(pred)
    if truth is None:
        return tf.cond(pred, true_fn, false_fn, name=name)
    return true_fn() if truth else false_fn()
