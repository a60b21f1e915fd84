"""What new operations take from the `with` blocks around them."""

from __future__ import annotations

import contextlib
import re
import threading
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Callable, NamedTuple

from graphmill import _core
from graphmill.v1._framework.devices import merge_devices

if TYPE_CHECKING:
    from graphmill.v1._framework.operation import Operation

_VALID_NAME = re.compile(r"[A-Za-z0-9.][A-Za-z0-9_.\-/]*")
_VALID_NAME_IN_SCOPE = re.compile(r"[A-Za-z0-9_.\-/]*")


class ControlBlock(NamedTuple):
    """One `control_dependencies` block, by node ids."""

    dependencies: list[int]
    members: set[int]  # The nodes made within it. Whatever takes one of their outputs needs no edges of its own.


class BuildState(threading.local):
    """One thread's surroundings in one graph."""

    def __init__(self) -> None:
        self.name_prefix = ""  # Empty, or ends in a slash.
        self.control_blocks: tuple[ControlBlock, ...] = ()
        self.context: _core.FlowContext | None = None  # The branch or loop.
        self.devices: tuple[str | Callable[[Operation], Any], ...] = ()  # Outermost first.
        self.colocations: tuple[Operation, ...] = ()
        self.container = ""
        self.gradient_overrides: dict[str, str] = {}
        self.variable_creators: tuple[Callable[..., Any], ...] = ()  # Outermost first.

    @contextlib.contextmanager
    def changed(self, **fields: Any) -> Iterator[None]:
        """Gives some fields other values for the length of a `with` block."""
        saved = {field: getattr(self, field) for field in fields}
        vars(self).update(fields)
        try:
            yield
        finally:
            vars(self).update(saved)

    def prefix_for(self, core: _core.Graph, name: str | None) -> str:
        """Returns the prefix of a new name scope. A name that ends in a slash is one already."""
        if name is None or name == "":
            return ""
        if not isinstance(name, str):
            raise TypeError(f"A name must be a string, but got {name!r}. Is an argument in the wrong position?")
        outer = self.name_prefix
        is_absolute = name[-1] == "/"
        if not (_VALID_NAME_IN_SCOPE if outer and not is_absolute else _VALID_NAME).fullmatch(name):
            raise ValueError(
                f"{name!r} is not a valid name. Use letters, digits, '.', and after the first character '_', '-', '/'."
            )
        return name if is_absolute else core.unique_name(outer + name, True) + "/"

    def control_inputs(self, input_nodes: Sequence[int]) -> list[int]:
        """Returns the control inputs of a new node that takes outputs of these nodes."""
        blocks = [block for block in self.control_blocks if block.members.isdisjoint(input_nodes)]
        wanted = dict.fromkeys(node for block in blocks for node in block.dependencies)
        for node in input_nodes:
            wanted.pop(node, None)
        return list(wanted)

    def named_device(self) -> str:
        """Returns the device that the enclosing blocks ask for by name, or else by colocation."""
        name = ""
        for device in self.devices:
            if isinstance(device, str):
                name = merge_devices(name, device)
        return name or next((neighbour.device for neighbour in self.colocations if neighbour.device), "")

    def place(self, op: Operation) -> None:
        """Gives a new operation its device. Inner blocks come first, and outer ones fill in what they leave open."""
        for device in reversed(self.devices):
            op._set_device(merge_devices(device, op.device) if isinstance(device, str) else device(op))
        for neighbour in self.colocations:
            if neighbour.device and not op.device:
                op._set_device(neighbour.device)
