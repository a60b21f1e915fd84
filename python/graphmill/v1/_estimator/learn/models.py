"""The model functions of tf.contrib.learn's ready-made estimators, in the scopes that its checkpoints have."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._columns.older import OlderColumn
from graphmill.v1._columns.older_layers import input_from_feature_columns, weighted_sum_from_feature_columns
from graphmill.v1._estimator.canned.models import ModelFn, linear_rate, one_part, optimizer_from, summarise_layer
from graphmill.v1._estimator.learn.heads import Head
from graphmill.v1._estimator.learn.specs import ModeKeys

_DNN_RATE, _LINEAR_RATE = 0.05, 0.2


def _are_older(columns: Iterable[Any]) -> bool:
    return all(isinstance(column, OlderColumn) for column in columns)


def _named(features: Any) -> Any:
    return features if isinstance(features, Mapping) else {"": features}


def refuse_options(**options: Any) -> None:
    """Raises ValueError if one of these options, which graphmill lacks, is in use."""
    if used := [name for name, value in options.items() if value]:
        raise ValueError(f"graphmill's tf.contrib.learn does not have {' or '.join(used)}. Leave that at its default.")


@dataclass
class Wide:
    """A linear model."""

    columns: Sequence[Any]
    optimizer: Any

    def logits(self, features: Any, units: int, scope: Any) -> Any:
        """Builds it in the scope."""
        if _are_older(self.columns):
            return weighted_sum_from_feature_columns(features, self.columns, units, scope=scope)[0]
        return tf.feature_column.linear_model(features, self.columns, units)


@dataclass
class Deep:
    """A fully connected network."""

    columns: Sequence[Any]
    optimizer: Any
    hidden_units: Sequence[int]
    activation_fn: Any
    dropout: float | None

    def logits(self, features: Any, units: int, mode: str) -> Any:
        """Builds it in the current scope."""
        with tf.variable_scope("input_from_feature_columns") as scope:
            if _are_older(self.columns):
                values = input_from_feature_columns(features, self.columns, scope=scope)
            else:
                values = tf.feature_column.input_layer(features, self.columns)
        for index, width in enumerate(self.hidden_units):
            with tf.variable_scope(f"hiddenlayer_{index}") as scope:
                values = tf.contrib.layers.fully_connected(values, width, self.activation_fn, scope=scope)
                if self.dropout is not None and mode == ModeKeys.TRAIN:
                    values = tf.nn.dropout(values, rate=self.dropout)
            summarise_layer(values, scope.name)
        with tf.variable_scope("logits") as scope:
            return tf.contrib.layers.fully_connected(values, units, None, scope=scope)


def _step(loss: Any, scope: str, optimizer: Any, rate: float, clip_norm: float | None, counts: bool = True) -> Any:
    return tf.contrib.layers.optimize_loss(
        loss,
        tf.train.get_global_step(),
        rate,
        optimizer if isinstance(optimizer, str) else optimizer_from(optimizer, rate),
        clip_gradients=float(clip_norm) if clip_norm else None,
        variables=tf.trainable_variables(f"{scope}/"),
        name=scope,
        summaries=[],
        increment_global_step=counts,
    )


def linear_model_fn(head: Head, wide: Wide, clip_norm: float | None) -> ModelFn:
    """Returns the model function of a linear estimator."""

    def train(loss: Any) -> Any:
        optimizer = optimizer_from(wide.optimizer or "Ftrl", linear_rate(wide.columns, _LINEAR_RATE))
        clipping = tf.contrib.estimator.clip_gradients_by_norm(optimizer, clip_norm) if clip_norm else optimizer
        return clipping.minimize(loss, tf.train.get_global_step())

    def model_fn(features: Any, labels: Any, mode: str) -> Any:
        with tf.variable_scope("linear", partitioner=one_part()) as scope:
            logits = wide.logits(_named(features), head.logits_dimension, scope)
            return head.create_model_fn_ops(features, mode, labels, train, logits)

    return model_fn


def dnn_model_fn(head: Head, deep: Deep, clip_norm: float | None) -> ModelFn:
    """Returns the model function of a network."""

    def train(loss: Any) -> Any:
        return _step(loss, "dnn", deep.optimizer or "Adagrad", _DNN_RATE, clip_norm)

    def model_fn(features: Any, labels: Any, mode: str) -> Any:
        with tf.variable_scope("dnn", partitioner=one_part()):
            logits = deep.logits(_named(features), head.logits_dimension, mode)
            return head.create_model_fn_ops(features, mode, labels, train, logits)

    return model_fn


def combined_model_fn(head: Head, wide: Wide, deep: Deep, clip_norm: float | None, counts_once: bool) -> ModelFn:
    """Returns the model function of both together. Unless `counts_once`, each adds to the global step."""
    if not wide.columns and not deep.columns:
        raise ValueError("Give linear_feature_columns, dnn_feature_columns or both.")
    if deep.columns and not deep.hidden_units:
        raise ValueError("With dnn_feature_columns, give dnn_hidden_units too.")

    def train(loss: Any) -> Any:
        parts = [("dnn", deep.optimizer or "Adagrad", _DNN_RATE)] if deep.columns else []
        if wide.columns:
            parts.append(("linear", wide.optimizer or "Ftrl", linear_rate(wide.columns, _LINEAR_RATE)))
        step = tf.group([_step(loss, *part, clip_norm, not counts_once) for part in parts])
        with tf.control_dependencies([step]):
            return tf.assign_add(tf.train.get_global_step(), 1).op if counts_once else step

    def model_fn(features: Any, labels: Any, mode: str) -> Any:
        logits = []
        if deep.columns:
            with tf.variable_scope("dnn", partitioner=one_part()):
                logits.append(deep.logits(_named(features), head.logits_dimension, mode))
        if wide.columns:
            with tf.variable_scope("linear", partitioner=one_part()) as scope:
                logits.append(wide.logits(_named(features), head.logits_dimension, scope))
        return head.create_model_fn_ops(features, mode, labels, train, tf.add_n(logits))

    return model_fn
