"""The hooks that write checkpoints and summaries."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._loops import log_files
from graphmill.v1._loops.hook import (
    SecondOrStepTimer,
    SessionRunArgs,
    SessionRunContext,
    SessionRunHook,
    SessionRunValues,
    required_global_step,
)


def writer_for(writer: Any, directory: Any) -> Any:
    """Returns the writer, or else the shared one of the directory, or else None."""
    return tf.summary.FileWriterCache.get(directory) if writer is None and directory else writer


class CheckpointSaverListener:
    """The base of what a CheckpointSaverHook tells about each save."""

    def begin(self) -> None:
        """Is called before the graph is finalised."""

    def before_save(self, session: Any, global_step_value: int) -> None:
        """Is called before each save."""

    def after_save(self, session: Any, global_step_value: int) -> bool | None:
        """Is called after each save. Returning True stops the training."""
        return None

    def end(self, session: Any, global_step_value: int) -> None:
        """Is called after the last save."""


class CheckpointSaverHook(SessionRunHook):
    """Saves at the start, every so many seconds or steps, and at the end.

    It uses `saver`, or the scaffold's, or else the one in the SAVERS collection.
    """

    def __init__(
        self,
        checkpoint_dir: Any,
        save_secs: float | None = None,
        save_steps: int | None = None,
        saver: Any = None,
        checkpoint_basename: str = "model.ckpt",
        scaffold: Any = None,
        listeners: Sequence[CheckpointSaverListener] | None = None,
    ) -> None:
        if saver is not None and scaffold is not None:
            raise ValueError("You cannot provide both saver and scaffold.")
        self._checkpoint_dir = os.fspath(checkpoint_dir)
        self._save_path = os.path.join(checkpoint_dir, checkpoint_basename)
        self._saver = saver
        self._scaffold = scaffold
        self._timer = SecondOrStepTimer(save_secs, save_steps)
        self._listeners = list(listeners or [])

    def begin(self) -> None:
        """Finds the global step, and opens the directory's event file."""
        self._global_step_tensor = required_global_step(self)
        self._summary_writer = writer_for(None, self._checkpoint_dir)
        for listener in self._listeners:
            listener.begin()

    def after_create_session(self, session: Any, coord: Any) -> None:
        """Writes the graph and a first checkpoint."""
        if self._saver is None and self._scaffold is None:
            savers = session.graph.get_collection(GraphKeys.SAVERS)
            if len(savers) != 1:
                raise RuntimeError(f"The SAVERS collection has {len(savers)} savers. Give the hook one as saver=.")
            self._saver = savers[0]
        log_files.write_graph(session.graph, self._get_saver(), self._checkpoint_dir, self._summary_writer)
        step = session.run(self._global_step_tensor)
        self._save(session, step)
        self._timer.update_last_triggered_step(step)

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        """Saves if that is due."""
        step = run_context.session.run(self._global_step_tensor)
        if self._timer.should_trigger_for_step(step):
            self._timer.update_last_triggered_step(step)
            if self._save(run_context.session, step):
                run_context.request_stop()

    def end(self, session: Any) -> None:
        """Saves the last step, unless it has."""
        step = session.run(self._global_step_tensor)
        if step != self._timer.last_triggered_step():
            self._save(session, step)
        for listener in self._listeners:
            listener.end(session, step)
        self._summary_writer.flush()

    def _get_saver(self) -> Any:
        return self._scaffold.saver if self._saver is None else self._saver

    def _save(self, session: Any, step: int) -> bool:
        """Returns whether a listener wants to stop."""
        tf.logging.info("Saving checkpoints for %d into %s.", step, self._save_path)
        for listener in self._listeners:
            listener.before_save(session, step)
        self._get_saver().save(session, self._save_path, global_step=step)
        log_files.log_checkpoint(self._summary_writer, self._save_path, step)
        answers = [listener.after_save(session, step) for listener in self._listeners]
        return any(answers)


class StepCounterHook(SessionRunHook):
    """Logs and summarises the global steps per second."""

    def __init__(
        self,
        every_n_steps: int | None = 100,
        every_n_secs: float | None = None,
        output_dir: Any = None,
        summary_writer: Any = None,
    ) -> None:
        self._timer = SecondOrStepTimer(every_n_secs, every_n_steps)
        self._output_dir = output_dir
        self._summary_writer = summary_writer

    def begin(self) -> None:
        """Finds the global step and the writer."""
        self._global_step_tensor = required_global_step(self)
        self._summary_writer = writer_for(self._summary_writer, self._output_dir)

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        """Measures if that is due."""
        step = run_context.session.run(self._global_step_tensor)
        if self._timer.should_trigger_for_step(step):
            seconds, steps = self._timer.update_last_triggered_step(step)
            if seconds:
                self._log_and_record(steps, seconds, step)

    def _log_and_record(self, elapsed_steps: int, elapsed_time: float, global_step: int) -> None:
        log_files.log_pace(self._summary_writer, self._global_step_tensor, global_step, elapsed_steps / elapsed_time)


class SummarySaverHook(SessionRunHook):
    """Adds `summary_op`, which may be a list, or else the scaffold's, to a run every so many steps or seconds."""

    def __init__(
        self,
        save_steps: int | None = None,
        save_secs: float | None = None,
        output_dir: Any = None,
        summary_writer: Any = None,
        scaffold: Any = None,
        summary_op: Any = None,
    ) -> None:
        if (scaffold is None) == (summary_op is None):
            raise ValueError("Exactly one of scaffold or summary_op must be provided.")
        self._timer = SecondOrStepTimer(save_secs, save_steps)
        self._output_dir = output_dir
        self._summary_writer = summary_writer
        self._scaffold = scaffold
        self._summary_op = summary_op

    def begin(self) -> None:
        """Finds the global step and the writer."""
        self._global_step_tensor = required_global_step(self)
        self._summary_writer = writer_for(self._summary_writer, self._output_dir)
        self._next_step: int | None = None

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs | None:
        """Asks for the summaries when they are due."""
        self._request_summary = self._next_step is None or self._timer.should_trigger_for_step(self._next_step)
        summary_op = self._scaffold.summary_op if self._summary_op is None else self._summary_op
        if not self._request_summary or summary_op is None:
            return None
        return SessionRunArgs({"summary": summary_op if isinstance(summary_op, list) else [summary_op]})

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        """Writes what it asked for."""
        if self._summary_writer is None:
            return
        step = run_context.session.run(self._global_step_tensor)
        if self._next_step is None:
            log_files.log_start(self._summary_writer, step)
        if self._request_summary:
            self._timer.update_last_triggered_step(step)
            for summary in run_values.results["summary"] if run_values.results else []:
                self._summary_writer.add_summary(summary, step)
        self._next_step = step + 1

    def end(self, session: Any = None) -> None:
        """Flushes the writer."""
        if self._summary_writer is not None:
            self._summary_writer.flush()
