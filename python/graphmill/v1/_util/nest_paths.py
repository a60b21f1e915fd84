"""Walking a structure only as deep as a shallower one goes, and naming its leaves by their paths."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, Callable, TypeVar

from graphmill.v1._exports import export_value
from graphmill.v1._framework import nest

_Function = TypeVar("_Function", bound=Callable[..., object])
Path = tuple[Any, ...]


def _export(function: _Function) -> _Function:
    export_value(function, *nest._internal_names(function.__name__))
    return function


def _keyed_children(branch: Any) -> dict[Any, Any]:
    children = nest._children(branch)
    if isinstance(branch, Mapping):
        keys = sorted(branch)
    else:
        fields = [field.name for field in nest._attrs_fields(branch) or ()]
        keys = fields or list(getattr(branch, "_fields", range(len(children))))
    return dict(zip(keys, children))


def _matched_children(shallow: Any, deep: Any) -> Iterator[tuple[Any, Any, Any]]:
    """Yields each key of a shallow branch with its child and the deep branch's: by key in mappings, else by place."""
    own, others = _keyed_children(shallow), _keyed_children(deep)
    if isinstance(shallow, Mapping) and isinstance(deep, Mapping):
        return ((key, child, others[key]) for key, child in own.items())
    return zip(own, own.values(), others.values())


