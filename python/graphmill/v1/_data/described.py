"""What datasets and iterators tell of their elements."""

from __future__ import annotations

from typing import Any

from graphmill.v1._data import nest
from graphmill.v1._exports import export


class Described:
    """Something with elements: a dataset or an iterator."""

    _spec: Any

    @property
    def element_spec(self) -> Any:
        """The spec of each component of an element."""
        return self._spec

    @property
    def output_types(self) -> Any:
        """The dtype of each component of an element."""
        return nest.map_structure(lambda part: part._outline()[0], self._spec)

    @property
    def output_shapes(self) -> Any:
        """The static shape of each component of an element."""
        return nest.map_structure(lambda part: part._outline()[1], self._spec)

    @property
    def output_classes(self) -> Any:
        """Tensor or SparseTensor, for each component of an element."""
        return nest.map_structure(lambda part: part._outline()[2], self._spec)


@export("data.get_output_types")
def get_output_types(dataset_or_iterator: Described) -> Any:
    """Returns the dtype of each component of an element."""
    return dataset_or_iterator.output_types


@export("data.get_output_shapes")
def get_output_shapes(dataset_or_iterator: Described) -> Any:
    """Returns the static shape of each component of an element."""
    return dataset_or_iterator.output_shapes


@export("data.get_output_classes")
def get_output_classes(dataset_or_iterator: Described) -> Any:
    """Returns Tensor or SparseTensor for each component of an element."""
    return dataset_or_iterator.output_classes


@export("data.experimental.get_structure")
def get_structure(dataset_or_iterator: Described) -> Any:
    """Returns the spec of each component of an element."""
    return dataset_or_iterator.element_spec
