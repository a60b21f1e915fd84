"""Training with an evaluation after checkpoints."""

from __future__ import annotations

import os
from collections import namedtuple
from collections.abc import Iterable
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._estimator.evaluation import STEP_KEY
from graphmill.v1._estimator.exporters import Exporter
from graphmill.v1._estimator.specs import checked_hooks
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._loops.saving_hooks import CheckpointSaverListener


def _require_input(input_fn: Any, steps_name: str, steps: int | None) -> None:
    if not callable(input_fn):
        raise TypeError(f"input_fn must be a function that makes the input, but is {input_fn!r}.")
    if steps is not None and steps <= 0:
        raise ValueError(f"{steps_name} must be positive or None, but is {steps}.")


def _checked_exporters(given: Any) -> tuple[Exporter, ...]:
    exporters = (given,) if isinstance(given, Exporter) else tuple(given or ())
    if not all(isinstance(exporter, Exporter) for exporter in exporters):
        raise TypeError(f"exporters must be Exporters, but are {given!r}.")
    names = [exporter.name for exporter in exporters]
    if len(set(names)) < len(names) or not all(name and isinstance(name, str) for name in names):
        raise ValueError(f"Each exporter needs a name of its own, for its folder, but they have {names}.")
    return exporters


class TrainSpec(namedtuple("TrainSpec", "input_fn max_steps hooks")):
    """How `train_and_evaluate` trains."""

    def __new__(cls, input_fn: Any, max_steps: int | None = None, hooks: Iterable[Any] | None = None) -> TrainSpec:
        _require_input(input_fn, "max_steps", max_steps)
        return super().__new__(cls, input_fn, max_steps, checked_hooks(hooks))


class EvalSpec(namedtuple("EvalSpec", "input_fn steps name hooks exporters start_delay_secs throttle_secs")):
    """How `train_and_evaluate` evaluates, at most every `throttle_secs`. The delay is for a separate evaluator."""

    def __new__(
        cls,
        input_fn: Any,
        steps: int | None = 100,
        name: str | None = None,
        hooks: Iterable[Any] | None = None,
        exporters: Any = None,
        start_delay_secs: float = 120,
        throttle_secs: float = 600,
    ) -> EvalSpec:
        _require_input(input_fn, "steps", steps)
        if name is not None and not isinstance(name, str):
            raise TypeError(f"name must be a string, but is {name!r}.")
        if min(start_delay_secs, throttle_secs) < 0:
            raise ValueError(f"Seconds must not be negative, but got {start_delay_secs} and {throttle_secs}.")
        exporters = _checked_exporters(exporters)
        return super().__new__(
            cls, input_fn, steps, name, checked_hooks(hooks), exporters, start_delay_secs, throttle_secs
        )


class _Evaluator(CheckpointSaverListener):
    def __init__(self, estimator: Any, spec: EvalSpec, max_steps: int | None) -> None:
        self._estimator = estimator
        self._spec = spec
        self._max_steps = max_steps
        self._timer = tf.train.SecondOrStepTimer(every_secs=spec.throttle_secs)
        self._has_trained = False
        self.results: dict[str, Any] | None = None
        self.exports: list[Any] = []

    def after_save(self, session: Any, global_step_value: int) -> None:
        # The first checkpoint is written before the first step.
        if self._has_trained and self._timer.should_trigger_for_step(global_step_value):
            self._evaluate(global_step_value)
        self._has_trained = True

    def end(self, session: Any, global_step_value: int) -> None:
        if global_step_value != self._timer.last_triggered_step():
            self._evaluate(global_step_value)

    def _evaluate(self, step: int) -> None:
        self._timer.update_last_triggered_step(step)
        estimator, spec = self._estimator, self._spec
        checkpoint = estimator.latest_checkpoint()
        self.results = results = estimator.evaluate(
            input_fn=spec.input_fn, steps=spec.steps, name=spec.name, checkpoint_path=checkpoint, hooks=spec.hooks
        )
        self.exports = [
            exporter.export(
                estimator=estimator,
                export_path=os.path.join(estimator.model_dir, "export", exporter.name),
                checkpoint_path=checkpoint,
                eval_result=results,
                is_the_final_export=self._max_steps is not None and bool(results[STEP_KEY] >= self._max_steps),
            )
            for exporter in spec.exporters
        ]


@entry_point
def train_and_evaluate(estimator: Any, train_spec: TrainSpec, eval_spec: EvalSpec) -> tuple[Any, list[Any]]:
    """Trains, and evaluates and exports after checkpoints and at the end. Returns the last results and exports."""
    if not isinstance(train_spec, TrainSpec) or not isinstance(eval_spec, EvalSpec):
        raise TypeError(f"Expected a TrainSpec and an EvalSpec, but got {train_spec!r} and {eval_spec!r}.")
    evaluator = _Evaluator(estimator, eval_spec, train_spec.max_steps)
    estimator.train(
        input_fn=train_spec.input_fn,
        max_steps=train_spec.max_steps,
        hooks=train_spec.hooks,
        saving_listeners=[evaluator],
    )
    return evaluator.results, evaluator.exports
