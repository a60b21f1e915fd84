"""The static size of one axis."""

from __future__ import annotations

import operator
from typing import Any, Callable

from graphmill.v1._exports import export
from graphmill.v1._framework.dtypes import DType


def _parse_size(value: Any) -> int | None:
    if value is None:
        return None
    if isinstance(value, Dimension):
        return value.value
    if isinstance(value, DType):
        raise TypeError(f"A dimension must be an integer or None, but got the dtype {value.name}.")
    try:
        size = int(value)
    except TypeError:
        raise TypeError(f"A dimension must be an integer or None, but got {value!r}.") from None
    if not isinstance(value, (str, bytes)) and size != value:
        raise ValueError(f"A dimension must be a whole number, but got {value!r}.")
    if size < 0:
        raise ValueError(f"A dimension must be >= 0, but got {size}. Write None for a size that is not known.")
    return size


def _on_sizes(
    combine: Callable[[int, int], Any], wrap: Callable[[Any], Any] = lambda result: result
) -> Callable[[Dimension, Any], Any]:
    """Returns an operator method whose result is unknown if either operand is."""

    def method(self: Dimension, other: Any) -> Any:
        try:
            size = _parse_size(other)
        except (TypeError, ValueError):
            return NotImplemented
        return wrap(None if self.value is None or size is None else combine(self.value, size))

    return method


def _arithmetic(combine: Callable[[int, int], int]) -> Callable[[Dimension, Any], Any]:
    return _on_sizes(combine, as_dimension)


def as_dimension(value: Any) -> Dimension:
    """Returns a Dimension for an integer, None or a Dimension."""
    return value if isinstance(value, Dimension) else Dimension(value)


@export("Dimension")
class Dimension:
    """The size of one axis of a TensorShape, which may be unknown.

    Arithmetic with an unknown size gives an unknown size, and a comparison with one gives None.
    """

    __slots__ = ("_value",)

    def __init__(self, value: Any) -> None:
        self._value: int | None = value if type(value) is int and value >= 0 else _parse_size(value)

    @property
    def value(self) -> int | None:
        """The size, or None if it is unknown."""
        return self._value

    def is_compatible_with(self, other: Any) -> bool:
        """Returns whether the two sizes are equal or either is unknown."""
        size = _parse_size(other)
        return self._value is None or size is None or self._value == size

    def assert_is_compatible_with(self, other: Any) -> None:
        """Raises ValueError if both sizes are known and they differ."""
        if not self.is_compatible_with(other):
            raise ValueError(f"Dimensions {self} and {other} are not compatible.")

    def merge_with(self, other: Any) -> Dimension:
        """Returns the better known of two compatible sizes."""
        self.assert_is_compatible_with(other)
        return Dimension(other if self._value is None else self._value)

    def __index__(self) -> int:
        if self._value is None:
            from graphmill.v1._mistakes.wording import here

            raise TypeError(
                f"This dimension is not known until the graph runs, so it is not an integer.{here()}"
                "\nFix: declare the size in the placeholder, write -1 for it in tf.reshape, or take it in the graph:"
                "\n    tf.shape(x)[axis]"
            )
        return self._value

    def __repr__(self) -> str:
        return f"Dimension({self._value})"

    def __str__(self) -> str:
        return "?" if self._value is None else str(self._value)

    def __reduce__(self) -> tuple[type[Dimension], tuple[int | None]]:
        return Dimension, (self._value,)

    __int__ = __index__
    __eq__ = _on_sizes(operator.eq)
    __ne__ = _on_sizes(operator.ne)
    __lt__ = _on_sizes(operator.lt)
    __le__ = _on_sizes(operator.le)
    __gt__ = _on_sizes(operator.gt)
    __ge__ = _on_sizes(operator.ge)
    __add__ = __radd__ = _arithmetic(operator.add)
    __mul__ = __rmul__ = _arithmetic(operator.mul)
    __sub__ = _arithmetic(operator.sub)
    __rsub__ = _arithmetic(lambda own, other: other - own)
    __floordiv__ = __div__ = _arithmetic(operator.floordiv)
    __rfloordiv__ = _arithmetic(lambda own, other: other // own)
    __mod__ = _arithmetic(operator.mod)
    __rmod__ = _arithmetic(lambda own, other: other % own)


@export("dimension_value", "compat.dimension_value")
def dimension_value(dimension: Dimension | int | None) -> int | None:
    """Returns the size that a Dimension holds; an integer or None is returned as it is."""
    return dimension.value if isinstance(dimension, Dimension) else dimension
