"""Keeps the ops that make up a variable on its device, so that a device function is asked once for each variable."""

from __future__ import annotations

import contextlib
from contextlib import AbstractContextManager
from typing import NamedTuple

from graphmill.v1._framework.graph import get_default_graph
from graphmill.v1._framework.operation import Operation


class _FutureOperation(NamedTuple):
    """Stands for a variable's node while its initial value, which comes first, is built."""

    name: str
    device: str = ""

    def colocation_groups(self) -> list[bytes]:
        return [f"loc:@{self.name}".encode()]


def beside_variable(variable: Operation | str) -> AbstractContextManager[None]:
    """Colocates new operations with a variable's node, or with the one that will have this name."""
    state = get_default_graph()._state
    if not state.devices:
        return contextlib.nullcontext()
    neighbour = _FutureOperation(variable) if isinstance(variable, str) else variable
    return state.changed(devices=(), colocations=(*state.colocations, neighbour))
