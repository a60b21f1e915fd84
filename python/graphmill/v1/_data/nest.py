"""How elements nest: in tuples and mappings. A list is a leaf, since it stands for one tensor."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Callable

from graphmill.v1._exports import export
from graphmill.v1._framework.nest import _children, _rebuild
from graphmill.v1._framework.sparse_tensor import SparseTensorValue


@export("python.data.util.nest.is_sequence")
def is_sequence(value: object) -> bool:
    """Returns whether a value is a tuple or a mapping, and so holds components."""
    return isinstance(value, (tuple, Mapping)) and not isinstance(value, SparseTensorValue)


@export("python.data.util.nest.flatten")
def flatten(structure: Any) -> list[Any]:
    """Returns the components of a structure. A mapping's values come in the order of its sorted keys."""
    if not is_sequence(structure):
        return [structure]
    return [leaf for child in _children(structure) for leaf in flatten(child)]


def _fill(structure: Any, leaves: Iterator[Any]) -> Any:
    if not is_sequence(structure):
        return next(leaves)
    return _rebuild(structure, [_fill(child, leaves) for child in _children(structure)])


@export("python.data.util.nest.pack_sequence_as")
def pack_sequence_as(structure: Any, flat_sequence: Sequence[Any]) -> Any:
    """Returns a copy of `structure` whose components are those of `flat_sequence`."""
    count = len(flatten(structure))
    if count != len(flat_sequence):
        raise ValueError(f"The structure {structure!r} has {count} components, but got {len(flat_sequence)}.")
    return _fill(structure, iter(flat_sequence))


@export("python.data.util.nest.flatten_up_to")
def flatten_up_to(shallow_tree: Any, input_tree: Any) -> list[Any]:
    """Returns what `input_tree` has in the place of each component of `shallow_tree`."""
    if not is_sequence(shallow_tree):
        return [input_tree]
    is_mapping = isinstance(shallow_tree, Mapping)
    if not is_sequence(input_tree) or is_mapping != isinstance(input_tree, Mapping):
        kind = "dict" if is_mapping else "tuple"
        raise TypeError(
            f"Expected a {kind} to match {shallow_tree!r}, but got the {type(input_tree).__name__} {input_tree!r}."
        )
    if len(input_tree) != len(shallow_tree) or (is_mapping and set(input_tree) != set(shallow_tree)):
        raise ValueError(
            f"Expected the same {'keys' if is_mapping else 'length'} as {shallow_tree!r}, but got {input_tree!r}."
        )
    return [leaf for pair in zip(_children(shallow_tree), _children(input_tree)) for leaf in flatten_up_to(*pair)]


@export("python.data.util.nest.map_structure")
def map_structure(func: Callable[..., Any], first: Any, *others: Any) -> Any:
    """Applies `func` to each component of `first`, together with what the others have in its place."""
    columns = [flatten(first), *(flatten_up_to(first, other) for other in others)]
    return _fill(first, iter([func(*leaves) for leaves in zip(*columns)]))


def are_alike(first: Any, second: Any) -> bool:
    """Returns whether two structures nest in the same way."""
    try:
        return not any(map(is_sequence, flatten_up_to(first, second)))
    except (TypeError, ValueError):
        return False
