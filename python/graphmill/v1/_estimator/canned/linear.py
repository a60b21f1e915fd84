"""Linear estimators, and baselines that learn only a bias."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._estimator.canned import models
from graphmill.v1._estimator.canned.class_heads import classifier_head
from graphmill.v1._estimator.canned.head import SUM
from graphmill.v1._estimator.canned.regression_heads import regression_head
from graphmill.v1._estimator.config import RunConfig
from graphmill.v1._estimator.estimator import Estimator

_LINEAR_RATE = 0.2
_BASELINE_RATE = 0.3


def _linear_model(head: Any, columns: Iterable[Any], optimizer: Any, partitioner: Any, combiner: str) -> models.ModelFn:
    columns = tuple(columns)
    logit_fn = models.linear_logit_fn_builder(head.logits_dimension, columns, combiner)
    rate = models.linear_rate(columns, _LINEAR_RATE)
    return models.single_model("linear", partitioner, logit_fn, head, optimizer, rate)


class LinearEstimator(Estimator):
    """A linear model of feature columns with any head."""

    def __init__(
        self,
        head: Any,
        feature_columns: Iterable[Any],
        model_dir: Any = None,
        optimizer: Any = "Ftrl",
        config: RunConfig | None = None,
        partitioner: Any = None,
        sparse_combiner: str = "sum",
        warm_start_from: Any = None,
    ) -> None:
        model_fn = _linear_model(head, feature_columns, optimizer, partitioner, sparse_combiner)
        super().__init__(model_fn, model_dir, config, warm_start_from=warm_start_from)


class LinearClassifier(LinearEstimator):
    """Logistic regression on feature columns, for two or more classes."""

    def __init__(
        self,
        feature_columns: Iterable[Any],
        model_dir: Any = None,
        n_classes: int = 2,
        weight_column: Any = None,
        label_vocabulary: Sequence[str] | None = None,
        optimizer: Any = "Ftrl",
        config: RunConfig | None = None,
        partitioner: Any = None,
        warm_start_from: Any = None,
        loss_reduction: str = SUM,
        sparse_combiner: str = "sum",
    ) -> None:
        head = classifier_head(n_classes, weight_column, label_vocabulary, loss_reduction)
        super().__init__(
            head, feature_columns, model_dir, optimizer, config, partitioner, sparse_combiner, warm_start_from
        )


class LinearRegressor(LinearEstimator):
    """Least squares on feature columns."""

    def __init__(
        self,
        feature_columns: Iterable[Any],
        model_dir: Any = None,
        label_dimension: int = 1,
        weight_column: Any = None,
        optimizer: Any = "Ftrl",
        config: RunConfig | None = None,
        partitioner: Any = None,
        warm_start_from: Any = None,
        loss_reduction: str = SUM,
        sparse_combiner: str = "sum",
    ) -> None:
        head = regression_head(weight_column, label_dimension, loss_reduction)
        super().__init__(
            head, feature_columns, model_dir, optimizer, config, partitioner, sparse_combiner, warm_start_from
        )


class BaselineEstimator(Estimator):
    """A model that ignores its features, with any head."""

    def __init__(
        self, head: Any, model_dir: Any = None, optimizer: Any = "Ftrl", config: RunConfig | None = None
    ) -> None:
        def model_fn(features: Any, labels: Any, mode: str) -> Any:
            any_feature = next(iter(features.values())) if isinstance(features, Mapping) else features
            with tf.variable_scope("baseline"):
                bias = tf.get_variable("bias", [head.logits_dimension], initializer=tf.zeros_initializer())
                logits = bias * tf.ones([tf.shape(any_feature)[0], head.logits_dimension])
            chosen = models.optimizer_from(optimizer, _BASELINE_RATE)
            return head.create_estimator_spec(features, mode, logits, labels, optimizer=chosen)

        super().__init__(model_fn, model_dir, config)


class BaselineClassifier(BaselineEstimator):
    """Learns how common each class is."""

    def __init__(
        self,
        model_dir: Any = None,
        n_classes: int = 2,
        weight_column: Any = None,
        label_vocabulary: Sequence[str] | None = None,
        optimizer: Any = "Ftrl",
        config: RunConfig | None = None,
        loss_reduction: str = SUM,
    ) -> None:
        head = classifier_head(n_classes, weight_column, label_vocabulary, loss_reduction)
        super().__init__(head, model_dir, optimizer, config)


class BaselineRegressor(BaselineEstimator):
    """Learns the mean of the labels."""

    def __init__(
        self,
        model_dir: Any = None,
        label_dimension: int = 1,
        weight_column: Any = None,
        optimizer: Any = "Ftrl",
        config: RunConfig | None = None,
        loss_reduction: str = SUM,
    ) -> None:
        super().__init__(regression_head(weight_column, label_dimension, loss_reduction), model_dir, optimizer, config)
