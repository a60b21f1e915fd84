"""Each thread's default graphs and sessions."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from graphmill.v1._exports import export

if TYPE_CHECKING:
    from graphmill.v1._framework.graph import Graph

_Default = TypeVar("_Default")


class _Stacks(threading.local):
    def __init__(self) -> None:
        self.graphs: list[Graph] = []
        self.sessions: list[Any] = []


stacks = _Stacks()


@contextlib.contextmanager
def pushed(stack: list[_Default], default: _Default) -> Iterator[_Default]:
    """Keeps an entry on a stack for the length of a `with` block."""
    stack.append(default)
    try:
        yield default
    finally:
        # An InteractiveSession may have come on top in the meantime.
        withdraw(stack, default)


def withdraw(stack: list[_Default], default: _Default) -> None:
    """Removes the topmost occurrence of an entry, if there is one."""
    for position in reversed(range(len(stack))):
        if stack[position] is default:
            del stack[position]
            return


@export("get_default_session")
def get_default_session() -> Any:
    """Returns the innermost session that this thread has made the default, or None."""
    return stacks.sessions[-1] if stacks.sessions else None


def session_for(element: Any, session: Any, method: str) -> Any:
    """Returns the session in which `eval` or `run` runs a tensor or operation."""
    if session is None:
        session = get_default_session()
    if session is None:
        from graphmill.v1._mistakes.graphs import explain_no_session

        raise ValueError(explain_no_session(element, method))
    session.graph._require_own(element)
    return session
