"""Finds what the running program calls an object, so that a fix can be pasted in as it is."""

from __future__ import annotations

import ast
import functools
import itertools
import linecache
import sys
from collections.abc import Iterator
from types import FrameType, ModuleType
from typing import Any, Callable

from graphmill import _core
from graphmill.v1._framework.tensor import Tensor, TensorOperators
from graphmill.v1._framework.tracebacks import is_own_file

_MOST_FRAMES = 4
_MOST_ITEMS = 64  # A longer list or dict holds data, and is not searched.


def user_frames() -> Iterator[FrameType]:
    """Yields the program's innermost few frames, up to its top level."""
    frame: FrameType | None = sys._getframe()
    count = 0
    while frame is not None and count < _MOST_FRAMES:
        if not is_own_file(frame.f_code.co_filename):
            yield frame
            count += 1
            if frame.f_code.co_name == "<module>":
                return
        frame = frame.f_back


def lines_so_far(frame: FrameType) -> list[str]:
    """Returns a frame's source file, up to and with the line that it is running."""
    return linecache.getlines(frame.f_code.co_filename)[: frame.f_lineno]


def _public(names: dict[Any, Any]) -> list[tuple[str, Any]]:
    # A notebook keeps its cells' results in _, _1 and Out.
    return [(name, value) for name, value in list(names.items()) if _is_name(name) and name[0] != "_" and name != "Out"]


def _is_name(name: object) -> bool:
    return type(name) is str and name.isidentifier()


def _members(name: str, owner: Any) -> list[tuple[str, Any]]:
    """Looks one step into an object, without running any code of the program's."""
    kind = type(owner)
    if kind in (list, tuple, dict):
        if len(owner) > _MOST_ITEMS:
            return []
        items = list(owner.items() if kind is dict else enumerate(owner))
        return [(f"{name}[{key!r}]", value) for key, value in items if type(key) in (str, int)]
    if issubclass(kind, (ModuleType, type)) or str(kind.__module__).startswith("graphmill."):
        return []
    try:
        attributes = list(object.__getattribute__(owner, "__dict__").items())
    except AttributeError:
        return []
    return [(f"{name}.{key}", value) for key, value in attributes if _is_name(key)]


def live_names() -> Iterator[tuple[str, Any]]:
    """Yields the objects that the program can name from its innermost frames, each after its name."""
    for frame in user_frames():
        plain = _public({**frame.f_globals, **frame.f_locals})
        yield from plain
        yield from itertools.chain.from_iterable(itertools.starmap(_members, plain))


def name_where(matches: Callable[[Any], bool], otherwise: str) -> str:
    """Returns an expression for the first object of the program that matches."""
    return next((name for name, value in live_names() if matches(value)), otherwise)


def name_of(value: Any, otherwise: str) -> str:
    """Returns an expression for a tensor, a variable or any other object of the program."""
    if isinstance(value, TensorOperators):
        return _core.name_in_program(tensor_of(value)) or otherwise
    return name_where(lambda candidate: candidate is value, otherwise)


def fed_expression(key_code: str, key_name: str) -> str:
    """Returns the code that the latest dict in the program's source pairs with a key, or else nothing."""
    for frame in user_frames():
        source = "".join(linecache.getlines(frame.f_code.co_filename))
        if code := _paired_code(source, frame.f_code.co_firstlineno, frame.f_lineno, (key_code, repr(key_name))):
            return code
    return ""


@functools.lru_cache(maxsize=32)  # Some programs catch the error and skip the batch, on every epoch.
def _paired_code(source: str, first_line: int, call_line: int, keys: tuple[str, ...]) -> str:
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except SyntaxError:
        return ""
    calls = [node for node in nodes if isinstance(node, ast.Call) and node.lineno == call_line]
    last_line = max((call.end_lineno or 0 for call in calls), default=call_line)
    values = [
        value
        for node in nodes
        if isinstance(node, ast.Dict) and first_line <= node.lineno <= last_line
        for key, value in zip(node.keys, node.values)
        if key is not None and ast.unparse(key) in keys
    ]
    if not values:
        return ""
    value = max(values, key=lambda node: node.lineno)
    is_atom = isinstance(value, (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.List, ast.ListComp))
    return ast.unparse(value) if is_atom else f"({ast.unparse(value)})"


def session_name() -> str:
    """Returns what the program calls its session."""
    from graphmill.v1._framework.session import Session

    return name_where(lambda candidate: issubclass(type(candidate), Session), "sess")


def tensor_of(value: Any) -> Tensor:
    """Returns a tensor itself, or a variable's reference or handle."""
    tensor: Tensor = getattr(value, "_source", value)
    return tensor


def named_tensors() -> list[tuple[str, Tensor]]:
    """Returns the tensors and variables that the program has names for. The engine's messages ask for them."""
    # Not a generator: C++ would free it as it runs, if Python's exit ends this thread.
    named = ((name, tensor_of(value)) for name, value in live_names() if issubclass(type(value), TensorOperators))
    return [(name, tensor) for name, tensor in named if isinstance(tensor, Tensor)]
