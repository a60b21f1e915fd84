"""Experiments, which hold an estimator of either interface with its inputs, and the function that runs one."""

from __future__ import annotations

import functools
import os
import time
from collections.abc import Iterable, Mapping
from typing import Any, Callable, NamedTuple

from graphmill import v1 as tf
from graphmill.v1._estimator import estimator as core
from graphmill.v1._estimator.calling import call_with_wanted
from graphmill.v1._estimator.exporters import keep_newest
from graphmill.v1._estimator.learn.monitors import ValidationMonitor, replace_monitors_with_hooks

_STEPS_PER_ITERATION = 1000


class ExportStrategy(NamedTuple):
    """A folder's name, and `export_fn(estimator, export_path)`, which may also take checkpoint_path and eval_result."""

    name: str
    export_fn: Callable[..., Any]
    strip_default_attrs: bool | None = None

    def export(self, estimator: Any, export_path: str, checkpoint_path: Any = None, eval_result: Any = None) -> Any:
        """Calls the function, and returns the export's path."""
        offered = {"checkpoint_path": checkpoint_path, "eval_result": eval_result}
        offered["strip_default_attrs"] = self.strip_default_attrs
        return call_with_wanted(functools.partial(self.export_fn, estimator, export_path), **offered)


def make_export_strategy(
    serving_input_fn: Callable[[], Any],
    default_output_alternative_key: str | None = None,
    assets_extra: Mapping[str, Any] | None = None,
    as_text: bool = False,
    exports_to_keep: int | None = 5,
    strip_default_attrs: bool | None = None,
) -> ExportStrategy:
    """Returns the strategy named "Servo", which writes a SavedModel and keeps the newest `exports_to_keep`."""

    def export_fn(estimator: Any, export_dir_base: str, checkpoint_path: Any = None) -> Any:
        settings: dict[str, Any] = {
            "assets_extra": assets_extra,
            "as_text": as_text,
            "strip_default_attrs": bool(strip_default_attrs),
        }
        if default_output_alternative_key is not None:
            settings["default_output_alternative_key"] = default_output_alternative_key
        path = estimator.export_savedmodel(
            export_dir_base, serving_input_fn, checkpoint_path=checkpoint_path, **settings
        )
        keep_newest(export_dir_base, exports_to_keep)
        return path

    return ExportStrategy("Servo", export_fn, strip_default_attrs)


