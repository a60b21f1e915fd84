"""Python 2's built-in functions."""

from __future__ import annotations

import builtins
import decimal
import functools
import importlib
import itertools
import math
import sys
from collections.abc import Iterable
from types import ModuleType
from typing import Any, Callable

basestring = (str, bytes)


def range(*bounds: int) -> list[int]:
    return list(builtins.range(*bounds))


def zip(*iterables: Iterable[Any]) -> list[tuple[Any, ...]]:
    return list(builtins.zip(*iterables))


def map(function: Callable[..., Any] | None, *iterables: Iterable[Any]) -> list[Any]:
    """Pads the shorter sequences with None. Without a function, it gives the items themselves."""
    rows = itertools.zip_longest(*iterables)
    if function is None:
        return list(iterables[0] if len(iterables) == 1 else rows)
    return [function(*row) for row in rows]


def filter(function: Callable[[Any], Any] | None, iterable: Iterable[Any]) -> Any:
    """Gives a string for a string, a tuple for a tuple, and otherwise a list."""
    kept = builtins.filter(function, iterable)
    if isinstance(iterable, str):
        return "".join(kept)
    return tuple(kept) if isinstance(iterable, tuple) else list(kept)


def round(number: Any, ndigits: int = 0) -> float:
    """Gives a float, and rounds halves away from zero."""
    if not math.isfinite(number):
        return float(number)
    exact = decimal.Context(prec=decimal.MAX_PREC, rounding=decimal.ROUND_HALF_UP)
    return float(exact.quantize(decimal.Decimal(float(number)), decimal.Decimal(f"1e{-ndigits}")))


def cmp(a: Any, b: Any) -> int:
    return int(a > b) - int(a < b)


def sorted(iterable: Iterable[Any], cmp: Any = None, key: Any = None, reverse: bool = False) -> list[Any]:
    if cmp is None:
        return builtins.sorted(iterable, key=key, reverse=bool(reverse))
    compare = cmp if key is None else lambda a, b: cmp(key(a), key(b))
    return builtins.sorted(iterable, key=functools.cmp_to_key(compare), reverse=bool(reverse))


def apply(function: Callable[..., Any], args: Iterable[Any] = (), kwargs: Any = None) -> Any:
    return function(*args, **(kwargs or {}))


def input(prompt: str = "") -> Any:
    """Evaluates what is typed, as an expression."""
    caller = sys._getframe(1)
    return eval(builtins.input(prompt), caller.f_globals, caller.f_locals)


def open(file: Any, mode: str = "r", buffering: int = -1, *args: Any, **kwargs: Any) -> Any:
    """Also takes the mode "U", and no buffering for text, which then has a buffer of one line."""
    mode = "r" if mode == "U" else mode.replace("U", "")
    return builtins.open(file, mode, 1 if buffering == 0 and "b" not in mode else buffering, *args, **kwargs)


def execfile(filename: str, globals: dict[str, Any] | None = None) -> None:
    from graphmill._old_python.importing import execute

    execute(filename, sys._getframe(1).f_globals if globals is None else globals)


def reload(module: ModuleType) -> ModuleType:
    """Leaves `sys` alone, which programs reloaded only to get `setdefaultencoding` back."""
    return module if module is sys else importlib.reload(module)


def setdefaultencoding(encoding: str) -> None:
    """Does nothing: Python 3 never converts between bytes and text unasked."""


def join(words: Iterable[str], sep: str = " ") -> str:
    return sep.join(words)
