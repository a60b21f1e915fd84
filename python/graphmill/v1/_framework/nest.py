"""Nested structures of sequences, mappings and attrs objects: tf.nest."""

from __future__ import annotations

import collections
from collections.abc import Iterator, Mapping, MappingView, Sequence
from typing import Any, Callable, NamedTuple

from graphmill.v1._exports import export
from graphmill.v1._framework.composite import CompositeTensor


def _internal_names(name: str) -> tuple[str, ...]:
    return f"python.util.nest.{name}", f"contrib.framework.nest.{name}"


def _is_named_tuple(value: object) -> bool:
    return isinstance(value, tuple) and hasattr(value, "_fields")


def _attrs_fields(value: object) -> Any:
    return getattr(type(value), "__attrs_attrs__", None)


@export("nest.is_nested", *_internal_names("is_nested"), *_internal_names("is_sequence"))
def is_nested(seq: object) -> bool:
    """Returns whether a value is a mapping or a view of one, an attrs object, or a sequence other than text."""
    if isinstance(seq, (Sequence, Mapping, MappingView)):
        return not isinstance(seq, (str, bytes))
    return _attrs_fields(seq) is not None


def _is_branch(value: object, expand_composites: bool) -> bool:
    return is_nested(value) or (expand_composites and isinstance(value, CompositeTensor))


def _children(branch: Any) -> Sequence[Any]:
    if isinstance(branch, Sequence):
        return branch
    if isinstance(branch, Mapping):
        return [branch[key] for key in sorted(branch)]
    if isinstance(branch, MappingView):
        return list(branch)  # type: ignore[call-overload,no-any-return]
    if isinstance(branch, CompositeTensor):
        return branch._components()
    return [getattr(branch, field.name) for field in _attrs_fields(branch)]


def _rebuild(branch: Any, children: list[Any]) -> Any:
    if isinstance(branch, Mapping):
        child_by_key = dict(zip(sorted(branch), children))
        items = [(key, child_by_key[key]) for key in branch]
        if isinstance(branch, collections.defaultdict):
            return type(branch)(branch.default_factory, items)
        mapping_type: Any = type(branch)
        return mapping_type(dict(items))
    if isinstance(branch, CompositeTensor):
        return branch._with_components(children)
    if _is_named_tuple(branch) or _attrs_fields(branch) is not None:
        return type(branch)(*children)
    return children if isinstance(branch, (range, MappingView)) else type(branch)(children)


@export("nest.flatten", *_internal_names("flatten"))
def flatten(structure: Any, expand_composites: bool = False) -> list[Any]:
    """Returns the leaves of a structure, depth first. A mapping's values come in the order of its sorted keys."""
    if not _is_branch(structure, expand_composites):
        return [structure]
    return [leaf for child in _children(structure) for leaf in flatten(child, expand_composites)]


def _steps(branch: Any) -> list[str]:
    """Returns how Python spells the way to each child."""
    if isinstance(branch, Mapping):
        return [f"[{key!r}]" for key in sorted(branch)]
    if _is_named_tuple(branch):
        return [f".{field}" for field in branch._fields]
    if _attrs_fields(branch) is not None:
        return [f".{field.name}" for field in _attrs_fields(branch)]
    return [f"[{index}]" for index in range(len(_children(branch)))]


def leaf_paths(structure: Any) -> list[str]:
    """Returns how to reach each leaf, such as "[1]['state'].h", in the order of `flatten`."""
    if not is_nested(structure):
        return [""]
    return [step + path for step, child in zip(_steps(structure), _children(structure)) for path in leaf_paths(child)]


def _fill(structure: Any, leaves: Iterator[Any], expand_composites: bool) -> Any:
    if not _is_branch(structure, expand_composites):
        return next(leaves)
    return _rebuild(structure, [_fill(child, leaves, expand_composites) for child in _children(structure)])


