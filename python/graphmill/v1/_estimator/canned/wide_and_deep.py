"""Estimators that add the logits of a linear model to those of a network."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._estimator.canned import models
from graphmill.v1._estimator.canned.class_heads import classifier_head
from graphmill.v1._estimator.canned.head import SUM
from graphmill.v1._estimator.canned.regression_heads import regression_head
from graphmill.v1._estimator.config import RunConfig
from graphmill.v1._estimator.estimator import Estimator

_DNN_RATE = 0.001
_LINEAR_RATE = 0.005


class DNNLinearCombinedEstimator(Estimator):
    """A linear model and a network, each with its own columns and optimizer, under any head."""

    def __init__(
        self,
        head: Any,
        model_dir: Any = None,
        linear_feature_columns: Iterable[Any] | None = None,
        linear_optimizer: Any = "Ftrl",
        dnn_feature_columns: Iterable[Any] | None = None,
        dnn_optimizer: Any = "Adagrad",
        dnn_hidden_units: Iterable[int] | None = None,
        dnn_activation_fn: Any = tf.nn.relu,
        dnn_dropout: float | None = None,
        input_layer_partitioner: Any = None,
        config: RunConfig | None = None,
        linear_sparse_combiner: str = "sum",
        warm_start_from: Any = None,
        batch_norm: bool = False,
    ) -> None:
        wide, deep = tuple(linear_feature_columns or ()), tuple(dnn_feature_columns or ())
        hidden_units, units = tuple(dnn_hidden_units or ()), head.logits_dimension
        if not wide and not deep:
            raise ValueError("Give linear_feature_columns, dnn_feature_columns or both.")
        if deep and not hidden_units:
            raise ValueError("With dnn_feature_columns, give dnn_hidden_units too.")
        layers = (hidden_units, deep, dnn_activation_fn, dnn_dropout, input_layer_partitioner, batch_norm)

        def model_fn(features: Any, labels: Any, mode: str) -> Any:
            logits, optimizers = [], {}
            if deep:
                optimizers["dnn"] = models.optimizer_from(dnn_optimizer, _DNN_RATE)
                with tf.variable_scope("dnn"):
                    logits.append(models.dnn_logit_fn_builder(units, *layers)(features, mode))
            if wide:
                optimizers["linear"] = models.optimizer_from(linear_optimizer, models.linear_rate(wide, _LINEAR_RATE))
                with tf.variable_scope("linear", partitioner=input_layer_partitioner):
                    logits.append(models.linear_logit_fn_builder(units, wide, linear_sparse_combiner)(features))
                    models.summarise_layer(logits[-1], "linear")
            return head.create_estimator_spec(
                features, mode, tf.add_n(logits), labels, train_op_fn=lambda loss: models.joint_step(loss, optimizers)
            )

        super().__init__(model_fn, model_dir, config, warm_start_from=warm_start_from)


class DNNLinearCombinedClassifier(DNNLinearCombinedEstimator):
    """A linear model and a network that together choose one of two or more classes."""

    def __init__(
        self,
        model_dir: Any = None,
        linear_feature_columns: Iterable[Any] | None = None,
        linear_optimizer: Any = "Ftrl",
        dnn_feature_columns: Iterable[Any] | None = None,
        dnn_optimizer: Any = "Adagrad",
        dnn_hidden_units: Iterable[int] | None = None,
        dnn_activation_fn: Any = tf.nn.relu,
        dnn_dropout: float | None = None,
        n_classes: int = 2,
        weight_column: Any = None,
        label_vocabulary: Sequence[str] | None = None,
        input_layer_partitioner: Any = None,
        config: RunConfig | None = None,
        warm_start_from: Any = None,
        loss_reduction: str = SUM,
        batch_norm: bool = False,
        linear_sparse_combiner: str = "sum",
    ) -> None:
        head = classifier_head(n_classes, weight_column, label_vocabulary, loss_reduction)
        wide = (linear_feature_columns, linear_optimizer)
        deep = (dnn_feature_columns, dnn_optimizer, dnn_hidden_units, dnn_activation_fn, dnn_dropout)
        others = (input_layer_partitioner, config, linear_sparse_combiner, warm_start_from, batch_norm)
        super().__init__(head, model_dir, *(wide + deep + others))


class DNNLinearCombinedRegressor(DNNLinearCombinedEstimator):
    """A linear model and a network that together predict numbers."""

    def __init__(
        self,
        model_dir: Any = None,
        linear_feature_columns: Iterable[Any] | None = None,
        linear_optimizer: Any = "Ftrl",
        dnn_feature_columns: Iterable[Any] | None = None,
        dnn_optimizer: Any = "Adagrad",
        dnn_hidden_units: Iterable[int] | None = None,
        dnn_activation_fn: Any = tf.nn.relu,
        dnn_dropout: float | None = None,
        label_dimension: int = 1,
        weight_column: Any = None,
        input_layer_partitioner: Any = None,
        config: RunConfig | None = None,
        warm_start_from: Any = None,
        loss_reduction: str = SUM,
        batch_norm: bool = False,
        linear_sparse_combiner: str = "sum",
    ) -> None:
        head = regression_head(weight_column, label_dimension, loss_reduction)
        wide = (linear_feature_columns, linear_optimizer)
        deep = (dnn_feature_columns, dnn_optimizer, dnn_hidden_units, dnn_activation_fn, dnn_dropout)
        others = (input_layer_partitioner, config, linear_sparse_combiner, warm_start_from, batch_norm)
        super().__init__(head, model_dir, *(wide + deep + others))
