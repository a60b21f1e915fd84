"""What a model function is asked for, and what it answers."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Iterable
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._estimator.export_outputs import completed_outputs
from graphmill.v1._loops.hook import SessionRunHook

LOSS_METRIC_KEY = "loss"


class ModeKeys:
    """The three things that a model function builds a graph for."""

    TRAIN = "train"
    EVAL = "eval"
    PREDICT = "infer"


def checked_hooks(hooks: Iterable[Any] | None) -> tuple[Any, ...]:
    """Returns the hooks as a tuple, after checking their type."""
    given = tuple(hooks or ())
    for hook in given:
        if not isinstance(hook, SessionRunHook):
            raise TypeError(f"Each hook must be a SessionRunHook, but one is {hook!r}.")
    return given


def _require_node(value: Any, role: str, allows_operation: bool = False) -> None:
    kinds = (tf.Tensor, tf.SparseTensor, tf.Variable, *([tf.Operation] if allows_operation else []))
    if not isinstance(value, kinds):
        expected = "an Operation or a Tensor" if allows_operation else "a Tensor"
        raise TypeError(f"{role} must be {expected}, but is {value!r}.")
    if value.graph is not tf.get_default_graph():
        raise ValueError(
            f"{role} must be from the default graph, but {value!r} is from another. An Estimator builds a new graph "
            "for each call, so make every tensor inside input_fn or model_fn."
        )


def _scalar_loss(loss: Any) -> Any:
    _require_node(loss, "loss")
    if loss.shape.num_elements() not in (None, 1):
        raise ValueError(f"Loss must be scalar, but has shape {loss.shape}. Reduce it, as with tf.reduce_mean.")
    return loss if loss.shape.ndims == 0 else tf.reshape(loss, [])


def _keras_value_and_update(name: str, metric: Any) -> tuple[Any, Any]:
    initializers = [weight.initializer for weight in metric.weights]
    users = [op for weight in metric.weights for op in weight.handle.consumers()]
    updates = [op for op in users if op.type.startswith("Assign") and op not in initializers]
    if not updates:
        raise ValueError(f"Call update_state on the metric '{name}' before it goes into eval_metric_ops.")
    for weight in metric.weights:
        tf.add_to_collection(tf.GraphKeys.LOCAL_VARIABLES, weight)
    return metric.result(), tf.group(updates)


def _value_and_update(name: str, metric: Any) -> tuple[Any, Any]:
    if hasattr(metric, "update_state"):
        return _keras_value_and_update(name, metric)
    if not isinstance(metric, tuple) or len(metric) != 2:
        raise TypeError(
            f"The metric '{name}' must be a (value, update_op) tuple, as tf.metrics.mean returns, but is {metric!r}."
        )
    for part in tf.nest.flatten(metric):
        _require_node(part, f"Each part of the metric '{name}'", allows_operation=True)
    return metric[0], metric[1]


def _checked_metrics(metrics: Any) -> dict[str, tuple[Any, Any]]:
    if metrics is not None and not isinstance(metrics, dict):
        raise TypeError(f"eval_metric_ops must be a dict of names to metrics, but is {metrics!r}.")
    return {name: _value_and_update(name, metric) for name, metric in (metrics or {}).items()}


_NEEDS = {ModeKeys.TRAIN: ("train_op", "loss"), ModeKeys.EVAL: ("loss",), ModeKeys.PREDICT: ("predictions",)}


class EstimatorSpec(
    namedtuple(
        "EstimatorSpec",
        "mode predictions loss train_op eval_metric_ops export_outputs training_chief_hooks training_hooks scaffold "
        "evaluation_hooks prediction_hooks",
    )
):
    """A model, as its function returns it.

    Training needs `loss` and `train_op`, evaluating needs `loss`, and predicting needs `predictions`.
    """

    def __new__(
        cls,
        mode: str,
        predictions: Any = None,
        loss: Any = None,
        train_op: Any = None,
        eval_metric_ops: Any = None,
        export_outputs: Any = None,
        training_chief_hooks: Iterable[Any] | None = None,
        training_hooks: Iterable[Any] | None = None,
        scaffold: Any = None,
        evaluation_hooks: Iterable[Any] | None = None,
        prediction_hooks: Iterable[Any] | None = None,
    ) -> EstimatorSpec:
        given = {"train_op": train_op, "loss": loss, "predictions": predictions}
        for name in _NEEDS.get(mode, ()):
            if given[name] is None:
                raise ValueError(f"Missing {name}. An EstimatorSpec needs it in the mode '{mode}'.")
        if train_op is not None:
            _require_node(train_op, "train_op", allows_operation=True)
        predictions = {} if predictions is None else predictions
        if isinstance(predictions, dict):
            for key, prediction in predictions.items():
                _require_node(prediction, f"predictions[{key!r}]")
        else:
            _require_node(predictions, "predictions, unless it is a dict,")
        if scaffold is not None and not isinstance(scaffold, tf.train.Scaffold):
            raise TypeError(f"scaffold must be a tf.train.Scaffold, but is {scaffold!r}.")
        return super().__new__(
            cls,
            mode,
            predictions,
            None if loss is None else _scalar_loss(loss),
            train_op,
            _checked_metrics(eval_metric_ops),
            completed_outputs(export_outputs, predictions) if mode == ModeKeys.PREDICT else export_outputs,
            checked_hooks(training_chief_hooks),
            checked_hooks(training_hooks),
            scaffold or tf.train.Scaffold(),
            checked_hooks(evaluation_hooks),
            checked_hooks(prediction_hooks),
        )

    def _replace(self, **changes: Any) -> EstimatorSpec:
        if changes.get("mode", self.mode) != self.mode:
            raise ValueError("The mode of an EstimatorSpec cannot be changed.")
        return EstimatorSpec(**{**self._asdict(), **changes})


class WarmStartSettings(
    namedtuple(
        "WarmStartSettings",
        "ckpt_to_initialize_from vars_to_warm_start var_name_to_vocab_info var_name_to_prev_var_name",
    )
):
    """The arguments of `tf.train.warm_start`, with which an Estimator starts while its folder has no checkpoint."""

    def __new__(
        cls,
        ckpt_to_initialize_from: Any,
        vars_to_warm_start: Any = ".*",
        var_name_to_vocab_info: Any = None,
        var_name_to_prev_var_name: Any = None,
    ) -> WarmStartSettings:
        if not ckpt_to_initialize_from:
            raise ValueError("WarmStartSettings needs ckpt_to_initialize_from: a checkpoint, or its folder.")
        vocabularies, old_names = var_name_to_vocab_info or {}, var_name_to_prev_var_name or {}
        return super().__new__(cls, ckpt_to_initialize_from, vars_to_warm_start, vocabularies, old_names)
