"""Calling the user's functions with the arguments that they ask for by name."""

from __future__ import annotations

import functools
import inspect
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._loops.hook import SessionRunHook

_MODEL_ARGUMENTS = ("features", "labels", "mode", "params", "config")


def argument_names(function: Callable[..., Any]) -> tuple[str, ...]:
    """Returns the names of a function's parameters, without those that a partial has filled."""
    filled = function.keywords if isinstance(function, functools.partial) else {}
    return tuple(
        name
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD) and name not in filled
    )


def call_with_wanted(function: Callable[..., Any], **offered: Any) -> Any:
    """Calls a function with those of the arguments that it names."""
    wanted = argument_names(function)
    return function(**{name: value for name, value in offered.items() if name in wanted})


def verify_model_fn_args(model_fn: Callable[..., Any], params: Any) -> None:
    """Raises ValueError unless an Estimator can call the function with `params`."""
    names = argument_names(model_fn)
    if "features" not in names or not set(names) <= set(_MODEL_ARGUMENTS):
        raise ValueError(
            f"model_fn must take `features`, and may take labels, mode, params and config, under just those names. "
            f"It takes {list(names)}."
        )
    if params is not None and "params" not in names:
        raise ValueError(f"The Estimator has params, but its model_fn takes only {list(names)}. Add `params`.")


class _IteratorHook(SessionRunHook):
    def __init__(self, iterator: Any) -> None:
        self._initializer = iterator.initializer

    def after_create_session(self, session: Any, coord: Any) -> None:
        session.run(self._initializer)


def features_labels_and_hooks(result: Any) -> tuple[Any, Any, list[SessionRunHook]]:
    """Returns what an input function's result holds, and the hook that starts it if it is a dataset."""
    hooks: list[SessionRunHook] = []
    if isinstance(result, tf.data.Dataset):
        iterator = tf.data.make_initializable_iterator(result)
        hooks.append(_IteratorHook(iterator))
        result = iterator.get_next()
    if not isinstance(result, (list, tuple)):
        return result, None, hooks
    if len(result) != 2:
        raise ValueError(f"input_fn must give features or (features, labels), but gives {len(result)} things.")
    return result[0], result[1], hooks
