"""Tensors that are used with the wrong graph, or with no session."""

from __future__ import annotations

from typing import Any

from graphmill.v1._framework.graph import Graph, get_default_graph
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._mistakes.names import name_of, name_where, session_name
from graphmill.v1._mistakes.wording import fix, here, made_at


def explain_foreign(element: Any, graph: Graph, other: Any = None) -> str:
    """Returns the message for a tensor or operation that is not in `graph`, as `other` is."""
    if other is not None and graph is not get_default_graph() and graph._reset_at is not None:
        element, other = other, element
    opening = f"{element!r} is not an element of this graph."
    if other is not None:
        opening = f"{element!r} must be from the same graph as {other!r}."
    facts = "".join(_origin(one) for one in (element, other) if one is not None) + here()
    if element.graph._reset_at is not None:
        return (
            f"{opening} It belongs to another graph, which tf.reset_default_graph() has replaced since.{facts}"
            f"\n  reset at {element.graph._reset_at}"
            + fix("reset first, and make every tensor and the session after that")
        )
    name = name_of(element, "tensor")
    home = name_where(lambda candidate: candidate is element.graph, f"{name}.graph")
    return f"{opening} It belongs to another graph.{facts}" + fix(
        "build and run everything in one graph. Each thread has its own default",
        f"with {home}.as_default():  # around the ops",
        f"tf.Session(graph={home})",
    )


def _origin(element: Any) -> str:
    return made_at(element, f"  '{element.name}' is from ") if isinstance(element, Tensor) else element._origin()


def explain_no_session(element: Any, method: str) -> str:
    """Returns the message for `eval` or `run` outside every session's block."""
    opening = "Cannot evaluate tensor using `eval()`" if method == "eval" else "Cannot execute operation using `run()`"
    name, session = name_of(element, "x"), session_name()
    return (
        f"{opening}: No default session is registered. A session is the default session only inside its `with` block, "
        f"and on that thread.{here()}"
    ) + fix("name the session, or open a block", f"{name}.{method}(session={session})", f"with {session}.as_default():")
