"""What Python 3's own library has dropped."""

from __future__ import annotations

import inspect
import numbers
import random as todays_random
from collections.abc import Set
from typing import Any, Callable, NamedTuple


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
    return todays_random.randint(_whole(a), _whole(b))


def randrange(start: Any, stop: Any = None, step: Any = 1) -> int:
    return todays_random.randrange(_whole(start), _whole(stop), _whole(step))


def sample(population: Any, k: int, **options: Any) -> list[Any]:
    """Also takes a set, or the keys of a dict."""
    return todays_random.sample(tuple(population) if isinstance(population, Set) else population, k, **options)


def seed(a: Any = None, version: int = 2) -> None:
    """Also takes NumPy's integers."""
    todays_random.seed(int(a) if isinstance(a, numbers.Integral) else a, version)


def shuffle(x: Any, random: Callable[[], float] | None = None) -> None:
    """Also takes a function that gives the random fractions."""
    if random is None:
        todays_random.shuffle(x)
        return
    for last in range(len(x) - 1, 0, -1):
        chosen = int(random() * (last + 1))
        x[last], x[chosen] = x[chosen], x[last]
