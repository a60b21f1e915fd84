"""The model functions of the ready-made estimators. Their scopes give the names in TensorFlow's checkpoints."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._columns.layers import input_layer, linear_model
from graphmill.v1._estimator.calling import call_with_wanted
from graphmill.v1._estimator.specs import ModeKeys

ModelFn = Callable[[Any, Any, str], Any]

_OPTIMIZERS = {"Adagrad": "Adagrad", "Adam": "Adam", "Ftrl": "Ftrl", "RMSProp": "RMSProp", "SGD": "GradientDescent"}
_BATCH_NORM_MOMENTUM = 0.999


def optimizer_from(given: Any, learning_rate: float) -> Any:
    """Returns the optimizer that is given by its name, by a function that makes it, or as itself."""
    if isinstance(given, str):
        if given not in _OPTIMIZERS:
            raise ValueError(f"An optimizer's name must be one of {list(_OPTIMIZERS)}, but is '{given}'.")
        return getattr(tf.train, f"{_OPTIMIZERS[given]}Optimizer")(learning_rate)
    optimizer = given() if callable(given) else given
    if not isinstance(optimizer, tf.train.Optimizer):
        raise ValueError(f"Expected a tf.train.Optimizer, its name or a function that makes it, but got {given!r}.")
    return optimizer


def linear_rate(columns: Sequence[Any], largest: float) -> float:
    """Returns the default learning rate of a linear model, which falls with its number of columns."""
    return min(largest, 1 / math.sqrt(max(len(columns), 1)))


def one_part() -> Any:
    """Returns a partitioner that cuts nothing. The names of optimizers' slots show that there is one."""
    return tf.fixed_size_partitioner(1)


def summarise_layer(values: Any, tag: str) -> None:
    """Adds the summaries of a layer's output."""
    tf.summary.scalar(f"{tag}/fraction_of_zero_values", tf.nn.zero_fraction(values))
    tf.summary.histogram(f"{tag}/activation", values)


def linear_logit_fn_builder(
    units: int, feature_columns: Iterable[Any], sparse_combiner: str = "sum"
) -> Callable[[Any], Any]:
    """Returns a function from features to the logits of a linear model."""

    def linear_logit_fn(features: Any) -> Any:
        variables: dict[Any, Any] = {}
        logits = linear_model(features, feature_columns, units, sparse_combiner, cols_to_vars=variables)
        bias = tf.concat(variables.pop("bias"), 0)
        if units == 1:
            tf.summary.scalar("bias", bias[0])
        else:
            tf.summary.histogram("bias", bias)
        weights = [tf.reshape(variable, [-1]) for group in variables.values() for variable in group]
        tf.summary.scalar("fraction_of_zero_weights", tf.nn.zero_fraction(tf.concat(weights, 0)))
        return logits

    return linear_logit_fn


def dnn_logit_fn_builder(
    units: int,
    hidden_units: Iterable[int],
    feature_columns: Iterable[Any],
    activation_fn: Any,
    dropout: float | None,
    input_layer_partitioner: Any,
    batch_norm: bool,
) -> Callable[[Any, str], Any]:
    """Returns a function from features and the mode to the logits of a fully connected network."""

    def dense(inputs: Any, width: int, activation: Any, scope: Any) -> Any:
        return tf.layers.dense(
            inputs, width, activation, kernel_initializer=tf.glorot_uniform_initializer(), name=scope
        )

    def dnn_logit_fn(features: Any, mode: str) -> Any:
        is_training = mode == ModeKeys.TRAIN
        with tf.variable_scope("input_from_feature_columns", partitioner=input_layer_partitioner):
            values = input_layer(features, feature_columns)
        for index, width in enumerate(hidden_units):
            with tf.variable_scope(f"hiddenlayer_{index}") as scope:
                values = dense(values, width, activation_fn, scope)
                if dropout is not None and is_training:
                    values = tf.layers.dropout(values, dropout, training=True)
                if batch_norm:
                    values = tf.layers.batch_normalization(
                        values, momentum=_BATCH_NORM_MOMENTUM, training=is_training, name=f"batchnorm_{index}"
                    )
            summarise_layer(values, scope.name)
        with tf.variable_scope("logits") as scope:
            logits = dense(values, units, None, scope)
        summarise_layer(logits, scope.name)
        return logits

    return dnn_logit_fn


def call_logit_fn(logit_fn: Callable[..., Any], features: Any, mode: str, params: Any, config: Any) -> Any:
    """Calls a function with those of these arguments that it takes, and checks that it gives logits."""
    logits = call_with_wanted(logit_fn, features=features, mode=mode, params=params, config=config)
    if not all(isinstance(part, tf.Tensor) for part in (logits.values() if isinstance(logits, dict) else [logits])):
        raise ValueError(f"logit_fn should return a Tensor or a dict of them, but gave {logits!r}.")
    return logits


def single_model(
    scope: str, partitioner: Any, logit_fn: Callable[..., Any], head: Any, optimizer: Any, learning_rate: float
) -> ModelFn:
    """Returns the model function that puts a head on the logits, and trains all with one optimizer."""

    def model_fn(features: Any, labels: Any, mode: str) -> Any:
        with tf.variable_scope(scope, partitioner=partitioner or one_part()):
            logits = call_with_wanted(logit_fn, features=features, mode=mode)
            chosen = optimizer_from(optimizer, learning_rate)
            return head.create_estimator_spec(features, mode, logits, labels, optimizer=chosen)

    return model_fn


def joint_step(loss: Any, optimizers: dict[str, Any]) -> Any:
    """Returns one step in which each optimizer trains the variables of the scope that it is listed under."""
    steps = [
        optimizer.minimize(loss, var_list=tf.trainable_variables(f"{scope}/"))
        for scope, optimizer in optimizers.items()
    ]
    with tf.control_dependencies(steps):
        return tf.assign_add(tf.train.get_global_step(), 1).op