class Experiment:
    """An estimator with its inputs and schedule. `train_steps` is the global step at which training ends."""

    def __init__(
        self,
        estimator: Any,
        train_input_fn: Callable[..., Any],
        eval_input_fn: Callable[..., Any],
        eval_metrics: Mapping[Any, Any] | None = None,
        train_steps: int | None = None,
        eval_steps: int | None = 100,
        train_monitors: Iterable[Any] | None = None,
        eval_hooks: Iterable[Any] | None = None,
        local_eval_frequency: int | None = None,
        eval_delay_secs: float = 120,
        continuous_eval_throttle_secs: float = 60,
        min_eval_frequency: int | None = None,
        delay_workers_by_global_step: bool = False,
        export_strategies: Any = None,
        train_steps_per_iteration: int | None = None,
        *,
        check_interval_secs: float = 5,
    ) -> None:
        self._is_core = isinstance(estimator, core.Estimator)
        if self._is_core and eval_metrics is not None:
            raise ValueError("A tf.estimator.Estimator takes no eval_metrics. Put them in its EstimatorSpec.")
        self.estimator = estimator
        self.eval_metrics = eval_metrics
        self.train_steps = train_steps
        self.eval_steps = eval_steps
        self._train_input_fn = train_input_fn
        self._eval_input_fn = eval_input_fn
        self._train_monitors = list(train_monitors or [])
        self._eval_hooks = list(eval_hooks or [])
        self._local_eval_frequency = local_eval_frequency
        self._eval_delay_secs = eval_delay_secs
        self._throttle_secs = continuous_eval_throttle_secs
        self._min_eval_frequency = 1 if min_eval_frequency is None else min_eval_frequency
        self._steps_per_iteration = train_steps_per_iteration
        self._check_interval_secs = check_interval_secs
        self._export_strategies: list[ExportStrategy] = []
        self.reset_export_strategies(export_strategies)

    def extend_train_hooks(self, additional_hooks: Iterable[Any]) -> None:
        """Adds hooks to the training."""
        self._train_monitors.extend(additional_hooks)

    def reset_export_strategies(self, new_export_strategies: Any = None) -> list[ExportStrategy]:
        """Replaces the export strategies, and returns the old ones."""
        old, new = self._export_strategies, new_export_strategies
        self._export_strategies = [new] if isinstance(new, ExportStrategy) else list(new or [])
        return old

    def train(self, delay_secs: float | None = None) -> Any:
        """Trains until `train_steps`, and returns the estimator."""
        time.sleep(delay_secs or 0)
        return self._train(self._train_monitors, max_steps=self.train_steps)

    def evaluate(self, delay_secs: float | None = None, name: str | None = None) -> Any:
        """Waits, by default for `eval_delay_secs`, and returns the metrics."""
        time.sleep(self._eval_delay_secs if delay_secs is None else delay_secs)
        return self._evaluate(self.eval_steps, name or "one_pass")

    def train_and_evaluate(self) -> tuple[Any, list[Any]]:
        """Trains, evaluating new checkpoints meanwhile. Returns the final metrics and exports."""
        return self._train_and_evaluate(self._min_eval_frequency)

    def local_run(self) -> tuple[Any, list[Any]]:
        """Does what `train_and_evaluate` does, looking for new checkpoints every `local_eval_frequency` steps."""
        return self._train_and_evaluate(self._local_eval_frequency)

    def continuous_train_and_eval(self, continuous_eval_predicate_fn: Any = None) -> tuple[Any, Any]:
        """Trains and evaluates in turns, until `train_steps` or until the function of the last metrics is false."""
        steps = self._steps_per_iteration or (
            max(self.train_steps // 10, 1) if self.train_steps else _STEPS_PER_ITERATION
        )
        results, exports = None, None
        while continuous_eval_predicate_fn is None or continuous_eval_predicate_fn(results):
            if self.train_steps and core.load_global_step(self.estimator.model_dir) >= self.train_steps:
                break
            self._train(self._train_monitors, steps=steps)
            results = self._evaluate(self.eval_steps, "one_pass")
            exports = self._export(results)
        return results, exports

    def continuous_eval(
        self,
        delay_secs: float | None = None,
        throttle_delay_secs: float | None = None,
        *,
        continuous_eval_predicate_fn: Any = None,
        name: str = "continuous",
    ) -> None:
        """Evaluates each checkpoint that another process writes, until `train_steps` or until the function is false."""
        time.sleep(self._eval_delay_secs if delay_secs is None else delay_secs)
        interval = self._throttle_secs if throttle_delay_secs is None else throttle_delay_secs
        should_go_on = continuous_eval_predicate_fn or (lambda results: True)
        for _ in tf.train.checkpoints_iterator(self.estimator.model_dir, interval) if should_go_on(None) else []:
            results = self._evaluate(self.eval_steps, name)
            self._export(results)
            if (self.train_steps and results["global_step"] >= self.train_steps) or not should_go_on(results):
                return

    def test(self) -> Any:
        """Trains, evaluates and exports for one step, and returns the metrics."""
        self._train(self._train_monitors, steps=1)
        results = self._evaluate(1, "one_pass")
        self._export(results)
        return results

    def _train_and_evaluate(self, frequency: int | None) -> tuple[Any, list[Any]]:
        monitors = list(self._train_monitors)
        if frequency:
            settings = (self._eval_input_fn, None, self.eval_steps, frequency, self.eval_metrics, self._eval_hooks)
            monitors.append(ValidationMonitor(None, None, *settings, check_interval_secs=self._check_interval_secs))
        self._train(monitors, max_steps=self.train_steps)
        results = self._evaluate(self.eval_steps, None)
        return results, self._export(results)

    def _train(self, monitors: list[Any], **limit: int | None) -> Any:
        hooks = replace_monitors_with_hooks(monitors, self.estimator)
        if self._is_core:
            return self.estimator.train(input_fn=self._train_input_fn, hooks=hooks, **limit)
        return self.estimator.fit(input_fn=self._train_input_fn, monitors=hooks, **limit)

    def _evaluate(self, steps: int | None, name: str | None) -> Any:
        metrics = {} if self._is_core else {"metrics": self.eval_metrics}
        return self.estimator.evaluate(
            input_fn=self._eval_input_fn, steps=steps, name=name, hooks=self._eval_hooks, **metrics
        )

    def _export(self, results: Any) -> list[Any]:
        folder = self.estimator.model_dir
        checkpoint = tf.train.latest_checkpoint(folder)
        return [
            strategy.export(self.estimator, os.path.join(folder, "export", strategy.name), checkpoint, results)
            for strategy in self._export_strategies
        ]


def run(
    experiment_fn: Callable[..., Experiment],
    output_dir: Any = None,
    schedule: str | None = None,
    run_config: Any = None,
    hparams: Any = None,
) -> Any:
    """Makes an Experiment from `output_dir`, or from `run_config` and `hparams`, and calls its method `schedule`."""
    if (output_dir is None) == (run_config is None) or (run_config is None and hparams is not None):
        raise ValueError("Give either output_dir, or run_config with any hparams.")
    experiment = experiment_fn(output_dir) if run_config is None else experiment_fn(run_config, hparams)
    if not isinstance(experiment, Experiment):
        raise TypeError(f"experiment_fn must return an Experiment, but gave {experiment!r}.")
    task = getattr(experiment, schedule or "train_and_evaluate", None)
    if not callable(task):
        raise ValueError(f"The schedule must name a method of the Experiment, but is {schedule!r}.")
    return task()
