"""The base of values that consist of several tensors."""

from __future__ import annotations

import abc
from collections.abc import Sequence
from typing import Any

from graphmill.v1._framework.tensor_shape import TensorShape


class CompositeTensor(abc.ABC):
    """A value that tf.nest takes apart when it is given `expand_composites=True`."""

    @abc.abstractmethod
    def _components(self) -> Sequence[Any]:
        """Returns the tensors that make up this value."""

    @abc.abstractmethod
    def _with_components(self, components: Sequence[Any]) -> CompositeTensor:
        """Returns a value of the same kind that is made of other tensors."""

    @abc.abstractmethod
    def _loop_invariants(self, shape: TensorShape | None) -> Sequence[TensorShape]:
        """Returns the shape that each component keeps in a loop, given any entry for it in `shape_invariants`."""
