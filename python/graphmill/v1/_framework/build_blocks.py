"""The part of tf.Graph that gives `with` blocks, which decide the names, order and devices of new operations."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Any

from graphmill import _core
from graphmill.v1._framework.attrs import Attr, AttrKind, infer_attr
from graphmill.v1._framework.build_state import BuildState, ControlBlock
from graphmill.v1._framework.devices import device_name, merge_devices
from graphmill.v1._framework.op_schema import find_schema
from graphmill.v1._framework.operation import Operation

GRADIENT_TYPE_ATTR = "_gradient_op_type"


class BuildBlocks:
    """A graph's `with` blocks. Each thread has its own."""

    _core: _core.Graph
    _state: BuildState

    def unique_name(self, name: str, mark_as_used: bool = True) -> str:
        """Returns `name` within the current name scope, with a number added if it is taken."""
        return self._core.unique_name(self._state.name_prefix + name, bool(mark_as_used))

    def get_name_scope(self) -> str:
        """Returns the current name scope, without a slash at its end."""
        return self._state.name_prefix[:-1]

    @contextlib.contextmanager
    def name_scope(self, name: str | None) -> Iterator[str]:
        """Prefixes the names of new operations. A name that ends in "/" re-enters that scope, and None leaves all."""
        prefix = self._state.prefix_for(self._core, name)
        with self._state.changed(name_prefix=prefix):
            yield prefix

    def control_dependencies(self, control_inputs: Iterable[Any] | None) -> AbstractContextManager[None]:
        """Makes new operations run after these. None lifts all such blocks, and leaves any branch or loop."""
        if control_inputs is None:
            return self._state.changed(control_blocks=(), context=None)
        block = ControlBlock([self._as_operation(element)._id for element in control_inputs], set())
        return self._within_block(block)

    @contextlib.contextmanager
    def device(self, device_name_or_function: Any) -> Iterator[None]:
        """Records a device for new operations: a name, or a function of the operation. None lifts all such blocks."""
        device = device_name_or_function
        if device is not None and not callable(device):
            device = merge_devices("", device_name(device))
        with self._state.changed(devices=() if device is None else (*self._state.devices, device)):
            yield

    @contextlib.contextmanager
    def colocate_with(self, op: Any, ignore_existing: bool = False) -> Iterator[None]:
        """Gives new operations the device of `op`."""
        if op is None and not ignore_existing:
            raise ValueError("colocate_with needs an operation, unless ignore_existing is True.")
        outer = () if ignore_existing else self._state.colocations
        added = () if op is None else (self._as_operation(op),)
        with self._state.changed(devices=(), colocations=(*outer, *added)):
            yield

    @contextlib.contextmanager
    def container(self, container_name: str) -> Iterator[str]:
        """Records a container for new variables and other stateful operations."""
        with self._state.changed(container=container_name):
            yield container_name

    @contextlib.contextmanager
    def gradient_override_map(self, op_type_map: dict[str, str]) -> Iterator[None]:
        """Gives new operations of each key's type the gradient that is registered under its value."""
        if not isinstance(op_type_map, dict) or not all(
            isinstance(name, str) for pair in op_type_map.items() for name in pair
        ):
            raise TypeError(f"op_type_map must be a dict from op types to gradient names, but got {op_type_map!r}.")
        with self._state.changed(gradient_overrides={**self._state.gradient_overrides, **op_type_map}):
            yield

    def _as_operation(self, element: Any) -> Operation:
        raise NotImplementedError

    def _scope_attrs(self, op_type: str) -> dict[str, Attr]:
        state = self._state
        attrs = {}
        if op_type in state.gradient_overrides:
            attrs[GRADIENT_TYPE_ATTR] = infer_attr(state.gradient_overrides[op_type])
        if state.colocations:
            groups = {group for op in state.colocations for group in op.colocation_groups()}
            attrs["_class"] = (AttrKind.STRING, True, sorted(groups))
        if state.container and (schema := find_schema(op_type)) is not None and "container" in schema.attrs:
            attrs["container"] = infer_attr(state.container)
        return attrs

    @contextlib.contextmanager
    def _within_block(self, block: ControlBlock) -> Iterator[None]:
        with self._state.changed(control_blocks=(*self._state.control_blocks, block)):
            yield
