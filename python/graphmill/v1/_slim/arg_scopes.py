"""`arg_scope`: default keyword arguments for chosen functions, within a `with` block."""

from __future__ import annotations

import contextlib
import functools
import inspect
from collections.abc import Iterator
from typing import Any, Callable, TypeVar, cast

from graphmill.v1._exports import export
from graphmill.v1._slim.names import framework_export

_Function = TypeVar("_Function", bound=Callable[..., Any])
Defaults = dict[str, dict[str, Any]]

_open_scopes: list[Defaults] = [{}]


@export("contrib.slim.arg_scope_func_key", "contrib.framework.python.ops.arg_scope_func_key")
def arg_scope_func_key(op: Any) -> str:
    """Returns the key under which a scope holds this function's defaults."""
    return str(getattr(op, "_key_op", op))


@framework_export()
def current_arg_scope() -> Defaults:
    """Returns the defaults that are in force."""
    return _open_scopes[-1]


@framework_export()
def has_arg_scope(func: Any) -> bool:
    """Tells whether `add_arg_scope` has prepared the function."""
    return hasattr(func, "_key_op")


@framework_export()
def add_arg_scope(func: _Function) -> _Function:
    """Decorates a function so that `arg_scope` can give it defaults."""
    key = arg_scope_func_key(func)

    @functools.wraps(func)
    def with_defaults(*args: Any, **kwargs: Any) -> Any:
        return func(*args, **{**current_arg_scope().get(key, {}), **kwargs})

    vars(with_defaults)["_key_op"] = key
    return cast("_Function", with_defaults)


def _require_prepared(func: Any) -> None:
    if not has_arg_scope(func):
        raise ValueError(f"{getattr(func, '__name__', func)} is not decorated with @add_arg_scope.")


@framework_export()
def arg_scoped_arguments(func: Any) -> tuple[str, ...]:
    """Returns the names of the function's arguments that have defaults."""
    _require_prepared(func)
    parameters = inspect.signature(func).parameters.values()
    return tuple(parameter.name for parameter in parameters if parameter.default is not parameter.empty)


@framework_export()
@contextlib.contextmanager
def arg_scope(list_ops_or_scope: Any, **kwargs: Any) -> Iterator[Defaults]:
    """Gives a list of functions these defaults, on top of those of the scopes around.

    What the block yields can be passed in place of the list, to enter exactly that scope again.
    """
    if isinstance(list_ops_or_scope, dict):
        if kwargs:
            raise ValueError(f"A scope that is entered again takes no more arguments, but got {sorted(kwargs)}.")
        defaults = dict(list_ops_or_scope)
    elif isinstance(list_ops_or_scope, (list, tuple)):
        defaults = dict(current_arg_scope())
        for function in list_ops_or_scope:
            _require_prepared(function)
            key = arg_scope_func_key(function)
            defaults[key] = {**defaults.get(key, {}), **kwargs}
    else:
        raise TypeError(f"arg_scope takes a list of functions or an earlier scope, not {list_ops_or_scope!r}.")
    _open_scopes.append(defaults)
    try:
        yield defaults
    finally:
        _open_scopes.pop()
