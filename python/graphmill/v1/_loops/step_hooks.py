"""The hooks that feed, watch and stop a loop."""

from __future__ import annotations

import math
import time
from typing import Any, Callable

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._loops.hook import (
    NeverTriggerTimer,
    SecondOrStepTimer,
    SessionRunArgs,
    SessionRunContext,
    SessionRunHook,
    SessionRunValues,
    required_global_step,
)

_WAIT_SECONDS = 0.5


class StopAtStepHook(SessionRunHook):
    """Stops when the global step has grown by `num_steps`, or has reached `last_step`."""

    def __init__(self, num_steps: int | None = None, last_step: int | None = None) -> None:
        if (num_steps is None) == (last_step is None):
            raise ValueError(f"Give one of num_steps and last_step, but got {num_steps} and {last_step}.")
        self._num_steps = num_steps
        self._last_step = last_step

    def begin(self) -> None:
        """Finds the global step."""
        self._global_step_tensor = required_global_step(self)

    def after_create_session(self, session: Any, coord: Any) -> None:
        """Counts `num_steps` from the step that was restored."""
        if self._last_step is None:
            self._last_step = session.run(self._global_step_tensor) + self._num_steps

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        """Stops at the last step."""
        if run_context.session.run(self._global_step_tensor) >= self._last_step:
            run_context.request_stop()


class GlobalStepWaiterHook(SessionRunHook):
    """Delays the first run until others have brought the global step to `wait_until_step`."""

    def __init__(self, wait_until_step: int) -> None:
        self._wait_until_step = wait_until_step

    def begin(self) -> None:
        """Finds the global step."""
        self._global_step_tensor = required_global_step(self)
        self._is_waiting = self._wait_until_step > 0

    def before_run(self, run_context: SessionRunContext) -> None:
        """Waits."""
        if self._is_waiting:
            wait_for_step(run_context.session, self._global_step_tensor, self._wait_until_step)
            self._is_waiting = False


def wait_for_step(session: Any, global_step: Any, step: int) -> None:
    """Returns once the global step has reached `step`."""
    tf.logging.info("Waiting for global step %d before starting training.", step)
    while session.run(global_step) < step:
        time.sleep(_WAIT_SECONDS)


class LoggingTensorHook(SessionRunHook):
    """Logs tensors at the INFO level, every so many runs or seconds, or at the end.

    `tensors` is a dict of tags to tensors or their names, or a list of those. `formatter` gets the values by tag.
    """

    def __init__(
        self,
        tensors: Any,
        every_n_iter: int | None = None,
        every_n_secs: float | None = None,
        at_end: bool = False,
        formatter: Callable[[dict[Any, Any]], str] | None = None,
    ) -> None:
        if every_n_iter is not None and every_n_iter <= 0:
            raise ValueError(f"every_n_iter must be positive, but is {every_n_iter}.")
        only_at_end = at_end and every_n_iter is None and every_n_secs is None
        self._timer = NeverTriggerTimer() if only_at_end else SecondOrStepTimer(every_n_secs, every_n_iter)
        self._tensors = tensors if isinstance(tensors, dict) else {tensor: tensor for tensor in tensors}
        self._tag_order = sorted(tensors, key=str) if isinstance(tensors, dict) else list(self._tensors)
        self._log_at_end = at_end
        self._formatter = formatter

    def begin(self) -> None:
        """Finds the tensors."""
        self._timer.reset()
        self._iter_count = 0
        self._current_tensors = {tag: _as_tensor(tensor) for tag, tensor in self._tensors.items()}

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs | None:
        """Asks for the tensors when they are due."""
        self._should_trigger = self._timer.should_trigger_for_step(self._iter_count)
        return SessionRunArgs(self._current_tensors) if self._should_trigger else None

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        """Logs what it asked for."""
        if self._should_trigger:
            self._log_tensors(run_values.results)
        self._iter_count += 1

    def end(self, session: Any) -> None:
        """Logs once more, if `at_end`."""
        if self._log_at_end:
            self._log_tensors(session.run(self._current_tensors))

    def _log_tensors(self, tensor_values: dict[Any, Any]) -> None:
        seconds, _ = self._timer.update_last_triggered_step(self._iter_count)
        with np.printoptions(suppress=True):
            if self._formatter is not None:
                line = self._formatter(tensor_values)
            else:
                line = ", ".join(f"{tag} = {tensor_values[tag]!s}" for tag in self._tag_order)
                line += "" if seconds is None else f" ({seconds:.3f} sec)"
            tf.logging.info("%s", line)


def _as_tensor(tensor: Any) -> Any:
    graph = tf.get_default_graph()
    if not isinstance(tensor, str):
        graph.as_graph_element(tensor)  # Refuses one of another graph.
        return tensor
    element = graph.as_graph_element(tensor)
    if not isinstance(element, tf.Operation):
        return element
    if len(element.outputs) != 1:
        raise ValueError(f"'{tensor}' has {len(element.outputs)} outputs. Name a tensor, such as '{tensor}:0'.")
    return element.outputs[0]


class NanLossDuringTrainingError(RuntimeError):
    """The loss has become NaN."""

    def __str__(self) -> str:
        return "NaN loss during training."


class NanTensorHook(SessionRunHook):
    """Raises NanLossDuringTrainingError, or else just stops, when the loss is NaN."""

    def __init__(self, loss_tensor: Any, fail_on_nan_loss: bool = True) -> None:
        self._loss_tensor = loss_tensor
        self._fail_on_nan_loss = fail_on_nan_loss

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs:
        """Asks for the loss."""
        return SessionRunArgs(self._loss_tensor)

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        """Checks it."""
        if any(map(math.isnan, np.ravel(run_values.results))):
            if self._fail_on_nan_loss:
                raise NanLossDuringTrainingError
            tf.logging.warning("Model diverged with loss = NaN.")
            run_context.request_stop()


class FeedFnHook(SessionRunHook):
    """Feeds each run with the dict that `feed_fn` returns."""

    def __init__(self, feed_fn: Callable[[], Any]) -> None:
        self.feed_fn = feed_fn

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs:
        """Calls it."""
        return SessionRunArgs(None, self.feed_fn())


class FinalOpsHook(SessionRunHook):
    """Runs `final_ops` at the end, and keeps their values."""

    def __init__(self, final_ops: Any, final_ops_feed_dict: Any = None) -> None:
        self._final_ops = final_ops
        self._final_ops_feed_dict = final_ops_feed_dict
        self._final_ops_values = None

    @property
    def final_ops_values(self) -> Any:
        """Their values, once the session has ended."""
        return self._final_ops_values

    def end(self, session: Any) -> None:
        """Runs them."""
        if self._final_ops is None:
            return
        try:
            self._final_ops_values = session.run(self._final_ops, self._final_ops_feed_dict)
        except tf.errors.OutOfRangeError:
            tf.logging.warning("The final ops read the input, which has ended. They should read only variables.")
            raise
