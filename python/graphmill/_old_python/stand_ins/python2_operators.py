"""Python 2's `/` and its comparisons."""

from __future__ import annotations

import numbers
import operator
from typing import Any, Callable


def _is_whole(value: Any) -> bool:
    """Goes by the dtype's kind for NumPy and pandas, so as not to import them."""
    return isinstance(value, int) or getattr(getattr(value, "dtype", None), "kind", None) in ("i", "u", "b")


def _classic_methods(a: Any, b: Any) -> Any:
    """Tries `__div__` and `__rdiv__`, which tensors, dimensions and the program's classes have."""
    for name, this, other in (("__div__", a, b), ("__rdiv__", b, a)):
        result = getattr(this, name)(other) if hasattr(type(this), name) else NotImplemented
        if result is not NotImplemented:
            return result
    return NotImplemented


def divide(a: Any, b: Any) -> Any:
    """Returns `a / b`, rounded down if both are integers."""
    result = _classic_methods(a, b)
    if result is not NotImplemented:
        return result
    return a // b if _is_whole(a) and _is_whole(b) else a / b


def divide_in_place(a: Any, b: Any) -> Any:
    """Does `a /= b`, and returns the new `a`."""
    result = a.__idiv__(b) if hasattr(type(a), "__idiv__") else _classic_methods(a, b)
    if result is not NotImplemented:
        return result
    if _is_whole(a) and _is_whole(b):
        a //= b
    else:
        a /= b
    return a


class _Dividend:
    def __init__(self, value: Any) -> None:
        self._value = value

    def __itruediv__(self, divisor: Any) -> Any:
        return divide_in_place(self._value, divisor)


class DividedParts:
    """Stands for `x` in `x[i] /= y` and `x.a /= y`, so that `x` and `i` are still evaluated once."""

    def __init__(self, whole: Any) -> None:
        object.__setattr__(self, "whole", whole)

    def __getattribute__(self, name: str) -> _Dividend:
        return _Dividend(getattr(_whole_of(self), name))

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(_whole_of(self), name, value)

    def __getitem__(self, key: Any) -> _Dividend:
        return _Dividend(_whole_of(self)[key])

    def __setitem__(self, key: Any, value: Any) -> None:
        _whole_of(self)[key] = value


def _whole_of(parts: DividedParts) -> Any:
    return object.__getattribute__(parts, "whole")


def _rank(value: Any) -> tuple[int, str] | None:
    """Values of unlike built-in types had an order: None, then numbers, then the rest by the names of their types."""
    if value is None:
        return 0, ""
    if isinstance(value, numbers.Real):
        return 1, ""
    return (2, type(value).__name__) if type(value) in (dict, list, str, tuple) else None


def in_order(a: Any, comparison: str, b: Any) -> Any:
    """Compares with the function of that name in `operator`, which is lt, le, gt or ge."""
    compare = getattr(operator, comparison)
    try:
        return compare(a, b)
    except TypeError:
        rank_a, rank_b = _rank(a), _rank(b)
        if rank_a is None or rank_b is None or (rank_a == rank_b and a is not None):
            raise
    return compare(rank_a, rank_b)


def _by_cmp(compare: Callable[[int, int], bool]) -> Callable[[Any, Any], bool]:
    return lambda this, other: compare(this.__cmp__(other), 0)


def comparable(cls: Any) -> Any:
    """Makes a class's `__cmp__` serve every comparison, and keeps it hashable although it defines `__eq__`."""
    if "__cmp__" in vars(cls):
        for name in ("__lt__", "__le__", "__eq__", "__ne__", "__gt__", "__ge__"):
            if name not in vars(cls):
                setattr(cls, name, _by_cmp(getattr(operator, name)))
    if cls.__hash__ is None:
        cls.__hash__ = cls.__mro__[1].__hash__
    return cls