@export("nest.pack_sequence_as", *_internal_names("pack_sequence_as"))
def pack_sequence_as(structure: Any, flat_sequence: Sequence[Any], expand_composites: bool = False) -> Any:
    """Returns a copy of `structure` whose leaves are those of `flat_sequence`: the inverse of `flatten`."""
    if not is_nested(flat_sequence):
        raise TypeError(f"flat_sequence must be a sequence, but it is a {type(flat_sequence).__name__}.")
    leaf_count = len(flatten(structure, expand_composites))
    if leaf_count != len(flat_sequence):
        raise ValueError(
            f"The structure has {leaf_count} leaves but flat_sequence has {len(flat_sequence)} items; the two must "
            f"match.\n  structure = {structure!r}\n  flat_sequence = {flat_sequence!r}"
        )
    return _fill(structure, iter(flat_sequence), expand_composites)


def _have_same_kind(first: Any, second: Any) -> bool:
    if _is_named_tuple(first) and _is_named_tuple(second):
        return type(first).__name__ == type(second).__name__ and first._fields == second._fields
    return type(first) is type(second) or any(
        isinstance(first, kind) and isinstance(second, kind) for kind in (list, Mapping)
    )


class Difference(NamedTuple):
    """How and where two structures first differ."""

    error: type[Exception]
    cause: str
    path: str = ""


def first_difference(first: Any, second: Any, check_types: bool = True, expand: bool = False) -> Difference | None:
    """Compares two structures as `assert_same_structure` does."""
    if _is_branch(first, expand) != _is_branch(second, expand):
        return Difference(ValueError, f"only one of {first!r} and {second!r} is nested")
    if not _is_branch(first, expand):
        return None
    if check_types and not _have_same_kind(first, second):
        return Difference(TypeError, f"one has a {type(first).__name__} where the other has a {type(second).__name__}")
    if check_types and isinstance(first, Mapping) and set(first) != set(second):
        return Difference(ValueError, f"one has the keys {sorted(first)} where the other has {sorted(second)}")
    first_children, second_children = _children(first), _children(second)
    if len(first_children) != len(second_children):
        return Difference(ValueError, f"one has {len(first_children)} items where the other has {len(second_children)}")
    for index, (a, b) in enumerate(zip(first_children, second_children)):
        if (difference := first_difference(a, b, check_types, expand)) is not None:
            return difference._replace(path=_steps(first)[index] + difference.path)
    return None


@export("nest.assert_same_structure", *_internal_names("assert_same_structure"))
def assert_same_structure(nest1: Any, nest2: Any, check_types: bool = True, expand_composites: bool = False) -> None:
    """Raises ValueError if two structures are nested differently, and TypeError if their containers' types differ."""
    difference = first_difference(nest1, nest2, check_types, expand_composites)
    if difference is not None:
        place = f" at {difference.path}" if difference.path else ""
        raise difference.error(
            f"The structures differ{place}: {difference.cause}.\n  first = {nest1!r}\n  second = {nest2!r}"
        )


@export("nest.map_structure", *_internal_names("map_structure"))
def map_structure(func: Callable[..., Any], *structure: Any, **kwargs: bool) -> Any:
    """Applies `func` to the matching leaves of some structures, and returns the results nested like the first.

    The keyword arguments are `check_types` and `expand_composites`, as in `assert_same_structure`.
    """
    check_types = kwargs.pop("check_types", True)
    expand_composites = kwargs.pop("expand_composites", False)
    if kwargs:
        raise ValueError(f"map_structure takes check_types and expand_composites, not {', '.join(kwargs)}.")
    if not callable(func):
        raise TypeError(f"map_structure needs a function first, but got {func!r}.")
    if not structure:
        raise ValueError("map_structure needs at least one structure.")
    for other in structure[1:]:
        assert_same_structure(structure[0], other, check_types, expand_composites)
    columns = [flatten(each, expand_composites) for each in structure]
    return _fill(structure[0], iter([func(*leaves) for leaves in zip(*columns)]), expand_composites)
