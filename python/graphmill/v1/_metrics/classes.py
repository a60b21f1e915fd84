"""Metrics of predictions that are one of several classes."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._losses.alignment import require_same_shape
from graphmill.v1._metrics.totals import (
    Collections,
    Metric,
    collected,
    metric_of,
    ratio_or_zero,
    running_total,
    weights_for,
)


def _flattened(labels: Any, predictions: Any, weights: Any, dtype: Any) -> tuple[Any, Any, Any]:
    labels, predictions = (tf.reshape(tf.cast(classes, tf.int64), [-1]) for classes in (labels, predictions))
    require_same_shape(labels, predictions)
    if weights is not None and tf.convert_to_tensor(weights).shape.ndims != 0:
        weights = tf.reshape(weights, [-1])
    return labels, predictions, weights_for(labels, weights, dtype)


def running_confusion_matrix(labels: Any, predictions: Any, num_classes: int, weights: Any = None) -> Metric:
    """Returns a local variable that counts each pair of label and prediction, and its update."""
    labels, predictions, weights = _flattened(labels, predictions, weights, tf.float64)
    batch = tf.confusion_matrix(labels, predictions, num_classes, weights=weights, dtype=tf.float64)
    return running_total("total_confusion_matrix", batch, [num_classes, num_classes])


@export("metrics.mean_iou")
def mean_iou(
    labels: Any,
    predictions: Any,
    num_classes: int,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps the mean intersection over union of the classes that occur. The update gives the confusion matrix."""
    with tf.variable_scope(name, "mean_iou", [labels, predictions, weights]):
        matrix, update = running_confusion_matrix(labels, predictions, num_classes, weights)
        intersections = tf.matrix_diag_part(matrix)
        unions = tf.reduce_sum(matrix, 0) + tf.reduce_sum(matrix, 1) - intersections
        total = tf.reduce_sum(ratio_or_zero(intersections, unions))
        value = ratio_or_zero(total, tf.count_nonzero(unions, dtype=tf.float64))
        return collected(tf.cast(value, tf.float32, name="mean_iou"), update, metrics_collections, updates_collections)


@export("metrics.mean_per_class_accuracy")
def mean_per_class_accuracy(
    labels: Any,
    predictions: Any,
    num_classes: int,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps the mean of the classes' accuracies. The update gives the accuracy of each."""
    with tf.variable_scope(name, "mean_accuracy", [labels, predictions, weights]):
        labels, predictions, weights = _flattened(labels, predictions, weights, tf.float32)
        hits = weights * tf.cast(tf.equal(labels, predictions), tf.float32)
        seen = running_total("total", tf.scatter_nd(labels[:, None], weights, [num_classes]), [num_classes])
        right = running_total("count", tf.scatter_nd(labels[:, None], hits, [num_classes]), [num_classes])
        accuracies, update = metric_of(ratio_or_zero, [right, seen], None, None)
        value = tf.reduce_mean(accuracies, name="mean_accuracy")
        return collected(value, update, metrics_collections, updates_collections)
