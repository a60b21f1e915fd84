"""What Python 3's own library has dropped."""

from __future__ import annotations

import inspect
import random
from collections.abc import Set
from typing import Any, NamedTuple


class ArgSpec(NamedTuple):
    args: list[str]
    varargs: str | None
    keywords: str | None
    defaults: tuple[Any, ...] | None


def getargspec(func: Any) -> ArgSpec:
    return ArgSpec(*inspect.getfullargspec(func)[:4])


def getchildren(element: Any) -> list[Any]:
    return list(element)


def getiterator(element: Any, tag: str | None = None) -> list[Any]:
    return list(element.iter(tag))


def _whole(number: Any) -> Any:
    return int(number) if isinstance(number, float) and number.is_integer() else number


def randint(a: Any, b: Any) -> int:
    """Also takes floats that are whole, such as 1e6."""
    return random.randint(_whole(a), _whole(b))


def randrange(start: Any, stop: Any = None, step: Any = 1) -> int:
    return random.randrange(_whole(start), _whole(stop), _whole(step))


def sample(population: Any, k: int, **options: Any) -> list[Any]:
    """Also takes a set, or the keys of a dict."""
    return random.sample(tuple(population) if isinstance(population, Set) else population, k, **options)
