"""The several modules from which programs import each kind of recurrent class and function."""

from __future__ import annotations

from typing import Any, Callable, TypeVar

from graphmill.v1._exports import export_value

CELL_INTERNALS = ("python.ops.rnn_cell", "python.ops.rnn_cell_impl")
CORE_CELLS = (
    "nn.rnn_cell",
    "contrib.rnn",
    "contrib.rnn.rnn_cell",
    "contrib.rnn.python.ops.core_rnn_cell_impl",
    *CELL_INTERNALS,
)
CONTRIB_CELLS = ("contrib.rnn", "contrib.rnn.python.ops.rnn_cell")
CONTRIB_WRAPPERS = ("contrib.rnn", "contrib.rnn.python.ops.core_rnn_cell", "contrib.rnn.python.ops.core_rnn_cell_impl")
DYNAMIC_FUNCTIONS = ("nn", "python.ops.rnn")
STATIC_FUNCTIONS = ("contrib.rnn", *DYNAMIC_FUNCTIONS)
STACK_FUNCTIONS = ("contrib.rnn", "contrib.rnn.python.ops.rnn")

_Published = TypeVar("_Published", bound=Callable[..., Any])


def export_in(*namespaces: str) -> Callable[[_Published], _Published]:
    """Returns a decorator that publishes a function or class under its own name in each of the namespaces."""

    def publish(value: _Published) -> _Published:
        export_value(value, *(f"{namespace}.{value.__name__}" for namespace in namespaces))
        return value

    return publish
