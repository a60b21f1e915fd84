"""tf.train.CheckpointManager."""

from __future__ import annotations

import os
from typing import Any

from graphmill import _core
from graphmill.v1._checkpoints.object_checkpoint import Checkpoint
from graphmill.v1._checkpoints.restore_status import given_or_default
from graphmill.v1._checkpoints.saver import SECONDS_PER_HOUR, step_number
from graphmill.v1._checkpoints.state import PathLike, read_state
from graphmill.v1._framework.tracebacks import entry_point


class CheckpointManager:
    """Saves a Checkpoint into a folder, and deletes all but the newest `max_to_keep` (None for all).

    It goes on from what an earlier manager left there, and spares one in every `keep_checkpoint_every_n_hours`.
    """

    def __init__(
        self,
        checkpoint: Checkpoint,
        directory: PathLike,
        max_to_keep: int | None,
        keep_checkpoint_every_n_hours: float | None = None,
        checkpoint_name: str = "ckpt",
    ) -> None:
        if max_to_keep is not None and max_to_keep <= 0:
            raise ValueError(f"max_to_keep must be positive or None, not {max_to_keep}.")
        self._checkpoint = checkpoint
        self._prefix = os.path.join(os.fsdecode(directory), checkpoint_name)
        self._history = _core.CheckpointHistory()
        self._history.is_manager = True
        self._history.max_to_keep = max_to_keep or 0
        self._history.preserve_interval = (keep_checkpoint_every_n_hours or 0) * SECONDS_PER_HOUR
        state = read_state(directory)
        self._latest = None if state is None else state.latest
        if state is not None:
            self._history.recover_state(state)

    @property
    def latest_checkpoint(self) -> str | None:
        """The prefix of the newest checkpoint, or None if there is none."""
        return self._latest

    @property
    def checkpoints(self) -> list[str]:
        """The prefixes of the checkpoints that count towards `max_to_keep`, oldest first."""
        return [path for path, _ in self._history.entries]

    @entry_point
    def save(self, checkpoint_number: Any = None) -> str:
        """Saves from the default session, under this number or else the save counter's, and returns the prefix."""
        session = given_or_default(None)
        count = self._checkpoint._count(session)
        number = count if checkpoint_number is None else step_number(session, checkpoint_number)
        self._latest = self._checkpoint._write(f"{self._prefix}-{number}", session, self._history)
        return self._latest
