"""Evaluating while an estimator is being fitted."""

from __future__ import annotations

import math
import time
from collections.abc import Iterable, Mapping
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._loops.hook import SessionRunContext, SessionRunHook, SessionRunValues, required_global_step


class ValidationMonitor(SessionRunHook):
    """Evaluates the latest checkpoint every so many steps, if it is new.

    It stops the training once `early_stopping_metric` has not improved for `early_stopping_rounds` steps.
    """

    def __init__(
        self,
        x: Any = None,
        y: Any = None,
        input_fn: Any = None,
        batch_size: int | None = None,
        eval_steps: int | None = None,
        every_n_steps: int = 100,
        metrics: Mapping[Any, Any] | None = None,
        hooks: Iterable[Any] | None = None,
        early_stopping_rounds: int | None = None,
        early_stopping_metric: str = "loss",
        early_stopping_metric_minimize: bool = True,
        name: str | None = None,
        check_interval_secs: float = 5,
    ) -> None:
        if x is None and input_fn is None:
            raise ValueError("A ValidationMonitor needs x or input_fn.")
        older = {"x": x, "y": y, "batch_size": batch_size, "metrics": metrics}
        self._arguments = {key: value for key, value in older.items() if value is not None}
        self._arguments.update(input_fn=input_fn, steps=eval_steps, hooks=hooks, name=name)
        self._every_n_steps = every_n_steps
        self._check_interval_secs = check_interval_secs
        self._estimator: Any = None
        self._checked_at = -math.inf
        self._latest_path = None
        self.early_stopping_rounds = early_stopping_rounds
        self.early_stopping_metric = early_stopping_metric
        self.early_stopping_metric_minimize = early_stopping_metric_minimize
        self.early_stopped = False
        self.best_step: Any = None
        self.best_value: Any = None
        self.best_metrics: Any = None

    def set_estimator(self, estimator: Any) -> None:
        """Says what to evaluate. `fit` calls this."""
        self._estimator = estimator

    def begin(self) -> None:
        """Finds the global step."""
        if self._estimator is None:
            raise ValueError("The ValidationMonitor has no estimator. Call set_estimator, or pass it to fit.")
        self._global_step_tensor = required_global_step(self)
        self._timer = tf.train.SecondOrStepTimer(every_steps=self._every_n_steps)

    def after_create_session(self, session: Any, coord: Any) -> None:
        """Counts steps from here."""
        self._timer.update_last_triggered_step(session.run(self._global_step_tensor))

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        """Evaluates if that is due."""
        step = run_context.session.run(self._global_step_tensor)
        if not self._timer.should_trigger_for_step(step):
            return
        self._timer.update_last_triggered_step(step)
        if time.monotonic() - self._checked_at < self._check_interval_secs:
            return
        self._checked_at, path = time.monotonic(), tf.train.latest_checkpoint(self._estimator.model_dir)
        if path not in (None, self._latest_path):
            self._latest_path = path
            self._judge(self._estimator.evaluate(**self._arguments), step)
        if self.early_stopped:
            run_context.request_stop()

    def _judge(self, results: Mapping[str, Any], step: int) -> None:
        tf.logging.info("Validation (step %d): %s", step, results)
        if self.early_stopping_rounds is None:
            return
        if self.early_stopping_metric not in results:
            raise ValueError(f"There is no metric '{self.early_stopping_metric}' to stop by, only {sorted(results)}.")
        value, sign = results[self.early_stopping_metric], 1 if self.early_stopping_metric_minimize else -1
        if self.best_value is None or sign * value < sign * self.best_value:
            self.best_step, self.best_value, self.best_metrics = step, value, results
        self.early_stopped = bool(step - self.best_step >= self.early_stopping_rounds)


def replace_monitors_with_hooks(monitors_or_hooks: Iterable[Any] | None, estimator: Any) -> list[Any]:
    """Returns them as hooks for this estimator's training."""
    hooks = list(monitors_or_hooks or [])
    for hook in hooks:
        if isinstance(hook, ValidationMonitor):
            hook.set_estimator(estimator)
    return hooks
