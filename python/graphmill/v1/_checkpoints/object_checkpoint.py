"""tf.train.Checkpoint."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from typing import Any

from graphmill import _core
from graphmill import v1 as tf
from graphmill.v1._checkpoints.object_graph import OBJECT_GRAPH_KEY, AutoTrackable, ObjectGraph, is_trackable
from graphmill.v1._checkpoints.restore_status import RestoreStatus, given_or_default
from graphmill.v1._checkpoints.saveables import Resource, SaveableObject, SaveSpec
from graphmill.v1._checkpoints.saver import Saver
from graphmill.v1._checkpoints.state import STATE_FILE, PathLike
from graphmill.v1._framework.tracebacks import entry_point


class _Description(SaveableObject):
    """The serialized TrackableObjectGraph, which is saved but restores nothing."""

    def __init__(self, serialized: bytes) -> None:
        tensor = tf.constant(serialized)
        super().__init__(tensor, [SaveSpec(tensor, "", OBJECT_GRAPH_KEY)], OBJECT_GRAPH_KEY)

    def restore(self, restored_tensors: Any, restored_shapes: Any) -> Any:
        return tf.no_op()


class Checkpoint(AutoTrackable):
    """Saves the variables that its attributes lead to, under keys that follow those attributes and not their names.

    An attribute may be a variable, a layer, an optimizer, a template, a mutable table, an iterator, another
    Checkpoint, or a list or dict of those. An optimizer's slots are saved for the variables that are.
    """

    def __init__(self, **kwargs: Any) -> None:
        self._savers: dict[object, Saver] = {}
        self._save_counter: Any = None
        self._counting: Any = None
        for name, value in sorted(kwargs.items()):
            if not is_trackable(value) and not isinstance(value, (list, tuple, dict)):
                raise ValueError(
                    f"`Checkpoint` was expecting a trackable object, such as a variable, a layer or an optimizer, but "
                    f"{name} is {value!r}. To save a number, keep it in a tf.Variable."
                )
            setattr(self, name, value)

    def _checkpoint_children(self) -> Iterator[tuple[str, Any]]:
        yield from ((name, value) for name, value in vars(self).items() if name not in ("_save_counter", "_counting"))
        yield "save_counter", getattr(self, "_save_counter", None)

    @property
    def save_counter(self) -> Any:
        """The variable that counts the calls of `save`, and is saved along with the others."""
        if self._save_counter is None:
            with tf.init_scope():
                self._save_counter = tf.Variable(0, False, name="save_counter", dtype=tf.int64, use_resource=True)
                self._counting = self._save_counter.assign_add(1), self._save_counter.is_initialized()
        return self._save_counter

    def _saver_for(self, variables: Mapping[str, Any], description: bytes | None = None) -> Saver:
        """Adds ops only for a set of variables that it has not met."""
        identity = (description, *((key, id(variable)) for key, variable in variables.items()))
        if identity not in self._savers:
            graphs = (item.graph for item in variables.values() if not isinstance(item, Resource))
            graph = next(graphs, tf.get_default_graph())
            with graph.as_default(), tf.init_scope():
                extra = {} if description is None else {OBJECT_GRAPH_KEY: _Description(description)}
                resources = {
                    key: item._saveable_under(key) for key, item in variables.items() if isinstance(item, Resource)
                }
                self._savers[identity] = Saver({**variables, **resources, **extra})
        return self._savers[identity]

    def _count(self, session: Any) -> int:
        with session.graph.as_default():
            counter = self.save_counter
        increment, is_initialized = self._counting
        if not session.run(is_initialized):
            session.run(counter.initializer)
        return int(session.run(increment))

    def _write(self, prefix: PathLike, session: Any, history: _core.CheckpointHistory | None) -> str:
        objects = ObjectGraph(self, session.graph)
        saver = self._saver_for(objects.variables, objects.proto.SerializeToString())
        os.makedirs(os.path.dirname(prefix) or ".", exist_ok=True)
        return (history or _core.CheckpointHistory()).save(
            os.fsdecode(prefix), lambda staged: saver._write(session, staged), STATE_FILE, bool(history), True, "meta"
        )

    @entry_point
    def write(self, file_prefix: PathLike, session: Any = None) -> str:
        """Writes a checkpoint with just this prefix, without counting or listing it, and returns the prefix."""
        return self._write(file_prefix, given_or_default(session), None)

    @entry_point
    def save(self, file_prefix: PathLike, session: Any = None) -> str:
        """Writes a checkpoint that is numbered by `save_counter`, lists it as the latest, and returns its prefix."""
        session = given_or_default(session)
        return self._write(f"{os.fsdecode(file_prefix)}-{self._count(session)}", session, _core.CheckpointHistory())

    @entry_point
    def restore(self, save_path: PathLike | None) -> RestoreStatus:
        """Opens a checkpoint, if one is given. The result's `run_restore_ops` or `initialize_or_restore` restores."""
        status = RestoreStatus(self, save_path)
        _ = self.save_counter  # From here on it is among the global variables, which a program may now initialise.
        return status
