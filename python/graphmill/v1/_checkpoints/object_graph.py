"""The objects that a tf.train.Checkpoint reaches through attributes, and their description in a checkpoint."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from graphmill.v1._checkpoints.saveables import Resource, key_of
from graphmill.v1._layers.base import BaseLayer
from graphmill.v1._protos import messages
from graphmill.v1._train.optimizer import Optimizer
from graphmill.v1._variables.partitioned_variable import PartitionedVariable
from graphmill.v1._variables.template import Template
from graphmill.v1._variables.variable import Variable

OBJECT_GRAPH_KEY = "_CHECKPOINTABLE_OBJECT_GRAPH"
_VALUE = "VARIABLE_VALUE"
_VARIABLES = (Variable, PartitionedVariable)


class AutoTrackable:
    """An object whose attributes a tf.train.Checkpoint follows."""

    def _checkpoint_children(self) -> Iterator[tuple[str, Any]]:
        return iter(vars(self).items())


def is_trackable(value: object) -> bool:
    """Whether a checkpoint can follow this object. A list, tuple or dict counts if anything in it does."""
    return _is_trackable(value, set())


def _is_trackable(value: object, seen: set[int]) -> bool:
    if not isinstance(value, (list, tuple, Mapping)):
        return isinstance(value, (*_VARIABLES, Resource, AutoTrackable, BaseLayer, Optimizer, Template))
    if id(value) in seen:
        return False
    seen.add(id(value))
    return any(_is_trackable(item, seen) for item in (value.values() if isinstance(value, Mapping) else value))


def _named_parts(owner: Any, graph: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(owner, (AutoTrackable, BaseLayer)):
        yield from owner._checkpoint_children()
    elif isinstance(owner, Optimizer):
        owned = ((name, variable) for (name, _), variable in owner._non_slot_dict.items() if variable.graph is graph)
        yield from sorted(owned, key=lambda pair: pair[0])
    elif isinstance(owner, Template):
        scope = owner.variable_scope_name or ""
        yield from ((variable.op.name.removeprefix(scope), variable) for variable in owner.global_variables)
    elif isinstance(owner, Mapping):
        yield from sorted(owner.items(), key=lambda pair: str(pair[0]))
    elif isinstance(owner, (list, tuple)):
        yield from ((str(index), item) for index, item in enumerate(owner))


def children_of(owner: Any, graph: Any) -> dict[str, Any]:
    """Returns the objects that one depends on, by name."""
    children: dict[str, Any] = {}
    for name, value in _named_parts(owner, graph):
        if is_trackable(value):
            if not isinstance(name, str):
                raise ValueError(f"A dict in a checkpoint needs strings as keys, but one has the key {name!r}.")
            children.setdefault(name, value)
    return children


def slots_of(optimizer: Optimizer, variable: Any) -> dict[str, Any]:
    """Returns an optimizer's slots for one variable, by name."""
    slots = {name: optimizer.get_slot(variable, name) for name in optimizer.get_slot_names()}
    return {name: slot for name, slot in slots.items() if slot is not None}


def _attribute_of(value: object) -> str | None:
    """Returns the name of an object's own state, if it has any."""
    if isinstance(value, Resource):
        return value._checkpoint_attribute
    return _VALUE if isinstance(value, _VARIABLES) else None


def _escaped(name: str) -> str:
    return name.replace(".", "..").replace("/", ".S")


class ObjectGraph:
    """All that a root reaches, breadth first, so that each variable's key follows the shortest path to it."""

    def __init__(self, root: Any, graph: Any) -> None:
        self.proto = messages.TrackableObjectGraph()
        self.variables: dict[str, Any] = {}  # By key. Tables and iterators count too.
        self._objects: list[tuple[Any, str]] = []  # With their paths.
        self._numbers: dict[int, int] = {}
        self._add(root, "")
        for number, (owner, path) in enumerate(self._objects):  # The list grows meanwhile.
            for name, child in children_of(owner, graph).items():
                child_number = self._add(child, f"{path}/{_escaped(name)}" if path else _escaped(name))
                self.proto.nodes[number].children.add(node_id=child_number, local_name=name)
        reached = list(enumerate(self._objects))
        for number, (owner, path) in reached:
            if isinstance(owner, Optimizer):
                self._add_slots(number, owner, path, reached)

    def _add(self, value: Any, path: str) -> int:
        if id(value) not in self._numbers:
            self._numbers[id(value)] = len(self._objects)
            self._objects.append((value, path))
            node = self.proto.nodes.add()
            if attribute := _attribute_of(value):
                key = f"{path}/.ATTRIBUTES/{attribute}"
                full_name = key_of(value) if attribute == _VALUE else ""
                node.attributes.add(name=attribute, full_name=full_name, checkpoint_key=key)
                self.variables[key] = value
        return self._numbers[id(value)]

    def _add_slots(self, number: int, optimizer: Optimizer, path: str, reached: list[Any]) -> None:
        for variable_number, (variable, variable_path) in reached:
            for name, slot in slots_of(optimizer, variable).items() if isinstance(variable, Variable) else ():
                slot_number = self._add(slot, f"{variable_path}/.OPTIMIZER_SLOT/{path}/{_escaped(name)}")
                self.proto.nodes[number].slot_variables.add(
                    original_variable_node_id=variable_number, slot_name=name, slot_variable_node_id=slot_number
                )


def match_objects(root: Any, graph: Any, stored: Any) -> dict[str, Any]:
    """Walks the root's objects and a stored TrackableObjectGraph together, and returns the variables by their keys."""
    matched = {0: root}
    pending = [0]
    for number in pending:  # The list grows meanwhile.
        children = children_of(matched[number], graph)
        for child in stored.nodes[number].children:
            if child.local_name in children and child.node_id not in matched:
                matched[child.node_id] = children[child.local_name]
                pending.append(child.node_id)
    for number in pending:
        for slot in stored.nodes[number].slot_variables if isinstance(matched[number], Optimizer) else ():
            variable = matched.get(slot.original_variable_node_id)
            if isinstance(variable, Variable):
                matched[slot.slot_variable_node_id] = slots_of(matched[number], variable).get(slot.slot_name)
    keys = {
        id(value): (attribute.checkpoint_key, value)
        for number, value in reversed(matched.items())
        for attribute in stored.nodes[number].attributes
        if attribute.name == _attribute_of(value)
    }
    return dict(keys.values())


def variable_keys(stored: Any) -> list[str]:
    """Returns the keys of all variables in a stored TrackableObjectGraph."""
    return [
        attribute.checkpoint_key for node in stored.nodes for attribute in node.attributes if attribute.name == _VALUE
    ]
