"""The methods that built-in types had in Python 2. An object that has the attribute itself keeps its own."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, MappingView
from types import FunctionType, MethodType
from typing import Any, Callable

from graphmill._old_python.stand_ins import python2_builtins


def _decode_method(text: str) -> Callable[..., str]:
    # What was bytes, such as a line of a text file, is decoded already.
    return lambda encoding="ascii", errors="strict": text


# By name: who had the attribute, and its value.
_ATTRIBUTES: dict[str, tuple[Any, Callable[[Any], Any]]] = {
    "decode": (str, _decode_method),
    "func_code": (FunctionType, lambda function: function.__code__),
    "func_defaults": (FunctionType, lambda function: function.__defaults__),
    "func_name": ((FunctionType, MethodType), lambda function: function.__name__),
    "has_key": (Mapping, lambda mapping: mapping.__contains__),
    "im_func": (MethodType, lambda method: method.__func__),
    "im_self": (MethodType, lambda method: method.__self__),
    "iteritems": (Mapping, lambda mapping: lambda: iter(mapping.items())),
    "iterkeys": (Mapping, lambda mapping: lambda: iter(mapping.keys())),
    "itervalues": (Mapping, lambda mapping: lambda: iter(mapping.values())),
    "message": (BaseException, lambda error: error.args[0] if len(error.args) == 1 else ""),
    "next": (Iterator, lambda iterator: iterator.__next__),
    "viewitems": (Mapping, lambda mapping: mapping.items),
    "viewkeys": (Mapping, lambda mapping: mapping.keys),
    "viewvalues": (Mapping, lambda mapping: mapping.values),
    "xreadlines": (Iterator, lambda file: file.__iter__),
}


def attribute(owner: Any, name: str) -> Any:
    """Returns `owner.name`."""
    kinds, value_of = _ATTRIBUTES[name]
    if isinstance(owner, kinds) and not hasattr(owner, name):
        return value_of(owner)
    # pandas' restored `iteritems` hides from a library's getattr, which this would be.
    return owner.iteritems if name == "iteritems" else getattr(owner, name)


def listed(result: Any) -> Any:
    """Takes what `keys`, `values` or `items` returned, and makes a list of a view."""
    return list(result) if isinstance(result, MappingView) else result  # type: ignore[call-overload]


def sort_method(owner: Any) -> Any:
    """Returns `owner.sort`, which for a list also takes a comparison function."""
    if type(owner) is not list:
        return owner.sort

    def sort(cmp: Any = None, key: Any = None, reverse: bool = False) -> None:
        owner[:] = python2_builtins.sorted(owner, cmp, key, reverse)

    return sort
