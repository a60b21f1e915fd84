"""tf.contrib.learn's Estimator, and the wrapper that gives it scikit-learn's methods."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Callable, TypeVar

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._estimator import estimator as core
from graphmill.v1._estimator.calling import argument_names
from graphmill.v1._estimator.learn.feeding import input_from
from graphmill.v1._estimator.learn.monitors import replace_monitors_with_hooks
from graphmill.v1._estimator.learn.specs import ModeKeys, ModelFnOps, NotFittedError, RunConfig, metric_ops
from graphmill.v1._estimator.prediction import examples_in
from graphmill.v1._estimator.receivers import ServingInputReceiver, TensorServingInputReceiver
from graphmill.v1._estimator.specs import EstimatorSpec
from graphmill.v1._loops.hook import SessionRunContext, SessionRunHook, SessionRunValues

_Estimator = TypeVar("_Estimator", bound="Estimator")


class _StopAfterConstantInput(SessionRunHook):
    """Makes an input that would never end, since it has no queue and no iterator, a single batch."""

    def begin(self) -> None:
        has_iterator = any(op.type == "IteratorGetNext" for op in tf.get_default_graph().get_operations())
        self._is_constant = not has_iterator and not tf.get_collection(tf.GraphKeys.QUEUE_RUNNERS)

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        if self._is_constant:
            run_context.request_stop()


def _joined(batches: Iterable[Any]) -> Any:
    return tf.nest.map_structure(lambda *parts: np.concatenate(parts), *batches)


class Estimator:
    """Fits and evaluates the model that `model_fn(features, labels)` builds, on arrays or on an input function.

    The function may also take `mode`, `params`, `config` and `model_dir`. It returns ModelFnOps, or the tuple
    (predictions, loss, train_op).
    """

    def __init__(
        self,
        model_fn: Any = None,
        model_dir: Any = None,
        config: Any = None,
        params: Any = None,
        feature_engineering_fn: Callable[[Any, Any], tuple[Any, Any]] | None = None,
    ) -> None:
        if params is not None and "params" not in argument_names(model_fn):
            raise ValueError("The Estimator has params, but its model_fn takes none. Add `params`.")
        config = config or RunConfig()
        if config.session_config is None:
            config = config.replace(session_config=getattr(config, "tf_config", None))
        self._config = core.completed_config(config, model_dir)
        self._model_fn = model_fn
        self._feature_engineering_fn = feature_engineering_fn or (lambda features, labels: (features, labels))
        self.params = params
        self.model_dir = self._config.model_dir

    @property
    def config(self) -> Any:
        """A copy of its RunConfig."""
        return self._config.replace()

    def get_variable_names(self) -> list[str]:
        """Returns the names of the variables in the latest checkpoint."""
        return self._core().get_variable_names()

    def get_variable_value(self, name: str) -> Any:
        """Returns a variable's value in the latest checkpoint."""
        return self._core().get_variable_value(name)

    def fit(
        self: _Estimator,
        x: Any = None,
        y: Any = None,
        input_fn: Any = None,
        steps: int | None = None,
        batch_size: int | None = None,
        monitors: Iterable[Any] | None = None,
        max_steps: int | None = None,
    ) -> _Estimator:
        """Trains `steps` further steps, or until the global step is `max_steps`. Without `batch_size`, x is a batch."""
        hooks = replace_monitors_with_hooks(monitors, self)
        self._core().train(input_from(x, y, input_fn, batch_size, is_training=True), hooks, steps, max_steps)
        return self

    def partial_fit(
        self: _Estimator,
        x: Any = None,
        y: Any = None,
        input_fn: Any = None,
        steps: int = 1,
        batch_size: int | None = None,
        monitors: Iterable[Any] | None = None,
    ) -> _Estimator:
        """Does what `fit` does, for one step by default."""
        return self.fit(x, y, input_fn, steps, batch_size, monitors)

    def evaluate(
        self,
        x: Any = None,
        y: Any = None,
        input_fn: Any = None,
        feed_fn: Callable[[], Any] | None = None,
        batch_size: int | None = None,
        steps: int | None = None,
        metrics: Mapping[Any, Any] | None = None,
        name: str | None = None,
        checkpoint_path: Any = None,
        hooks: Iterable[Any] | None = None,
        log_progress: bool = True,
    ) -> dict[str, Any]:
        """Returns the model's metrics and `metrics`, with "loss" and "global_step"."""
        all_hooks = [*(hooks or []), *([tf.train.FeedFnHook(feed_fn)] if feed_fn else [])]
        chosen_input, checkpoint = input_from(x, y, input_fn, batch_size), self._fitted(checkpoint_path)
        return self._core(metrics).evaluate(chosen_input, steps, all_hooks, checkpoint, name)

    def predict(
        self,
        x: Any = None,
        input_fn: Any = None,
        batch_size: int | None = None,
        outputs: Iterable[str] | None = None,
        as_iterable: bool = True,
        iterate_batches: bool = False,
    ) -> Any:
        """Returns an iterator over each example's predictions. With `as_iterable=False`, it returns them as arrays."""
        batches = self._batches(input_from(x, None, input_fn, batch_size), outputs)
        if not as_iterable:
            return _joined(batches if input_fn is None else itertools.islice(batches, 1))
        return batches if iterate_batches else (example for batch in batches for example in examples_in(batch))

    def export_savedmodel(
        self,
        export_dir_base: Any,
        serving_input_fn: Callable[[], Any],
        default_output_alternative_key: str | None = None,
        assets_extra: Mapping[str, Any] | None = None,
        as_text: bool = False,
        checkpoint_path: Any = None,
        *,
        strip_default_attrs: bool = False,
    ) -> bytes:
        """Writes a SavedModel into a new folder under `export_dir_base`. The function returns InputFnOps."""

        def receiver_fn() -> Any:
            features, _, inputs = serving_input_fn()
            kind = ServingInputReceiver if isinstance(features, dict) else TensorServingInputReceiver
            return kind(features, inputs, {"default_input_alternative": inputs})

        settings = (assets_extra, as_text, self._fitted(checkpoint_path), strip_default_attrs)
        return self._core(None, default_output_alternative_key).export_savedmodel(
            export_dir_base, receiver_fn, *settings
        )

    def _batches(self, input_fn: Any, outputs: Iterable[str] | None) -> Iterator[Any]:
        return self._core().predict(input_fn, outputs, [_StopAfterConstantInput()], self._fitted(None), False)

    def _fitted(self, checkpoint_path: Any) -> Any:
        path = checkpoint_path or tf.train.latest_checkpoint(self.model_dir)
        if path is None:
            raise NotFittedError(f"Couldn't find trained model at {self.model_dir}. Call fit first.")
        return path

    def _model_fn_ops(self, features: Any, labels: Any, mode: str) -> ModelFnOps:
        offered = {"mode": mode, "params": self.params, "config": self.config, "model_dir": self.model_dir}
        wanted = {name: offered[name] for name in argument_names(self._model_fn)[2:] if name in offered}
        result = self._model_fn(features, labels, **wanted)
        if isinstance(result, ModelFnOps):
            return result
        if not isinstance(result, (tuple, list)) or len(result) != 3:
            raise ValueError(f"model_fn must return ModelFnOps or (predictions, loss, train_op), but gave {result!r}.")
        return ModelFnOps(mode, *result)

    def _core(self, metrics: Mapping[Any, Any] | None = None, default_output: str | None = None) -> core.Estimator:
        def model_fn(features: Any, labels: Any, mode: str) -> EstimatorSpec:
            features, labels = self._feature_engineering_fn(features, labels)
            ops = self._model_fn_ops(features, labels, mode)
            if metrics and mode == ModeKeys.EVAL:
                added = metric_ops(metrics, features, labels, ops.predictions)
                ops = ops._replace(eval_metric_ops={**(ops.eval_metric_ops or {}), **added})
            return ops.estimator_spec(default_output)

        return core.Estimator(model_fn, config=self._config)


class SKCompat:
    """An Estimator whose methods take arrays, in batches of 128 by default."""

    def __init__(self, estimator: Estimator) -> None:
        self._estimator = estimator

    def fit(
        self,
        x: Any,
        y: Any,
        batch_size: int | None = 128,
        steps: int | None = None,
        max_steps: int | None = None,
        monitors: Iterable[Any] | None = None,
    ) -> SKCompat:
        """Trains on shuffled batches."""
        self._estimator.fit(x, y, None, steps, batch_size, monitors, max_steps)
        return self

    def score(
        self,
        x: Any,
        y: Any,
        batch_size: int | None = 128,
        steps: int | None = None,
        metrics: Mapping[Any, Any] | None = None,
        name: str | None = None,
    ) -> dict[str, Any]:
        """Returns the metrics."""
        return self._estimator.evaluate(x, y, None, None, batch_size, steps, metrics, name)

    def predict(self, x: Any, batch_size: int | None = 128, outputs: Iterable[str] | None = None) -> Any:
        """Returns the predictions for all examples, as an array or a dict of arrays."""
        return _joined(self._estimator._batches(input_from(x, None, None, batch_size), outputs))
