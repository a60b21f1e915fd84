"""Looks into Python functions and modules, through their decorators."""

from __future__ import annotations

import functools
import inspect
import re
import sys
from collections.abc import Iterable
from types import ModuleType
from typing import Any, Callable, NamedTuple

_Function = Callable[..., Any]


class ArgSpec(NamedTuple):
    """A function's parameters, as Python 2 listed them."""

    args: list[str]
    varargs: str | None
    keywords: str | None
    defaults: tuple[Any, ...] | None


def getfullargspec(obj: _Function) -> inspect.FullArgSpec:
    """Like `inspect.getfullargspec`, for the function inside any decorators."""
    return inspect.getfullargspec(inspect.unwrap(obj))


def getargspec(obj: _Function) -> ArgSpec:
    """Returns the parameters of the function inside any decorators. Those that a partial names count as defaults."""
    spec = getfullargspec(obj)
    if not isinstance(obj, functools.partial):
        return ArgSpec(spec.args, spec.varargs, spec.varkw, spec.defaults)
    defaults = (*(spec.defaults or ()), *(spec.kwonlydefaults or {}).values())
    return ArgSpec(spec.args + spec.kwonlyargs, spec.varargs, spec.varkw, defaults or None)


def fn_args(fn: _Function) -> tuple[str, ...]:
    """Returns the names of the parameters that a caller has yet to give."""
    if isinstance(fn, functools.partial):
        return tuple(name for name in fn_args(fn.func)[len(fn.args) :] if name not in fn.keywords)
    parameters = inspect.signature(fn).parameters.values()
    return tuple(one.name for one in parameters if one.kind <= inspect.Parameter.POSITIONAL_OR_KEYWORD)


def has_kwargs(fn: _Function) -> bool:
    """Returns whether a function takes `**kwargs`."""
    return any(one.kind is one.VAR_KEYWORD for one in inspect.signature(fn).parameters.values())


def make_decorator(
    target: _Function, decorator_func: _Function, decorator_name: str | None = None, decorator_doc: str = ""
) -> _Function:
    """Gives a wrapper the name, docstring and signature of the function that it wraps, and returns it."""
    own = dict(vars(decorator_func))
    functools.update_wrapper(decorator_func, target)
    vars(decorator_func).update(own, __wrapped__=target)
    decorator_func.__doc__ = decorator_doc or target.__doc__
    return decorator_func


def unwrap(maybe_tf_decorator: _Function) -> tuple[list[_Function], _Function]:
    """Returns the wrappers around a function, from the outside in, and the function."""
    wrappers, current = [], maybe_tf_decorator
    while hasattr(current, "__wrapped__"):
        wrappers.append(current)
        current = current.__wrapped__
    return wrappers, current


def tf_export(*args: str, **kwargs: Any) -> Callable[[Any], Any]:
    """Returns a decorator that changes nothing, as TensorFlow's does outside its own build."""
    return lambda value: value


def make_all(module_name: str, doc_string_modules: Iterable[ModuleType] | None = None) -> list[str]:
    """Returns the module's names that docstrings list on lines of the form `@@name`."""
    module = sys.modules[module_name]
    texts = [source.__doc__ or "" for source in doc_string_modules or [module]]
    listed = {name for text in texts for name in re.findall(r"^@@(\w+)$", text, re.MULTILINE)}
    return [name for name in dir(module) if name in listed]


def remove_undocumented(
    module_name: str,
    allowed_exception_list: Iterable[str] | None = None,
    doc_string_modules: Iterable[ModuleType] | None = None,
) -> None:
    """Deletes a module's public names, except those of `make_all` and those that are allowed."""
    kept = {*make_all(module_name, doc_string_modules), *(allowed_exception_list or ())}
    names = vars(sys.modules[module_name])
    for name in [name for name in names if name not in kept and not name.startswith("_")]:
        del names[name]
