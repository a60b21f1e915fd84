"""tf.train.Saver."""

from __future__ import annotations

import numbers
import os
import time
from collections.abc import Iterable
from typing import Any

from graphmill import _core
from graphmill import v1 as tf
from graphmill.v1._checkpoints.builder import V2, BaseSaverBuilder, BulkSaverBuilder
from graphmill.v1._checkpoints.state import PathLike, state_file_name
from graphmill.v1._framework.errors import OpError
from graphmill.v1._framework.graph import get_default_graph
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._protos import messages
from graphmill.v1._util.locks import ProcessLocks

SECONDS_PER_HOUR = 3600
_NAME_FIELDS = ("filename_tensor_name", "save_tensor_name", "restore_op_name")


def step_number(session: Any, step: Any) -> int:
    """Returns a step that is given as a number, a tensor, a variable or a tensor's name."""
    return int(step if isinstance(step, numbers.Integral) else session.run(step))


def _require_session(session: object) -> None:
    if not isinstance(session, tf.Session):
        advice = " Inside a MonitoredSession, save with a CheckpointSaverHook." if hasattr(session, "run") else ""
        raise TypeError(f"'sess' must be a Session, but it is {session!r}.{advice}")


class Saver:
    """Adds ops that write variables to a checkpoint and read them back, and runs those.

    `var_list` is a list, or a dict from keys in the checkpoint to variables; by default it is all global variables and
    SAVEABLE_OBJECTS. Of the checkpoints that this Saver writes, it keeps the newest `max_to_keep` (None for all) and
    one in every `keep_checkpoint_every_n_hours`. With `reshape`, a stored tensor need only have the variable's size.
    A `saver_def` names ops that the graph already has. With `defer_build`, ops are added only by `build`.
    """

    @entry_point
    def __init__(
        self,
        var_list: Any = None,
        reshape: bool = False,
        sharded: bool = False,
        max_to_keep: int | None = 5,
        keep_checkpoint_every_n_hours: float | None = 10000.0,
        name: str | None = None,
        restore_sequentially: bool = False,
        saver_def: Any = None,
        builder: BaseSaverBuilder | None = None,
        defer_build: bool = False,
        allow_empty: bool = False,
        write_version: int = V2,
        pad_step_number: bool = False,
        save_relative_paths: bool = False,
        filename: str | None = None,
    ) -> None:
        if defer_build and var_list:
            raise ValueError("With defer_build, the Saver finds its variables in build(), so var_list must be None.")
        if saver_def is not None and not isinstance(saver_def, messages.SaverDef):
            raise ValueError(f"saver_def must be a tf.train.SaverDef, not {saver_def!r}.")
        # Programs read and set these under TensorFlow's names.
        self._var_list = var_list
        self._reshape = reshape
        self._sharded = sharded
        self._max_to_keep = max_to_keep
        self._keep_checkpoint_every_n_hours = keep_checkpoint_every_n_hours
        self._name = name
        self._restore_sequentially = restore_sequentially
        self.saver_def: Any = saver_def
        self._builder = builder
        self._allow_empty = allow_empty
        self._write_version = write_version
        self._pad_step_number = pad_step_number
        self._save_relative_paths = save_relative_paths
        self._filename = filename
        self._is_built = False
        self._history = _core.CheckpointHistory()
        self._saving = ProcessLocks()
        if not defer_build:
            self.build()

    @entry_point
    def build(self) -> None:
        """Adds the ops, unless that has been done."""
        if self._is_built:
            return
        if self.saver_def is None:
            self.saver_def = self._add_ops()
        elif self._name:
            self.saver_def = _renamed(self.saver_def, lambda name: f"{self._name}/{name}")
        elif not (self.saver_def.save_tensor_name and self.saver_def.restore_op_name):
            raise ValueError(f"saver_def must have a save_tensor_name and a restore_op_name: {self.saver_def}")
        self._is_built = True

    def _add_ops(self) -> Any:
        if self._var_list is None:
            self._var_list = tf.global_variables() + get_default_graph().get_collection(GraphKeys.SAVEABLE_OBJECTS)
        if not isinstance(self._var_list, tf.Variable) and not self._var_list:
            if self._allow_empty:
                return None
            raise ValueError(
                "No variables to save. A Saver takes those that exist when it is made, so make it after the model, "
                "and in the same graph."
            )
        return (self._builder or BulkSaverBuilder(self._write_version)).build(
            self._var_list,
            reshape=self._reshape,
            sharded=self._sharded,
            max_to_keep=self._max_to_keep,
            keep_checkpoint_every_n_hours=self._keep_checkpoint_every_n_hours,
            name=self._name,
            restore_sequentially=self._restore_sequentially,
            filename=self._filename,
        )

    def _require_built(self, action: str) -> None:
        if not self._is_built:
            raise RuntimeError(f"`build()` should be called before {action}, since this Saver has defer_build=True.")

    def as_saver_def(self) -> Any:
        """Returns the SaverDef that names this Saver's ops."""
        return self.saver_def

    def to_proto(self, export_scope: str | None = None) -> Any:
        """Returns the SaverDef with `export_scope` taken off its names, or None if they lie outside that."""
        if export_scope is None or self.saver_def is None:
            return self.saver_def
        scope = export_scope.removesuffix("/") + "/"
        if not all(getattr(self.saver_def, field).startswith(scope) for field in _NAME_FIELDS):
            return None
        return _renamed(self.saver_def, lambda name: name.removeprefix(scope))

    @staticmethod
    def from_proto(saver_def: Any, import_scope: str | None = None) -> Saver:
        """Returns a Saver for ops that were imported under `import_scope`."""
        return Saver(saver_def=saver_def, name=import_scope)

    @property
    def last_checkpoints(self) -> list[str]:
        """The checkpoints that count towards `max_to_keep`, oldest first."""
        return [path for path, _ in self._history.entries]

    def set_last_checkpoints(self, last_checkpoints: Iterable[str]) -> None:
        """Replaces those, as if they had just been saved."""
        self._history.entries = [(path, time.time()) for path in last_checkpoints]

    def set_last_checkpoints_with_time(self, last_checkpoints_with_time: Iterable[tuple[str, float]]) -> None:
        """Replaces those with pairs of a path and the time at which it was saved."""
        self._history.entries = [(path, seconds) for path, seconds in last_checkpoints_with_time]

    def recover_last_checkpoints(self, checkpoint_paths: Iterable[PathLike]) -> None:
        """Replaces those with the checkpoints of an earlier run, as far as they exist."""
        self._history.recover_paths([os.fsdecode(path) for path in checkpoint_paths])

    @entry_point
    def save(
        self,
        sess: Any,
        save_path: PathLike,
        global_step: Any = None,
        latest_filename: str | None = None,
        meta_graph_suffix: str = "meta",
        write_meta_graph: bool = True,
        write_state: bool = True,
        strip_default_attrs: bool = False,
        save_debug_info: bool = False,
    ) -> str | None:
        """Writes a checkpoint and the graph, and returns the path to restore from: `save_path`, and then the step.

        It lists the checkpoint in the file `latest_filename` of that folder. If it fails or is killed, the latest
        checkpoint that is listed there is whole.
        """
        self._require_built("save")
        _require_session(sess)
        prefix = os.fsdecode(save_path)
        if global_step is not None:
            prefix += f"-{step_number(sess, global_step):0{8 if self._pad_step_number else 1}d}"
        state_name = state_file_name(prefix, latest_filename)
        if self.saver_def is None:
            return None
        late_errors: list[Exception] = []

        def write(staged: str) -> str:
            written = self._write(sess, staged)
            try:
                if write_meta_graph:
                    with sess.graph.as_default():
                        options: dict[str, Any] = {
                            "strip_default_attrs": strip_default_attrs,
                            "save_debug_info": save_debug_info,
                        }
                        self.export_meta_graph(f"{staged}.{meta_graph_suffix}", **options)
            except (OpError, OSError):
                raise
            except Exception as error:  # A graph that cannot be exported is no reason to lose the variables.
                late_errors.append(error)
            return written

        with self._saving.own():
            self._history.max_to_keep = self.saver_def.max_to_keep
            self._history.preserve_interval = self.saver_def.keep_checkpoint_every_n_hours * SECONDS_PER_HOUR
            relative = bool(self._save_relative_paths)
            path = self._history.save(prefix, write, state_name, bool(write_state), relative, meta_graph_suffix)
        if late_errors:
            raise late_errors[0]
        return path

    def _write(self, session: Any, prefix: str) -> str:
        return os.fsdecode(session.run(self.saver_def.save_tensor_name, {self.saver_def.filename_tensor_name: prefix}))

    @entry_point
    def restore(self, sess: Any, save_path: PathLike | None) -> None:
        """Gives the variables their values from a checkpoint, so they need no initialising. A failure changes none."""
        self._require_built("restore")
        if self.saver_def is None:
            return
        if save_path is None:
            raise ValueError(
                "Can't load save_path when it is None. tf.train.latest_checkpoint gives None if its folder has no file "
                "named 'checkpoint', or lacks the checkpoint that this file names."
            )
        tf.logging.info("Restoring parameters from %s", os.fsdecode(save_path))
        restore = sess.graph.as_graph_element(self.saver_def.restore_op_name)
        restore = getattr(restore, "op", restore)
        prefix = sess.graph.as_graph_element(self.saver_def.filename_tensor_name)
        feeds = _core.restore_feeds(
            sess.graph, restore, prefix, os.fsdecode(save_path), getattr(sess, "_is_confined", False)
        )
        settled = os.fsdecode(feeds[prefix])
        _core.call_while_loading(os.path.dirname(settled), [settled], lambda: sess.run(restore, feeds))

    @entry_point
    def export_meta_graph(
        self,
        filename: PathLike | None = None,
        collection_list: Iterable[str] | None = None,
        as_text: bool = False,
        export_scope: str | None = None,
        clear_devices: bool = False,
        clear_extraneous_savers: bool = False,
        strip_default_attrs: bool = False,
        save_debug_info: bool = False,
    ) -> Any:
        """Does what tf.train.export_meta_graph does for the default graph, with this Saver as the graph's."""
        return tf.train.export_meta_graph(
            filename=filename,
            saver_def=self.saver_def,
            collection_list=collection_list,
            as_text=as_text,
            export_scope=export_scope,
            clear_devices=clear_devices,
            clear_extraneous_savers=clear_extraneous_savers,
            strip_default_attrs=strip_default_attrs,
            save_debug_info=save_debug_info,
        )


def _renamed(saver_def: Any, rename: Any) -> Any:
    copy = messages.SaverDef()
    copy.CopyFrom(saver_def)
    for field in _NAME_FIELDS:
        setattr(copy, field, rename(getattr(copy, field)))
    return copy
