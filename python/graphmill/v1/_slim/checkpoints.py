"""tf.contrib.framework's functions on checkpoints."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._checkpoints.saveables import key_of
from graphmill.v1._checkpoints.state import PathLike
from graphmill.v1._slim.names import framework_export

_export = framework_export("variables")
_export_utility = framework_export()


@_export_utility
def load_checkpoint(filepattern: PathLike) -> Any:
    """Opens the checkpoint with this prefix, or the latest one of this folder."""
    return tf.train.load_checkpoint(filepattern)


@_export_utility
def load_variable(checkpoint_dir: PathLike, name: str) -> Any:
    """Returns one tensor of a checkpoint, or of a folder's latest."""
    return tf.train.load_variable(checkpoint_dir, name)


@_export_utility
def list_variables(checkpoint_dir: PathLike) -> Any:
    """Returns the sorted keys of a checkpoint, or of a folder's latest, each with its shape."""
    return tf.train.list_variables(checkpoint_dir)


@_export_utility
def init_from_checkpoint(checkpoint_dir: PathLike, assignment_map: Mapping[str, Any]) -> None:
    """The older name of tf.train.init_from_checkpoint."""
    tf.train.init_from_checkpoint(checkpoint_dir, assignment_map)


def _by_key(var_list: Any) -> dict[str, list[Any]]:
    pairs = var_list.items() if isinstance(var_list, Mapping) else ((key_of(item), item) for item in var_list)
    groups: dict[str, list[Any]] = {}
    for key, item in pairs:
        groups.setdefault(key, []).extend([item] if isinstance(item, tf.Variable) else item)
    return groups


def _stored_only(groups: dict[str, list[Any]], reader: Any) -> dict[str, list[Any]]:
    for key in groups:
        if not reader.has_tensor(key):
            tf.logging.warning("The checkpoint has no %s, so that is not restored.", key)
    return {key: parts for key, parts in groups.items() if reader.has_tensor(key)}


def _part_of(whole: Any, variable: Any, key: str) -> Any:
    info = variable._save_slice_info
    shape = variable.shape if info is None else tf.TensorShape(info.full_shape)
    if not shape.is_compatible_with(getattr(whole, "shape", ())):
        raise ValueError(f"{key} has shape {whole.shape} in the checkpoint, but its variable has shape {shape}.")
    if info is None:
        return whole
    return whole[tuple(slice(start, start + length) for start, length in zip(info.var_offset, info.var_shape))]


@_export
def assign_from_checkpoint(
    model_path: PathLike, var_list: Any, ignore_missing_vars: bool = False
) -> tuple[Any, dict[Any, Any]]:
    """Reads a list of variables, or a dict of them by key, now. Returns an op that sets them, and its feeds."""
    reader = tf.train.NewCheckpointReader(model_path)
    groups = _stored_only(_by_key(var_list), reader) if ignore_missing_vars else _by_key(var_list)
    assignments, feeds = [], {}
    for key, parts in groups.items():
        try:
            whole = reader.get_tensor(key)
        except tf.errors.NotFoundError as error:
            raise ValueError(f"Checkpoint is missing variable [{key}]. {error.message}") from None
        for part in parts:
            placeholder = tf.placeholder(part.dtype.base_dtype, part.shape, f"placeholder/{part.op.name}")
            assignments.append(part.assign(placeholder))
            feeds[placeholder] = _part_of(whole, part, key)
    return tf.group(*assignments), feeds


@_export
def assign_from_checkpoint_fn(
    model_path: PathLike, var_list: Any, ignore_missing_vars: bool = False, reshape_variables: bool = False
) -> Callable[[Any], None] | None:
    """Returns a function that restores a list of variables, or a dict of them by key, in a session.

    It returns None if `ignore_missing_vars` leaves none.
    """
    if not var_list:
        raise ValueError("var_list cannot be empty.")
    if ignore_missing_vars:
        groups = _stored_only(_by_key(var_list), tf.train.NewCheckpointReader(model_path))
        var_list = {key: parts if parts[0]._save_slice_info else parts[0] for key, parts in groups.items()}
        if not var_list:
            return None
    saver = tf.train.Saver(var_list, reshape=reshape_variables)
    return lambda session: saver.restore(session, model_path)
