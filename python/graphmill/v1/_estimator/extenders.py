"""Functions that make a changed Estimator, model function or optimizer out of another."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._estimator.calling import argument_names, call_with_wanted
from graphmill.v1._estimator.estimator import Estimator
from graphmill.v1._estimator.export_outputs import PredictOutput
from graphmill.v1._estimator.specs import EstimatorSpec, ModeKeys
from graphmill.v1._train.optimizer import Optimizer

_METRIC_ARGUMENTS = {"features", "labels", "predictions", "config"}


def _with_model(estimator: Estimator, model_fn: Callable[..., EstimatorSpec]) -> Estimator:
    return Estimator(model_fn, estimator.model_dir, estimator.config, warm_start_from=estimator._warm_start_settings)


def add_metrics(estimator: Estimator, metric_fn: Callable[..., Mapping[str, Any]]) -> Estimator:
    """Returns an Estimator that also has the metrics of `metric_fn(features, labels, predictions, config)`.

    The function may leave out any of those arguments.
    """
    if unknown := sorted(set(argument_names(metric_fn)) - _METRIC_ARGUMENTS):
        raise ValueError(f"metric_fn may take {sorted(_METRIC_ARGUMENTS)}, but takes {unknown}.")

    def model_fn(features: Any, labels: Any, mode: str, config: Any) -> EstimatorSpec:
        spec = estimator.model_fn(features, labels, mode, config)
        if mode != ModeKeys.EVAL:
            return spec
        added = call_with_wanted(
            metric_fn, features=features, labels=labels, predictions=spec.predictions, config=config
        )
        return spec._replace(eval_metric_ops={**spec.eval_metric_ops, **added})

    return _with_model(estimator, model_fn)


def _forwarded(features: Mapping[str, Any], key: str, sparse_defaults: Mapping[str, Any]) -> Any:
    if key not in features:
        raise ValueError(f"There is no feature '{key}' to forward, only {sorted(features)}.")
    feature = features[key]
    if not isinstance(feature, tf.SparseTensor):
        return tf.convert_to_tensor(feature)
    if key not in sparse_defaults:
        raise ValueError(f"The feature '{key}' is sparse. Give it a value to pad with in sparse_default_values.")
    return tf.sparse.to_dense(feature, sparse_defaults[key])


def forward_features(
    estimator: Estimator,
    keys: str | Sequence[str] | None = None,
    sparse_default_values: Mapping[str, Any] | None = None,
) -> Estimator:
    """Returns an Estimator whose predictions also hold these features, by default all."""

    def model_fn(features: Any, labels: Any, mode: str, config: Any) -> EstimatorSpec:
        spec = estimator.model_fn(features, labels, mode, config)
        names = [keys] if isinstance(keys, str) else list(features if keys is None else keys)
        if not isinstance(spec.predictions, dict) or set(names) & set(spec.predictions):
            raise ValueError(f"The predictions must be a dict without the keys {names}, but are {spec.predictions!r}.")
        added = {name: _forwarded(features, name, sparse_default_values or {}) for name in names}
        outputs = spec.export_outputs and {
            key: PredictOutput({**output.outputs, **added}) if isinstance(output, PredictOutput) else output
            for key, output in spec.export_outputs.items()
        }
        return spec._replace(predictions={**spec.predictions, **added}, export_outputs=outputs)

    return _with_model(estimator, model_fn)


class TowerOptimizer(Optimizer):
    """Stands for the optimizer of a model that `replicate_model_fn` wraps. With one tower, it is that optimizer."""

    def __init__(self, optimizer_or_optimizer_fn: Any) -> None:
        optimizer = optimizer_or_optimizer_fn
        self._optimizer = optimizer() if callable(optimizer) else optimizer
        super().__init__(False, self._optimizer.get_name())

    def compute_gradients(self, *args: Any, **kwargs: Any) -> Any:
        """Returns the wrapped optimizer's gradients."""
        return self._optimizer.compute_gradients(*args, **kwargs)

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: str | None = None) -> Any:
        """Returns the wrapped optimizer's update."""
        return self._optimizer.apply_gradients(grads_and_vars, global_step, name)

    def get_slot(self, var: Any, name: str) -> Any:
        """Returns one of the wrapped optimizer's slots."""
        return self._optimizer.get_slot(var, name)

    def get_slot_names(self) -> Any:
        """Returns the names of the wrapped optimizer's slots."""
        return self._optimizer.get_slot_names()

    def variables(self) -> Any:
        """Returns the wrapped optimizer's variables."""
        return self._optimizer.variables()


class _ClippingOptimizer(TowerOptimizer):
    def __init__(self, optimizer: Optimizer, clip_norm: Any) -> None:
        super().__init__(optimizer)
        self._clip_norm = clip_norm

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: str | None = None) -> Any:
        gradients, variables = zip(*grads_and_vars)
        clipped, _ = tf.clip_by_global_norm(gradients, self._clip_norm)
        return super().apply_gradients(list(zip(clipped, variables)), global_step, name)


def clip_gradients_by_norm(optimizer: Optimizer, clip_norm: Any) -> Optimizer:
    """Returns an optimizer that scales its gradients down to a global norm of `clip_norm` before it applies them."""
    return _ClippingOptimizer(optimizer, clip_norm)


def replicate_model_fn(
    model_fn: Callable[..., EstimatorSpec], loss_reduction: Any = None, devices: Sequence[str] | None = None
) -> Callable[..., EstimatorSpec]:
    """Returns the model function with a tower on each device. There is one device, and so nothing to reduce."""
    if devices is not None and len(devices) > 1:
        raise ValueError(f"graphmill builds one tower, which uses every core, but got the devices {devices}.")

    def one_tower(features: Any, labels: Any, mode: str, params: Any = None, config: Any = None) -> Any:
        return call_with_wanted(model_fn, features=features, labels=labels, mode=mode, params=params, config=config)

    return one_tower
