"""Conventions that many of TensorFlow's signatures share."""

from __future__ import annotations

import functools
from typing import Any, Callable, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])


def pick_alias(new_name: str, new_value: Any, old_name: str, old_value: Any) -> Any:
    """Returns whichever of an argument and its older spelling was given."""
    if old_value is None:
        return new_value
    if new_value is not None:
        raise ValueError(f"'{old_name}' is the old name of '{new_name}'. Pass only one of them.")
    return old_value


def as_list(value: Any) -> list[Any]:
    """Returns the items of a list or tuple, or else a list of the one value."""
    return list(value) if isinstance(value, (list, tuple)) else [value]


def old_signature(parameters: str) -> Callable[[_Function], _Function]:
    """Lets a function take the calls of TensorFlow 0.x whose keywords do not fit its present signature.

    `parameters` has the old ones in their order, separated by spaces, with `old=new` for those that were renamed.
    """
    renamed = {entry.partition("=")[0]: entry.rpartition("=")[2] for entry in parameters.split()}
    old_names = list(renamed)

    def decorate(function: _Function) -> _Function:
        names = function.__code__.co_varnames[: function.__code__.co_argcount]

        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            if kwargs.keys() <= set(names[len(args) :]) or not kwargs.keys() <= set(old_names[len(args) :]):
                return function(*args, **kwargs)
            given = {**dict(zip(old_names, args)), **kwargs}
            return function(**{renamed[name]: value for name, value in given.items()})

        return cast(_Function, call)

    return decorate
