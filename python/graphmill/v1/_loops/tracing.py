"""Traces some of the steps of a training loop."""

from __future__ import annotations

import os
from typing import Any

from graphmill import v1 as tf
from graphmill._profiling.timeline import Timeline
from graphmill.v1._loops.hook import (
    SecondOrStepTimer,
    SessionRunArgs,
    SessionRunContext,
    SessionRunHook,
    SessionRunValues,
    required_global_step,
)


def full_trace() -> Any:
    """Returns the RunOptions of a traced run."""
    return tf.RunOptions(trace_level=tf.RunOptions.FULL_TRACE)


def write_timeline(path: str, run_metadata: Any, show_dataflow: bool = True, show_memory: bool = False) -> None:
    """Writes a traced run as a Chrome trace."""
    tf.logging.info("Saving a timeline into '%s'.", path)
    with tf.gfile.GFile(path, "w") as file:
        file.write(Timeline(run_metadata.step_stats).generate_chrome_trace_format(show_dataflow, show_memory))


class ProfilerHook(SessionRunHook):
    """Writes timeline-STEP.json, and the run's metadata for TensorBoard, every so many steps or seconds."""

    def __init__(
        self,
        save_steps: int | None = None,
        save_secs: float | None = None,
        output_dir: Any = "",
        show_dataflow: bool = True,
        show_memory: bool = False,
    ) -> None:
        self._timer = SecondOrStepTimer(save_secs, save_steps)
        self._output_dir = os.fspath(output_dir) or os.curdir
        self._show_dataflow = show_dataflow
        self._show_memory = show_memory

    def begin(self) -> None:
        """Finds the global step and the writer."""
        self._global_step_tensor = required_global_step(self)
        self._writer = tf.summary.FileWriterCache.get(self._output_dir)
        self._next_step: int | None = None

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs | None:
        """Asks for a trace when one is due. The first run is mostly compiling, so it never is."""
        self._is_tracing = self._next_step is not None and self._timer.should_trigger_for_step(self._next_step)
        return SessionRunArgs(None, options=full_trace()) if self._is_tracing else None

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        """Writes the trace that it asked for."""
        step = run_context.session.run(self._global_step_tensor)
        if self._next_step is None:
            self._timer.update_last_triggered_step(step - 1)
        if self._is_tracing:
            self._timer.update_last_triggered_step(step)
            path = os.path.join(self._output_dir, f"timeline-{step}.json")
            write_timeline(path, run_values.run_metadata, self._show_dataflow, self._show_memory)
            self._writer.add_run_metadata(run_values.run_metadata, f"step_{step}")
        self._next_step = step + 1

    def end(self, session: Any) -> None:
        """Flushes the writer."""
        self._writer.flush()
