"""Decorators with which a library warns of functions, arguments and values that it means to drop."""

from __future__ import annotations

import functools
import inspect
import re
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._exports import export, export_value
from graphmill.v1._framework.arguments import pick_alias

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
# Given the arguments of a call by name, says which uses in it are deprecated.
_Finder = Callable[[dict[str, Any]], list[str]]

export_value(pick_alias, "python.util.deprecation.deprecated_argument_lookup")


def _names(name: str) -> tuple[str, ...]:
    return f"contrib.framework.{name}", f"python.util.deprecation.{name}"


def _warning(date: str | None, instructions: str, warn_once: bool, arguments: list[str], find: _Finder) -> Decorator:
    if date is not None and not re.fullmatch(r"20\d\d-[01]\d-[0-3]\d", date):
        raise ValueError(f"The date must be written as YYYY-MM-DD, or be None, but is {date!r}.")
    if not instructions:
        raise ValueError("A deprecation needs instructions that say what to use instead.")
    notice = f"is deprecated, and will be removed {f'after {date}' if date else 'later'}. {instructions}"

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        if not callable(function):
            raise ValueError(f"{function!r} is not a function. Put @property above the deprecation, not below it.")
        signature = inspect.signature(function)
        takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in signature.parameters.values())
        unknown = [name for name in arguments if name not in signature.parameters and not takes_any]
        if unknown:
            raise ValueError(f"{function.__name__} has no arguments named {unknown}.")
        warned: set[str] = set()

        @functools.wraps(function)
        def warn_and_call(*args: Any, **kwargs: Any) -> Any:
            for use in find({**signature.bind(*args, **kwargs).arguments, **kwargs}):
                if not warn_once or use not in warned:
                    warned.add(use)
                    tf.logging.warning("%s%s %s", function.__name__, use, notice)
            return function(*args, **kwargs)

        return warn_and_call

    return decorate


@export(*_names("deprecated"))
def deprecated(date: str | None, instructions: str, warn_once: bool = True) -> Decorator:
    """Returns a decorator that logs a warning when the function is called."""
    return _warning(date, instructions, warn_once, [], lambda _: [""])


@export(*_names("deprecated_args"))
def deprecated_args(
    date: str | None, instructions: str, *deprecated_arg_names_or_tuples: Any, warn_once: bool = True
) -> Decorator:
    """Returns a decorator that warns when one of these arguments is passed. A pair also names a harmless value."""
    if not deprecated_arg_names_or_tuples:
        raise ValueError("deprecated_args needs the name of at least one argument.")
    specs = [(spec,) if isinstance(spec, str) else spec for spec in deprecated_arg_names_or_tuples]

    def find(passed: dict[str, Any]) -> list[str]:
        return [
            f" with {name}"
            for name, *harmless in specs
            if name in passed and not any(_is_same(passed[name], value) for value in harmless)
        ]

    return _warning(date, instructions, warn_once, [spec[0] for spec in specs], find)


@export(*_names("deprecated_arg_values"))
def deprecated_arg_values(
    date: str | None, instructions: str, warn_once: bool = True, **deprecated_kwargs: Any
) -> Decorator:
    """Returns a decorator that warns when one of these arguments is passed with this value."""
    if not deprecated_kwargs:
        raise ValueError("deprecated_arg_values needs at least one argument with its deprecated value.")

    def find(passed: dict[str, Any]) -> list[str]:
        return [
            f" with {name}={value!r}"
            for name, value in deprecated_kwargs.items()
            if name in passed and _is_same(passed[name], value)
        ]

    return _warning(date, instructions, warn_once, [], find)


def _is_same(passed: Any, value: Any) -> bool:
    # An array's == gives no single answer.
    return passed is value or (passed == value) is True
