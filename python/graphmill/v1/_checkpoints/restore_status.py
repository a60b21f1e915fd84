"""What tf.train.Checkpoint.restore returns."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from graphmill import v1 as tf
from graphmill.v1._checkpoints.object_graph import OBJECT_GRAPH_KEY, ObjectGraph, match_objects, variable_keys
from graphmill.v1._checkpoints.reader import CheckpointReader
from graphmill.v1._checkpoints.saveables import Resource, key_of
from graphmill.v1._checkpoints.state import PathLike
from graphmill.v1._framework.errors import DataLossError
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._protos import messages

if TYPE_CHECKING:
    from graphmill.v1._checkpoints.object_checkpoint import Checkpoint


def given_or_default(session: Any) -> Any:
    """Returns the session, or else the default one."""
    session = session or tf.get_default_session()
    if session is None:
        raise ValueError("There is no default session. Pass session=, or call this inside `with tf.Session():`.")
    return session


def _stored_objects(reader: CheckpointReader) -> Any:
    if not reader.has_tensor(OBJECT_GRAPH_KEY):
        return None
    stored = messages.TrackableObjectGraph.FromString(reader.get_tensor(OBJECT_GRAPH_KEY))
    numbers = [0, *(child.node_id for node in stored.nodes for child in node.children)]
    numbers += (slot.slot_variable_node_id for node in stored.nodes for slot in node.slot_variables)
    if not all(0 <= number < len(stored.nodes) for number in numbers):
        raise DataLossError(None, None, f"The objects of {reader._core.prefix!r} refer to one that it does not have.")
    return stored


class RestoreStatus:
    """Matches a checkpoint with the objects as they are at each call, so those made after `restore` count too.

    A checkpoint that a Saver wrote is matched by the variables' names.
    """

    def __init__(self, root: Checkpoint, save_path: PathLike | None) -> None:
        self._root = root
        self._reader = None if save_path is None else CheckpointReader(save_path)
        self._stored = None if self._reader is None else _stored_objects(self._reader)

    def _required_reader(self) -> CheckpointReader:
        if self._reader is None:
            raise AssertionError("No checkpoint specified (save_path=None), so nothing is restored.")
        return self._reader

    def _variables(self) -> list[Any]:
        reached = ObjectGraph(self._root, self._root.save_counter.graph).variables.values()
        return [item for item in reached if not isinstance(item, Resource)]

    def _matched(self) -> dict[str, Any]:
        reader = self._required_reader()
        if self._stored is not None:
            return match_objects(self._root, self._root.save_counter.graph, self._stored)
        return {key_of(variable): variable for variable in self._variables() if reader.has_tensor(key_of(variable))}

    def _unmatched(self) -> list[Any]:
        matched = set() if self._reader is None else set(map(id, self._matched().values()))
        return [variable for variable in self._variables() if id(variable) not in matched]

    @entry_point
    def assert_existing_objects_matched(self) -> RestoreStatus:
        """Raises AssertionError unless the checkpoint has every variable that exists so far."""
        prefix = self._required_reader()._core.prefix
        is_optional = self._stored is None  # A Saver knows of no counter.
        names = [item.name for item in self._unmatched() if not (is_optional and item is self._root.save_counter)]
        if names:
            raise AssertionError(f"Some Python objects were not bound to values in {prefix!r}: {names}")
        return self

    @entry_point
    def assert_consumed(self) -> RestoreStatus:
        """Raises AssertionError unless the variables and the checkpoint's values match one to one."""
        matched = self._matched()
        unused = [] if self._stored is None else [key for key in variable_keys(self._stored) if key not in matched]
        if unused:
            raise AssertionError(f"Unresolved object in checkpoint: no variable takes {unused}")
        return self.assert_existing_objects_matched()

    @entry_point
    def assert_nontrivial_match(self) -> RestoreStatus:
        """Raises AssertionError unless some variable other than the save counter matches."""
        if all(variable is self._root.save_counter for variable in self._matched().values()):
            keys = sorted(self._required_reader().get_variable_to_shape_map())
            raise AssertionError(f"Nothing except the root object matched a checkpointed value. The keys are {keys}.")
        return self

    def expect_partial(self) -> RestoreStatus:
        """Says that some of the checkpoint is meant to go unused, which graphmill never warns about."""
        return self

    @entry_point
    def run_restore_ops(self, session: Any = None) -> None:
        """Restores the variables that match."""
        matched = self._matched()
        if self._stored is None:  # By name, a missing variable is an error, as it is for a Saver.
            matched.update((key_of(item), item) for item in self._unmatched() if item is not self._root.save_counter)
        if matched:
            self._root._saver_for(matched).restore(given_or_default(session), self._required_reader()._core.prefix)

    @entry_point
    def initialize_or_restore(self, session: Any = None) -> None:
        """Restores the variables that match, and initialises the others."""
        if self._reader is not None:
            self.run_restore_ops(session)
        parts = [part for item in self._unmatched() for part in ([item] if isinstance(item, tf.Variable) else item)]
        given_or_default(session).run([part.initializer for part in parts])
