"""Tells graphmill's own frames from the user's."""

from __future__ import annotations

import contextlib
import functools
import linecache
import os
import sys
from collections.abc import Iterable
from types import FrameType
from typing import Any, Callable, TypeVar, cast

from graphmill._tracebacks import _PACKAGE_FOLDER
from graphmill._warnings import issue

_Function = TypeVar("_Function", bound=Callable[..., Any])

_MOST_JOINED_LINES = 8
_LOCATED_ERRORS = (TypeError, ValueError, RuntimeError, NotImplementedError)


def is_own_file(path: str) -> bool:
    """Returns whether a frame in this file is plumbing, which a message about the user's program leaves out."""
    return path.startswith(_PACKAGE_FOLDER) or path in (contextlib.__file__, "<__array_function__ internals>")


def code_at(file: str, number: int) -> str:
    """Returns a line of source, joined with the few that follow if those close its brackets."""
    first = linecache.getline(file, number).strip()
    if sum(map(first.count, "([{")) <= sum(map(first.count, ")]}")):
        return first
    import tokenize

    lines = (linecache.getline(file, number + offset).lstrip(" \t") for offset in range(_MOST_JOINED_LINES))
    code, depth, end = "", 0, (1, 0)
    with contextlib.suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(lines.__next__):
            if token.type in (tokenize.NL, tokenize.NEWLINE) and depth <= 0:
                return first if end[0] == 1 or "\n" in code else code
            if token.type not in (tokenize.NL, tokenize.COMMENT):
                step = (token.string in ("(", "[", "{")) - (token.string in (")", "]", "}"))
                is_apart = token.start != end and step >= 0 and not code.endswith(("(", "[", "{"))
                code += " " * is_apart + token.string
                depth, end = depth + step, token.end
    return first


def drop_own_frames(error: BaseException) -> None:
    """Drops our frames from the start of a traceback. From Python 3.11, a bare `raise` does not put any back."""
    if os.environ.get("GRAPHMILL_TRACEBACK") == "full":
        return
    entry = error.__traceback__
    while entry is not None and is_own_file(entry.tb_frame.f_code.co_filename):
        entry = entry.tb_next
    error.__traceback__ = entry


def users_frame() -> FrameType:
    """Returns the innermost frame of the user's program."""
    frame = sys._getframe()
    while frame.f_back is not None and is_own_file(frame.f_code.co_filename):
        frame = frame.f_back
    return frame


def warn_of_trap(message: str) -> None:
    """Issues a TrapWarning at the innermost line of the user's program."""
    frame = users_frame()
    registry = frame.f_globals.setdefault("__warningregistry__", {})
    module = frame.f_globals.get("__name__", "__main__")
    issue(message, frame.f_code.co_filename, frame.f_lineno, module, registry)


def add_place(error: Exception, arguments: Iterable[Any] = ()) -> None:
    """Adds the program's line and the tensors of its call to an error of ours that is about to reach it."""
    if type(error) not in _LOCATED_ERRORS or [type(arg) for arg in error.args] != [str]:
        return
    entry = error.__traceback__
    caller = None if entry is None else entry.tb_frame.f_back
    while entry is not None and entry.tb_next is not None:
        entry = entry.tb_next
    if entry is None or caller is None:
        return
    if is_own_file(entry.tb_frame.f_code.co_filename) and not is_own_file(caller.f_code.co_filename):
        from graphmill.v1._mistakes.calls import locate

        locate(error, arguments)


_fallbacks: dict[Callable[..., Any], tuple[type, Callable[..., Any]]] = {}


def register_fallback(function: Callable[..., Any], kind: type, fallback: Callable[..., Any]) -> None:
    """Makes an entry point that fails on an argument of this class, or on a list with one, call `fallback` instead."""
    _fallbacks[function] = kind, fallback


def _fallback_for(function: Callable[..., Any], arguments: Iterable[Any]) -> Callable[..., Any] | None:
    if function not in _fallbacks:
        return None
    kind, fallback = _fallbacks[function]
    items = (item for each in arguments for item in (each if isinstance(each, (list, tuple)) else [each]))
    return fallback if any(isinstance(item, kind) for item in items) else None


def entry_point(function: _Function) -> _Function:
    """Marks a function that programs call: what it raises reaches them without our frames, even if they catch it."""

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except Exception as error:
            fallback = _fallback_for(call, (*args, *kwargs.values()))
            if fallback is None:
                add_place(error, (*args, *kwargs.values()))
                drop_own_frames(error)
                raise
        return entry_point(fallback)(*args, **kwargs)

    return cast(_Function, call)
