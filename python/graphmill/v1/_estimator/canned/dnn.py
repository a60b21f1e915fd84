"""Estimators that are fully connected networks."""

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

_LEARNING_RATE = 0.05


class DNNEstimator(Estimator):
    """A fully connected network on dense feature columns, with any head."""

    def __init__(
        self,
        head: Any,
        hidden_units: Iterable[int],
        feature_columns: Iterable[Any],
        model_dir: Any = None,
        optimizer: Any = "Adagrad",
        activation_fn: Any = tf.nn.relu,
        dropout: float | None = None,
        input_layer_partitioner: Any = None,
        config: RunConfig | None = None,
        warm_start_from: Any = None,
        batch_norm: bool = False,
    ) -> None:
        layers = (
            tuple(hidden_units),
            tuple(feature_columns),
            activation_fn,
            dropout,
            input_layer_partitioner,
            batch_norm,
        )
        logit_fn = models.dnn_logit_fn_builder(head.logits_dimension, *layers)
        model_fn = models.single_model("dnn", None, logit_fn, head, optimizer, _LEARNING_RATE)
        super().__init__(model_fn, model_dir, config, warm_start_from=warm_start_from)


class DNNClassifier(DNNEstimator):
    """A fully connected network that chooses one of two or more classes."""

    def __init__(
        self,
        hidden_units: Iterable[int],
        feature_columns: Iterable[Any],
        model_dir: Any = None,
        n_classes: int = 2,
        weight_column: Any = None,
        label_vocabulary: Sequence[str] | None = None,
        optimizer: Any = "Adagrad",
        activation_fn: Any = tf.nn.relu,
        dropout: float | None = None,
        input_layer_partitioner: Any = None,
        config: RunConfig | None = None,
        warm_start_from: Any = None,
        loss_reduction: str = SUM,
        batch_norm: bool = False,
    ) -> None:
        head = classifier_head(n_classes, weight_column, label_vocabulary, loss_reduction)
        network = (optimizer, activation_fn, dropout, input_layer_partitioner)
        super().__init__(head, hidden_units, feature_columns, model_dir, *network, config, warm_start_from, batch_norm)


class DNNRegressor(DNNEstimator):
    """A fully connected network that predicts numbers."""

    def __init__(
        self,
        hidden_units: Iterable[int],
        feature_columns: Iterable[Any],
        model_dir: Any = None,
        label_dimension: int = 1,
        weight_column: Any = None,
        optimizer: Any = "Adagrad",
        activation_fn: Any = tf.nn.relu,
        dropout: float | None = None,
        input_layer_partitioner: Any = None,
        config: RunConfig | None = None,
        warm_start_from: Any = None,
        loss_reduction: str = SUM,
        batch_norm: bool = False,
    ) -> None:
        head = regression_head(weight_column, label_dimension, loss_reduction)
        network = (optimizer, activation_fn, dropout, input_layer_partitioner)
        super().__init__(head, hidden_units, feature_columns, model_dir, *network, config, warm_start_from, batch_norm)
