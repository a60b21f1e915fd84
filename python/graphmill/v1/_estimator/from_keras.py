"""An Estimator whose model function copies a compiled Keras model into each new graph."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._estimator.config import RunConfig
from graphmill.v1._estimator.estimator import Estimator, completed_config
from graphmill.v1._estimator.specs import EstimatorSpec, ModeKeys, WarmStartSettings
from graphmill.v1._framework.tracebacks import entry_point


def _in_order(tensors: Any, names: Sequence[str], role: str) -> list[Any]:
    """Returns a tensor for each of a model's inputs or outputs, from a dict by name, a list, or just one."""
    if not isinstance(tensors, Mapping):
        return list(tf.nest.flatten(tensors))
    if not set(names) <= set(tensors):
        raise KeyError(f"The {role} must have the Keras model's names, {list(names)}, but have {list(tensors)}.")
    return [tensors[name] for name in names]


def _as_float(tensor: Any) -> Any:
    return tensor if tensor.dtype == tf.string else tf.cast(tensor, tf.keras.backend.floatx())


def _fresh(metrics: Any) -> Any:
    """Returns the same metrics for the default graph. Objects have their counts in another."""

    def copy(metric: Any) -> Any:
        return type(metric).from_config(metric.get_config()) if isinstance(metric, tf.keras.metrics.Metric) else metric

    return tf.nest.map_structure(copy, metrics)


class _KerasModelFn:
    def __init__(self, model: Any, custom_objects: Mapping[str, Any]) -> None:
        self._model = model
        self._custom_objects = custom_objects
        self._choices = model._steps.choices
        self._tf_optimizer = getattr(model.optimizer, "optimizer", None)
        self._optimizer_config = None if self._tf_optimizer else model.optimizer.get_config()

    def clone(self) -> Any:
        with tf.keras.utils.custom_object_scope(self._custom_objects):
            return tf.keras.models.clone_model(self._model)

    def __call__(self, features: Any, labels: Any, mode: str) -> EstimatorSpec:
        tf.keras.backend.set_learning_phase(int(mode == ModeKeys.TRAIN))
        model = self._called_on(features, mode == ModeKeys.TRAIN)
        predictions = dict(zip(model.output_names, model.outputs))
        if mode == ModeKeys.PREDICT:
            return EstimatorSpec(mode, predictions)
        objective = self._objective(model, labels)
        if mode == ModeKeys.EVAL:
            reported = list(zip(model.metrics_names[1:], model.metrics))[len(objective.targets.loss_means) :]
            return EstimatorSpec(mode, predictions, objective.total_loss, eval_metric_ops=dict(reported))
        model.optimizer.iterations = tf.train.get_global_step()
        step = model.optimizer.get_updates(loss=objective.total_loss, params=model.trainable_weights)
        train_op = tf.group(step, [update.value for update in objective.updates])
        return EstimatorSpec(mode, predictions, objective.total_loss, train_op)

    def _called_on(self, features: Any, is_training: bool) -> Any:
        """Returns a copy of the model whose outputs are those for the features."""
        model = self.clone()
        if model._topology is not None:
            given = _in_order(features, self._model.input_names, "features")
            inputs = [tf.cast(tensor, wanted.dtype) for tensor, wanted in zip(given, model.inputs)]
            features = inputs[0] if len(inputs) == 1 else inputs
        elif not isinstance(features, Mapping):
            features = tf.nest.map_structure(_as_float, features)
        model._own_call = model._call_with(features, is_training)
        model.outputs = tf.nest.flatten(model._own_call.outputs)
        if model._topology is None:
            model.output_names = [f"output_{number + 1}" for number in range(len(model.outputs))]
        return model

    def _objective(self, model: Any, labels: Any) -> Any:
        if labels is None:
            raise ValueError("There are no labels. To train or evaluate, input_fn must give (features, labels).")
        targets = [_as_float(target) for target in _in_order(labels, model.output_names, "labels")]
        targets = [target[:, tf.newaxis] if target.shape.ndims == 1 else target for target in targets]
        choices = self._choices
        model.compile(
            self._tf_optimizer or type(self._model.optimizer).from_config(self._optimizer_config),
            choices.loss,
            _fresh(choices.metrics),
            choices.loss_weights,
            choices.sample_weight_mode,
            _fresh(choices.weighted_metrics),
            list(map(tf.identity, targets)),
        )
        return model._steps.objective()


def _saved_weights(model: Any, model_fn: _KerasModelFn, model_dir: str) -> WarmStartSettings | None:
    """Writes the model's weights as a checkpoint under the names that its copies have, and says how to start there."""
    if model._topology is None:
        if model.built:
            tf.logging.warning("The Estimator starts from new weights, since the model's first layer has no shape.")
        return None
    values, prefix = model.get_weights(), os.path.join(model_dir, "keras", "keras_model.ckpt")
    with tf.Graph().as_default(), tf.Session() as session:
        step, copy = tf.train.create_global_step(), model_fn.clone()
        session.run(step.initializer)
        copy.set_weights(values)
        tf.gfile.MakeDirs(os.path.dirname(prefix))
        tf.train.Saver([step, *copy.weights]).save(session, prefix)
    return WarmStartSettings(prefix, [f"{re.escape(weight.name)}$" for weight in copy.weights])


@entry_point
def model_to_estimator(
    keras_model: Any = None,
    keras_model_path: Any = None,
    custom_objects: Mapping[str, Any] | None = None,
    model_dir: Any = None,
    config: RunConfig | None = None,
) -> Estimator:
    """Returns an Estimator that starts from the weights of a compiled model, or of the one in an HDF5 file.

    Features, labels and predictions go by the names of the model's inputs and outputs.
    """
    if (keras_model is None) == (keras_model_path is None):
        raise ValueError("Give one of keras_model and keras_model_path.")
    model = keras_model or tf.keras.models.load_model(keras_model_path, custom_objects)
    if model.optimizer is None:
        raise ValueError("The Keras model is not compiled. Call its compile method first.")
    config, model_fn = completed_config(config, model_dir), _KerasModelFn(model, custom_objects or {})
    return Estimator(model_fn, config=config, warm_start_from=_saved_weights(model, model_fn, config.model_dir))