def _walk(shallow: Any, deep: Any, expand_composites: bool, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if not nest._is_branch(shallow, expand_composites):
        yield path, deep
        return
    for key, child, other in _matched_children(shallow, deep):
        yield from _walk(child, other, expand_composites, (*path, key))


@_export
def is_sequence_or_composite(o: object) -> bool:
    """Returns whether a value is nested, or is made of several tensors as a SparseTensor is."""
    return nest._is_branch(o, True)


@_export
def assert_shallow_structure(
    shallow_tree: Any,
    input_tree: Any,
    check_types: bool = True,
    expand_composites: bool = False,
    check_subtrees_length: bool = True,
) -> None:
    """Raises TypeError or ValueError unless `input_tree` is `shallow_tree` with anything in place of its leaves."""
    if not nest._is_branch(shallow_tree, expand_composites):
        return
    both = f"\n  shallow = {shallow_tree!r}\n  input = {input_tree!r}"
    if not nest._is_branch(input_tree, expand_composites):
        raise TypeError(f"The input must be nested wherever the shallow structure is.{both}")
    if check_types and not nest._have_same_kind(shallow_tree, input_tree):
        raise TypeError(f"The input and the shallow structure have different types of container.{both}")
    own, others = _keyed_children(shallow_tree), _keyed_children(input_tree)
    if len(others) < len(own) or (check_subtrees_length and len(others) != len(own)):
        raise ValueError(f"The input has {len(others)} items where the shallow structure has {len(own)}.{both}")
    if isinstance(shallow_tree, Mapping) and not set(own) <= set(others):
        raise ValueError(f"The input lacks the keys {sorted(set(own) - set(others))}.{both}")
    for _, child, other in _matched_children(shallow_tree, input_tree):
        assert_shallow_structure(child, other, check_types, expand_composites, check_subtrees_length)


@_export
def flatten_with_tuple_paths_up_to(
    shallow_tree: Any,
    input_tree: Any,
    check_types: bool = True,
    expand_composites: bool = False,
    check_subtrees_length: bool = True,
) -> list[tuple[Path, Any]]:
    """Returns the path of each leaf of `shallow_tree`, with what `input_tree` has there."""
    assert_shallow_structure(**locals())
    return list(_walk(shallow_tree, input_tree, expand_composites))


@_export
def flatten_up_to(
    shallow_tree: Any,
    input_tree: Any,
    check_types: bool = True,
    expand_composites: bool = False,
    check_subtrees_length: bool = True,
) -> list[Any]:
    """Returns what `input_tree` has at each leaf of `shallow_tree`."""
    found = flatten_with_tuple_paths_up_to(**locals())
    return [part for _, part in found]


@_export
def flatten_with_tuple_paths(structure: Any, expand_composites: bool = False) -> list[tuple[Path, Any]]:
    """Returns each leaf after its path: a tuple of indices, keys and field names."""
    return list(_walk(structure, structure, expand_composites))


@_export
def yield_flat_paths(nest: Any, expand_composites: bool = False) -> Iterator[Path]:
    """Yields the path of each leaf."""
    return (path for path, _ in _walk(nest, nest, expand_composites))


@_export
def flatten_with_joined_string_paths(
    structure: Any, separator: str = "/", expand_composites: bool = False
) -> list[tuple[str, Any]]:
    """Returns each leaf after its path as text, such as "state/0"."""
    return [(separator.join(map(str, path)), leaf) for path, leaf in _walk(structure, structure, expand_composites)]


@_export
def map_structure_with_tuple_paths_up_to(
    shallow_tree: Any, func: Callable[..., Any], *inputs: Any, **kwargs: Any
) -> Any:
    """Returns `shallow_tree` with each leaf replaced by `func(path, what each input has there)`.

    The keywords of `flatten_up_to` go to it, and any others to `func`.
    """
    if not inputs:
        raise ValueError("At least one structure is needed to map over.")
    names = ("check_types", "expand_composites", "check_subtrees_length")
    options = {name: kwargs.pop(name) for name in names if name in kwargs}
    expand_composites = options.get("expand_composites", False)
    columns = [flatten_up_to(shallow_tree, each, **options) for each in inputs]
    results = [func(*row, **kwargs) for row in zip(yield_flat_paths(shallow_tree, expand_composites), *columns)]
    return nest.pack_sequence_as(shallow_tree, results, expand_composites)


@_export
def map_structure_up_to(shallow_tree: Any, func: Callable[..., Any], *inputs: Any, **kwargs: Any) -> Any:
    """Returns `shallow_tree` with each leaf replaced by `func` of what the inputs have there."""
    return map_structure_with_tuple_paths_up_to(shallow_tree, lambda _, *parts: func(*parts), *inputs, **kwargs)


@_export
def map_structure_with_tuple_paths(func: Callable[..., Any], *structure: Any, **kwargs: Any) -> Any:
    """Like `map_structure`, but `func` first gets the leaves' path."""
    return map_structure_with_tuple_paths_up_to(structure[0] if structure else None, func, *structure, **kwargs)


@_export
def map_structure_with_paths(func: Callable[..., Any], *structure: Any, **kwargs: Any) -> Any:
    """Like `map_structure`, but `func` first gets the leaves' path as text, such as "state/0"."""

    def with_text(path: Path, *leaves: Any, **options: Any) -> Any:
        return func("/".join(map(str, path)), *leaves, **options)

    return map_structure_with_tuple_paths(with_text, *structure, **kwargs)


@_export
def flatten_dict_items(dictionary: Mapping[Any, Any]) -> dict[Any, Any]:
    """Returns a dict from each leaf of the nested keys to the matching leaf of their values."""
    if not isinstance(dictionary, Mapping):
        raise TypeError(f"flatten_dict_items needs a dict, not {dictionary!r}.")
    flat: dict[Any, Any] = {}
    for key, value in dictionary.items():
        keys, values = (nest.flatten(key), nest.flatten(value)) if nest.is_nested(key) else ([key], [value])
        if len(keys) != len(values):
            raise ValueError(f"The key {key!r} has {len(keys)} leaves, but its value has {len(values)}.")
        for leaf, item in zip(keys, values):
            if leaf in flat:
                raise ValueError(f"The key {leaf!r} occurs twice.")
            flat[leaf] = item
    return flat


@_export
def get_traverse_shallow_structure(
    traverse_fn: Callable[[Any], Any], structure: Any, expand_composites: bool = False
) -> Any:
    """Returns a shallow structure of bools that stops where `traverse_fn` says so.

    For a part of `structure`, that function returns whether to go into it, or one such bool for each of its children.
    """
    answer = traverse_fn(structure)
    if not nest._is_branch(structure, expand_composites) or answer is False:
        if not isinstance(answer, bool):
            raise TypeError(f"traverse_fn must return a bool for the leaf {structure!r}, not {answer!r}.")
        return answer
    children = nest._children(structure)
    choices = [True] * len(children)
    if answer is not True:
        assert_shallow_structure(answer, structure, expand_composites=expand_composites)
        choices = list(nest._children(answer)) if nest.is_nested(answer) else [answer]
        if not all(isinstance(choice, bool) for choice in choices):
            raise TypeError(f"traverse_fn must return a bool, or one for each child, not {answer!r}.")
    parts = [
        choice and get_traverse_shallow_structure(traverse_fn, child, expand_composites)
        for choice, child in zip(choices, children)
    ]
    return nest._rebuild(structure, parts)
