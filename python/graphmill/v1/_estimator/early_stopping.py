"""Hooks that stop training according to what evaluations have found."""

from __future__ import annotations

from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._estimator.evaluation import read_results
from graphmill.v1._loops.hook import SessionRunContext, SessionRunHook, SessionRunValues, required_global_step


class _StopOnPredicateHook(SessionRunHook):
    def __init__(self, should_stop_fn: Callable[[], bool], seconds: float | None, steps: int | None) -> None:
        self._should_stop_fn = should_stop_fn
        self._timer = tf.train.SecondOrStepTimer(seconds, steps)

    def begin(self) -> None:
        self._global_step_tensor = required_global_step(self)

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        step = run_context.session.run(self._global_step_tensor)
        if self._timer.should_trigger_for_step(step):
            self._timer.update_last_triggered_step(step)
            if self._should_stop_fn():
                tf.logging.info("Requesting early stopping at global step %d", step)
                run_context.request_stop()


def make_early_stopping_hook(
    estimator: Any,
    should_stop_fn: Callable[[], bool],
    run_every_secs: float | None = 60,
    run_every_steps: int | None = None,
) -> SessionRunHook:
    """Returns a hook that stops training when `should_stop_fn()`, which it asks at one of the two intervals."""
    if not isinstance(estimator, tf.estimator.Estimator) or not callable(should_stop_fn):
        raise TypeError(f"Expected an Estimator and a function, but got {estimator!r} and {should_stop_fn!r}.")
    if run_every_secs is not None and run_every_steps is not None:
        raise ValueError("Give only one of run_every_secs and run_every_steps. With steps, pass run_every_secs=None.")
    return _StopOnPredicateHook(should_stop_fn, run_every_secs, run_every_steps)


def read_eval_metrics(eval_dir: str) -> dict[int, dict[str, float]]:
    """Returns the metrics that evaluations have written into a folder, by step and then by name."""
    return read_results(eval_dir, "events.out.tfevents.*")


def _history(folder: str, metric_name: str, min_steps: int) -> dict[int, float]:
    history = {}
    for step, metrics in read_eval_metrics(folder).items():
        if metric_name not in metrics:
            raise KeyError(f"The evaluation at step {step} has no metric '{metric_name}', only {sorted(metrics)}.")
        if step >= min_steps:
            history[step] = metrics[metric_name]
    return history


def _has_stalled(history: dict[int, float], sign: int, patience: int) -> bool:
    best_step = None
    for step, value in history.items():
        if best_step is None or sign * value > sign * history[best_step]:
            best_step = step
        if step - best_step >= patience:
            return True
    return False


def stop_if_higher_hook(
    estimator: Any,
    metric_name: str,
    threshold: float,
    eval_dir: str | None = None,
    min_steps: int = 0,
    run_every_secs: float | None = 60,
    run_every_steps: int | None = None,
) -> SessionRunHook:
    """Returns a hook that stops training once an evaluation from `min_steps` on has the metric above the threshold."""

    def should_stop() -> bool:
        history = _history(eval_dir or estimator.eval_dir(), metric_name, min_steps)
        return any(value > threshold for value in history.values())

    return make_early_stopping_hook(estimator, should_stop, run_every_secs, run_every_steps)


def stop_if_lower_hook(
    estimator: Any,
    metric_name: str,
    threshold: float,
    eval_dir: str | None = None,
    min_steps: int = 0,
    run_every_secs: float | None = 60,
    run_every_steps: int | None = None,
) -> SessionRunHook:
    """Returns a hook that stops training once an evaluation from `min_steps` on has the metric below the threshold."""

    def should_stop() -> bool:
        history = _history(eval_dir or estimator.eval_dir(), metric_name, min_steps)
        return any(value < threshold for value in history.values())

    return make_early_stopping_hook(estimator, should_stop, run_every_secs, run_every_steps)


def stop_if_no_increase_hook(
    estimator: Any,
    metric_name: str,
    max_steps_without_increase: int,
    eval_dir: str | None = None,
    min_steps: int = 0,
    run_every_secs: float | None = 60,
    run_every_steps: int | None = None,
) -> SessionRunHook:
    """Returns a hook that stops training once the metric has had no new maximum for so many steps."""

    def should_stop() -> bool:
        history = _history(eval_dir or estimator.eval_dir(), metric_name, min_steps)
        return _has_stalled(history, 1, max_steps_without_increase)

    return make_early_stopping_hook(estimator, should_stop, run_every_secs, run_every_steps)


def stop_if_no_decrease_hook(
    estimator: Any,
    metric_name: str,
    max_steps_without_decrease: int,
    eval_dir: str | None = None,
    min_steps: int = 0,
    run_every_secs: float | None = 60,
    run_every_steps: int | None = None,
) -> SessionRunHook:
    """Returns a hook that stops training once the metric has had no new minimum for so many steps."""

    def should_stop() -> bool:
        history = _history(eval_dir or estimator.eval_dir(), metric_name, min_steps)
        return _has_stalled(history, -1, max_steps_without_decrease)

    return make_early_stopping_hook(estimator, should_stop, run_every_secs, run_every_steps)


def make_stop_at_checkpoint_step_hook(
    estimator: Any, last_step: int, wait_after_file_check_secs: float = 30
) -> SessionRunHook:
    """Returns a hook that stops at `last_step`. The one task is the chief, which waits for nobody's checkpoint."""
    hook: SessionRunHook = tf.train.StopAtStepHook(last_step=last_step)
    return hook
