"""slim's image classifiers, whose variables have the names in the published checkpoints."""

from __future__ import annotations

from typing import Any, Callable, TypeVar

from graphmill.v1._rnn.names import export_in

_Published = TypeVar("_Published", bound=Callable[..., Any])


def public(*modules: str) -> Callable[[_Published], _Published]:
    """Returns a decorator that publishes a function in these modules of `tf.contrib.slim.nets`."""
    return export_in(*(f"contrib.slim.nets.{module}" for module in modules))
