"""Which checkpoints a folder holds, and the `checkpoint` file that lists them."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator
from typing import Any, Callable, Union

from graphmill import _core
from graphmill import v1 as tf
from graphmill.v1._framework.errors import OpError
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._protos import messages

PathLike = Union[str, bytes, "os.PathLike[str]"]
STATE_FILE = "checkpoint"


def _to_proto(state: _core.CheckpointState) -> Any:
    return messages.CheckpointState(
        model_checkpoint_path=state.latest,
        all_model_checkpoint_paths=state.all,
        all_model_checkpoint_timestamps=state.times,
        last_preserved_timestamp=state.last_preserved_time,
    )


def _stored_state(
    folder: PathLike, latest: PathLike, paths: Iterable[PathLike] | None, times: Any, preserved: float | None
) -> _core.CheckpointState:
    state = _core.CheckpointState(
        os.fsdecode(latest), [os.fsdecode(path) for path in paths or ()], list(times or ()), preserved or 0
    )
    return state.as_stored(os.fsdecode(folder), False)


def _is_checkpoint(prefix: str) -> bool:
    return _core.checkpoint_time(prefix) is not None


def read_state(folder: PathLike, file_name: str | None = None) -> _core.CheckpointState | None:
    """Returns a folder's state, or None if it has none or that cannot be read."""
    try:
        return _core.read_checkpoint_state(os.fsdecode(folder), file_name or STATE_FILE)
    except OpError as error:
        tf.logging.warning("The list of checkpoints is ignored. %s", error.message)
        return None


def state_file_name(prefix: str, latest_filename: str | None) -> str:
    """Returns the name of the state file that goes with a new checkpoint, after checking that it is free."""
    name = latest_filename or STATE_FILE
    if os.path.dirname(name):
        raise ValueError(f"'latest_filename' must not contain path components, but it is {name!r}.")
    if os.path.basename(prefix) == name:
        raise ValueError(
            f"'latest_filename' collides with 'save_path': the file {name!r} lists a folder's checkpoints, so "
            f"{prefix!r} cannot be one. Save under another name, such as 'model'."
        )
    return name


@entry_point
def get_checkpoint_state(checkpoint_dir: PathLike, latest_filename: str | None = None) -> Any:
    """Returns the CheckpointState of a folder, with paths from the working directory, or None if it has none."""
    state = read_state(checkpoint_dir, latest_filename)
    return None if state is None else _to_proto(state)


@entry_point
def latest_checkpoint(checkpoint_dir: PathLike, latest_filename: str | None = None) -> str | None:
    """Returns the prefix of the checkpoint that the folder's state file calls the latest, or None if there is none."""
    state = read_state(checkpoint_dir, latest_filename)
    if state is None:
        return None
    if _is_checkpoint(state.latest):
        return state.latest
    moved = os.path.join(os.fsdecode(checkpoint_dir), state.latest.replace("\\", "/").rpartition("/")[2])
    advice = f" It seems to have been moved: restore from {moved!r}." if _is_checkpoint(moved) else ""
    tf.logging.error("The latest checkpoint is listed as %r, which does not exist.%s", state.latest, advice)
    return None


@entry_point
def generate_checkpoint_state_proto(
    save_dir: PathLike,
    model_checkpoint_path: PathLike,
    all_model_checkpoint_paths: Iterable[PathLike] | None = None,
    all_model_checkpoint_timestamps: Iterable[float] | None = None,
    last_preserved_timestamp: float | None = None,
) -> Any:
    """Returns the CheckpointState that `update_checkpoint_state` would write."""
    times, preserved = all_model_checkpoint_timestamps, last_preserved_timestamp
    return _to_proto(_stored_state(save_dir, model_checkpoint_path, all_model_checkpoint_paths, times, preserved))


@entry_point
def update_checkpoint_state(
    save_dir: PathLike,
    model_checkpoint_path: PathLike,
    all_model_checkpoint_paths: Iterable[PathLike] | None = None,
    latest_filename: str | None = None,
    all_model_checkpoint_timestamps: Iterable[float] | None = None,
    last_preserved_timestamp: float | None = None,
) -> None:
    """Replaces a folder's state file. The paths are oldest first, and `model_checkpoint_path` is the latest."""
    path = os.path.join(os.fsdecode(save_dir), latest_filename or STATE_FILE)
    if os.path.abspath(path) == os.path.abspath(os.fsdecode(model_checkpoint_path)):
        raise RuntimeError(f"The checkpoint {path!r} has the name of the state file, which would overwrite it.")
    times, preserved = all_model_checkpoint_timestamps, last_preserved_timestamp
    state = _stored_state(save_dir, model_checkpoint_path, all_model_checkpoint_paths, times, preserved)
    _core.write_checkpoint_state(path, state)


@entry_point
def checkpoint_exists(checkpoint_prefix: PathLike) -> bool:
    """Returns whether there is a checkpoint of either version with this prefix. As in TensorFlow, a folder counts."""
    prefix = os.fsdecode(checkpoint_prefix)
    return _is_checkpoint(prefix) or (os.path.isdir(prefix) and not prefix.endswith("/"))


@entry_point
def get_checkpoint_mtimes(checkpoint_prefixes: Iterable[PathLike]) -> list[float]:
    """Returns when each of the checkpoints that exist was written, in seconds since 1970."""
    times = (_core.checkpoint_time(os.fsdecode(prefix)) for prefix in checkpoint_prefixes)
    return [seconds for seconds in times if seconds is not None]


@entry_point
def remove_checkpoint(
    checkpoint_prefix: PathLike, checkpoint_format_version: int = 2, meta_graph_suffix: str = "meta"
) -> None:
    """Deletes a checkpoint's files and its graph. The files themselves show which version it has."""
    del checkpoint_format_version
    _core.remove_checkpoint(os.fsdecode(checkpoint_prefix), meta_graph_suffix)


def wait_for_new_checkpoint(
    checkpoint_dir: PathLike,
    last_checkpoint: str | None = None,
    seconds_to_sleep: float = 1,
    timeout: float | None = None,
) -> str | None:
    """Returns the folder's latest checkpoint once it is not `last_checkpoint`, or None after `timeout` seconds."""
    start = time.monotonic()
    while True:
        latest = latest_checkpoint(checkpoint_dir)
        if latest is not None and latest != last_checkpoint:
            return latest
        if timeout is not None and time.monotonic() - start + seconds_to_sleep > timeout:
            return None
        time.sleep(seconds_to_sleep)


def checkpoints_iterator(
    checkpoint_dir: PathLike,
    min_interval_secs: float = 0,
    timeout: float | None = None,
    timeout_fn: Callable[[], bool] | None = None,
) -> Iterator[str]:
    """Yields a folder's latest checkpoint whenever that changes, at most once in `min_interval_secs`.

    It ends when none has come for `timeout` seconds, unless `timeout_fn` then returns False.
    """
    previous = None
    while True:
        latest = wait_for_new_checkpoint(checkpoint_dir, previous, timeout=timeout)
        if latest is None:
            if timeout_fn is None or timeout_fn():
                return
            continue
        previous, start = latest, time.monotonic()
        yield latest
        time.sleep(max(0, start + min_interval_secs - time.monotonic()))
