"""The heads of tf.contrib.learn's ready-made estimators, whose loss is a mean and whose metrics have older names."""

from __future__ import annotations

import abc
from collections.abc import Sequence
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._estimator.canned.head import shaped_labels, weighted_mean
from graphmill.v1._estimator.canned.regression_heads import within
from graphmill.v1._estimator.learn.specs import ModeKeys, ModelFnOps, ProblemType
from graphmill.v1._lookup.vocabularies import index_table_from_list


class Head(abc.ABC):
    """Says what `logits_dimension` logits mean."""

    scope: str

    def __init__(self, logits_dimension: int, weight_column_name: str | None) -> None:
        self.logits_dimension = logits_dimension
        self._weight_column_name = weight_column_name

    @abc.abstractmethod
    def _predictions(self, logits: Any) -> dict[str, Any]: ...

    @abc.abstractmethod
    def _alternative(self, predictions: dict[str, Any]) -> tuple[int, dict[str, Any]]: ...

    @abc.abstractmethod
    def _losses_and_metrics(self, logits: Any, labels: Any, weights: Any) -> tuple[Any, Callable[[], dict[str, Any]]]:
        """Returns a row of losses for each example, and a function that builds the metrics."""

    def create_model_fn_ops(
        self, features: Any, mode: str, labels: Any, train_op_fn: Callable[[Any], Any], logits: Any
    ) -> ModelFnOps:
        """Returns what a model function returns."""
        with tf.variable_scope(None, self.scope):
            predictions = self._predictions(logits)
            if mode == ModeKeys.INFER:
                return ModelFnOps(mode, predictions, output_alternatives={None: self._alternative(predictions)})
            weights = tf.ones_like(logits[:, :1])
            if self._weight_column_name is not None:
                weights = tf.reshape(tf.cast(features[self._weight_column_name], tf.float32), [-1, 1])
            losses, metrics = self._losses_and_metrics(logits, labels, weights)
            loss = tf.reduce_mean(losses * weights)
            if mode == ModeKeys.TRAIN:
                return ModelFnOps(mode, predictions, loss, train_op_fn(loss))
            return ModelFnOps(mode, predictions, loss / tf.reduce_mean(weights), eval_metric_ops=metrics())


class RegressionHead(Head):
    """The squared error."""

    scope = "regression_head"

    def _predictions(self, logits: Any) -> dict[str, Any]:
        return {"scores": logits[:, 0] if self.logits_dimension == 1 else logits}

    def _alternative(self, predictions: dict[str, Any]) -> tuple[int, dict[str, Any]]:
        return ProblemType.LINEAR_REGRESSION, predictions

    def _losses_and_metrics(self, logits: Any, labels: Any, weights: Any) -> tuple[Any, Callable[[], dict[str, Any]]]:
        return tf.square(logits - tf.cast(shaped_labels(labels, logits, self.logits_dimension), tf.float32)), dict


class ClassHead(Head):
    """The cross-entropy of a choice among classes. Two classes have one logit."""

    def __init__(self, n_classes: int, weight_column_name: str | None, label_keys: Sequence[str] | None) -> None:
        if n_classes is None or n_classes < 2 or (label_keys and len(label_keys) != n_classes):
            raise ValueError(f"n_classes must be at least 2, with any label_keys one for each, but is {n_classes}.")
        super().__init__(1 if n_classes == 2 else n_classes, weight_column_name)
        self.scope = "binary_logistic_head" if n_classes == 2 else "multi_class_head"
        self._n_classes = n_classes
        self._label_keys = label_keys

    def _all_logits(self, logits: Any) -> Any:
        return tf.concat([tf.zeros_like(logits), logits], 1) if self._n_classes == 2 else logits

    def _predictions(self, logits: Any) -> dict[str, Any]:
        ids = tf.argmax(self._all_logits(logits), 1)
        return {
            "logits": logits,
            **({"logistic": tf.sigmoid(logits)} if self._n_classes == 2 else {}),
            "probabilities": tf.nn.softmax(self._all_logits(logits)),
            "classes": tf.gather(self._label_keys, ids) if self._label_keys else ids,
        }

    def _alternative(self, predictions: dict[str, Any]) -> tuple[int, dict[str, Any]]:
        chances = predictions["probabilities"]
        names = tf.constant([self._label_keys or list(map(str, range(self._n_classes)))])
        classes = tf.tile(names, [tf.shape(chances)[0], 1])
        return ProblemType.CLASSIFICATION, {"probabilities": chances, "classes": classes}

    def _losses_and_metrics(self, logits: Any, labels: Any, weights: Any) -> tuple[Any, Callable[[], dict[str, Any]]]:
        labels = shaped_labels(labels, logits, 1)
        if self._label_keys:
            labels = index_table_from_list(self._label_keys).lookup(labels)
        if self._n_classes == 2:
            labels = within(tf.cast(labels, tf.float32), 1)
            losses = tf.nn.sigmoid_cross_entropy_with_logits(labels=labels, logits=logits)
            return losses, lambda: _binary_metrics(tf.sigmoid(logits), labels, weights)
        labels = within(tf.cast(labels, tf.int64), self._n_classes - 1)
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels[:, 0], logits=logits)[:, tf.newaxis]
        return losses, lambda: {"accuracy": tf.metrics.accuracy(labels, tf.argmax(logits, 1), weights)}


def _binary_metrics(chances: Any, labels: Any, weights: Any) -> dict[str, Any]:
    def at_a_half(metric: Callable[..., Any]) -> tuple[Any, ...]:
        return tuple(map(tf.squeeze, metric(labels, chances, [0.5], weights)))

    return {
        "accuracy": tf.metrics.accuracy(labels, tf.cast(chances > 0.5, tf.float32), weights),
        "accuracy/baseline_label_mean": weighted_mean(labels, weights),
        "accuracy/threshold_0.500000_mean": tf.metrics.accuracy(labels, tf.cast(chances >= 0.5, tf.float32), weights),
        "auc": tf.metrics.auc(labels, chances, weights),
        "auc_precision_recall": tf.metrics.auc(labels, chances, weights, curve="PR"),
        "labels/actual_label_mean": weighted_mean(labels, weights),
        "labels/prediction_mean": weighted_mean(chances, weights),
        "precision/positive_threshold_0.500000_mean": at_a_half(tf.metrics.precision_at_thresholds),
        "recall/positive_threshold_0.500000_mean": at_a_half(tf.metrics.recall_at_thresholds),
    }
