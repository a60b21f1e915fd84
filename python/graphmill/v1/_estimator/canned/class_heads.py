"""Heads that predict classes: one of two, one of many, or any of many."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._estimator.canned.head import MEAN, Head, shaped_labels, weighted_mean
from graphmill.v1._estimator.canned.regression_heads import within
from graphmill.v1._estimator.export_outputs import (
    DEFAULT_SIGNATURE,
    ClassificationOutput,
    PredictOutput,
    RegressionOutput,
)
from graphmill.v1._lookup.vocabularies import index_table_from_list


def _for_each_example(row: Any, batch: Any) -> Any:
    return tf.tile(row[tf.newaxis], [tf.shape(batch)[0], 1])


class _ClassHead(Head):
    """What heads with a set of classes share."""

    def set_classes(self, count: int, vocabulary: Sequence[str] | None, thresholds: Iterable[float] | None) -> Head:
        if vocabulary is not None and (not isinstance(vocabulary, (list, tuple)) or len(vocabulary) != count):
            raise ValueError(f"label_vocabulary must be a list of the {count} classes' names, but is {vocabulary!r}.")
        self._n_classes = count
        self._vocabulary = vocabulary
        self._thresholds = tuple(thresholds or ())
        if not all(0 < threshold < 1 for threshold in self._thresholds):
            raise ValueError(f"thresholds must be between 0 and 1, but are {thresholds}.")
        return self

    def _class_names(self) -> Any:
        return tf.constant(self._vocabulary) if self._vocabulary else tf.as_string(tf.range(self._n_classes))

    def _ids(self, labels: Any) -> Any:
        if (labels.dtype == tf.string) != (self._vocabulary is not None):
            raise ValueError(
                f"Labels are strings with a label_vocabulary and numbers without, but they are {labels.dtype.name} "
                f"and the vocabulary is {self._vocabulary}."
            )
        if self._vocabulary is None:
            return labels
        return index_table_from_list(self._vocabulary, name="class_id_lookup").lookup(labels)

    def _choice(self, logits: Any) -> dict[str, Any]:
        """Returns the predictions for a choice of one class, with a logit for each."""
        ids = tf.expand_dims(tf.argmax(logits, -1), -1, name="class_ids")
        return {
            "probabilities": tf.nn.softmax(logits, name="probabilities"),
            "class_ids": ids,
            "classes": tf.gather(self._class_names(), ids, name="str_classes"),
            "all_class_ids": _for_each_example(tf.range(self._n_classes), logits),
            "all_classes": _for_each_example(self._class_names(), logits),
        }

    def _export_outputs(self, predictions: dict[str, Any]) -> dict[str, Any]:
        scores = predictions["probabilities"]
        output = ClassificationOutput(scores, _for_each_example(self._class_names(), scores))
        return {DEFAULT_SIGNATURE: output, "classification": output, "predict": PredictOutput(predictions)}

    def _threshold_metrics(self, chances: Any, labels: Any, weights: Any) -> dict[str, Any]:
        metrics = {}
        for threshold in self._thresholds:
            guesses = tf.cast(chances > threshold, labels.dtype)
            metrics[f"accuracy/positive_threshold_{threshold:g}"] = tf.metrics.accuracy(labels, guesses, weights)
            for name in ("precision", "recall"):
                parts = getattr(tf.metrics, f"{name}_at_thresholds")(labels, chances, [threshold], weights)
                metrics[f"{name}/positive_threshold_{threshold:g}"] = tuple(map(tf.squeeze, parts))
        return metrics


def _areas(chances: Any, labels: Any, weights: Any, suffix: str = "") -> dict[str, Any]:
    weights = weights * tf.ones_like(chances)
    return {
        f"auc{suffix}": tf.metrics.auc(labels, chances, weights),
        f"auc_precision_recall{suffix}": tf.metrics.auc(labels, chances, weights, curve="PR"),
    }


class _MultiClassHead(_ClassHead):
    def _predictions(self, logits: Any) -> dict[str, Any]:
        return {"logits": logits, **self._choice(logits)}

    def _labels(self, labels: Any, logits: Any) -> Any:
        ids = self._ids(shaped_labels(labels, logits, 1))
        if not ids.dtype.is_integer:
            raise ValueError(f"The labels of {self._n_classes} classes must be integers, but are {ids.dtype.name}.")
        return within(tf.cast(ids, tf.int64), self._n_classes - 1)

    def _losses(self, labels: Any, logits: Any) -> Any:
        return tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels[..., 0], logits=logits)[..., tf.newaxis]

    def _metrics(self, predictions: dict[str, Any], labels: Any, weights: Any) -> dict[str, Any]:
        return {"accuracy": tf.metrics.accuracy(labels, predictions["class_ids"], weights)}


class _BinaryHead(_ClassHead):
    def _predictions(self, logits: Any) -> dict[str, Any]:
        both = tf.concat([tf.zeros_like(logits), logits], -1)
        return {"logits": logits, "logistic": tf.sigmoid(logits, name="logistic"), **self._choice(both)}

    def _export_outputs(self, predictions: dict[str, Any]) -> dict[str, Any]:
        return {**super()._export_outputs(predictions), "regression": RegressionOutput(predictions["logistic"])}

    def _labels(self, labels: Any, logits: Any) -> Any:
        return within(tf.cast(self._ids(shaped_labels(labels, logits, 1)), tf.float32), 1)

    def _losses(self, labels: Any, logits: Any) -> Any:
        return tf.nn.sigmoid_cross_entropy_with_logits(labels=labels, logits=logits)

    def _metrics(self, predictions: dict[str, Any], labels: Any, weights: Any) -> dict[str, Any]:
        chances, ids = predictions["logistic"], predictions["class_ids"]
        label_mean = weighted_mean(labels, weights)
        return {
            "accuracy": tf.metrics.accuracy(labels, ids, weights),
            "accuracy_baseline": tuple(tf.maximum(share, 1 - share) for share in label_mean),
            "precision": tf.metrics.precision(labels, ids, weights),
            "recall": tf.metrics.recall(labels, ids, weights),
            "label/mean": label_mean,
            "prediction/mean": weighted_mean(chances, weights),
            **_areas(chances, labels, weights),
            **self._threshold_metrics(chances, labels, weights),
        }


class _MultiLabelHead(_ClassHead):
    watched_classes: Sequence[int] = ()

    def _predictions(self, logits: Any) -> dict[str, Any]:
        return {"logits": logits, "probabilities": tf.sigmoid(logits, name="probabilities")}

    def _labels(self, labels: Any, logits: Any) -> Any:
        if isinstance(labels, tf.SparseTensor):
            ids = within(tf.cast(self._ids(labels.values), tf.int64), self._n_classes - 1)
            labels = tf.sparse.to_indicator(tf.SparseTensor(labels.indices, ids, labels.dense_shape), self._n_classes)
        return within(tf.cast(shaped_labels(labels, logits, self._n_classes), tf.float32), 1)

    def _losses(self, labels: Any, logits: Any) -> Any:
        return tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(labels=labels, logits=logits), -1, True)

    def _metrics(self, predictions: dict[str, Any], labels: Any, weights: Any) -> dict[str, Any]:
        chances = predictions["probabilities"]
        metrics = {**_areas(chances, labels, weights), **self._threshold_metrics(chances, labels, weights)}
        for index in self.watched_classes:
            suffix = f"/{self._vocabulary[index]}" if self._vocabulary else f"/class{index}"
            own_chances, own_labels = chances[..., index : index + 1], labels[..., index : index + 1]
            metrics[f"probability_mean{suffix}"] = weighted_mean(own_chances, weights)
            metrics.update(_areas(own_chances, own_labels, weights, suffix))
        return metrics


def multi_class_head(
    n_classes: int,
    weight_column: Any = None,
    label_vocabulary: Sequence[str] | None = None,
    loss_reduction: str = MEAN,
    loss_fn: Callable[..., Any] | None = None,
    name: str | None = None,
) -> Head:
    """Returns a head that chooses one of three or more classes, with the softmax cross-entropy."""
    if n_classes is None or n_classes <= 2:
        raise ValueError(f"n_classes must be 2 for a binary classifier, and more for this head, but is {n_classes}.")
    head = _MultiClassHead(n_classes, weight_column, loss_reduction, loss_fn, name)
    return head.set_classes(n_classes, label_vocabulary, None)


def binary_classification_head(
    weight_column: Any = None,
    thresholds: Iterable[float] | None = None,
    label_vocabulary: Sequence[str] | None = None,
    loss_reduction: str = MEAN,
    loss_fn: Callable[..., Any] | None = None,
    name: str | None = None,
) -> Head:
    """Returns a head with one logit for two classes. Each threshold adds an accuracy, a precision and a recall."""
    return _BinaryHead(1, weight_column, loss_reduction, loss_fn, name).set_classes(2, label_vocabulary, thresholds)


def multi_label_head(
    n_classes: int,
    weight_column: Any = None,
    thresholds: Iterable[float] | None = None,
    label_vocabulary: Sequence[str] | None = None,
    loss_reduction: str = MEAN,
    loss_fn: Callable[..., Any] | None = None,
    classes_for_class_based_metrics: Iterable[int | str] | None = None,
    name: str | None = None,
) -> Head:
    """Returns a head for examples with any number of classes. Labels are rows of 0 and 1, or sparse ids or names."""
    if n_classes is None or n_classes < 2:
        raise ValueError(f"n_classes must be at least 2, but is {n_classes}.")
    head = _MultiLabelHead(n_classes, weight_column, loss_reduction, loss_fn, name)
    numbers = {
        key: index for index in range(n_classes) for key in (index, (label_vocabulary or range(n_classes))[index])
    }
    watched = list(classes_for_class_based_metrics or ())
    if not set(watched) <= set(numbers):
        raise ValueError(f"classes_for_class_based_metrics must be among the classes, but is {watched}.")
    head.watched_classes = [numbers[key] for key in watched]
    return head.set_classes(n_classes, label_vocabulary, thresholds)


def classifier_head(n_classes: int, weight_column: Any, vocabulary: Sequence[str] | None, loss_reduction: str) -> Head:
    """Returns the head that chooses one of this many classes."""
    if n_classes == 2:
        return binary_classification_head(weight_column, None, vocabulary, loss_reduction)
    return multi_class_head(n_classes, weight_column, vocabulary, loss_reduction)
