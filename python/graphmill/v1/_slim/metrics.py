"""tf.contrib.metrics, which slim offers too: the older names of tf.metrics, which take predictions first."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export, export_value
from graphmill.v1._metrics.totals import Collections, Metric

export_value(tf.metrics.mean, "contrib.metrics.streaming_mean")
export_value(tf.metrics.mean_tensor, "contrib.metrics.streaming_mean_tensor")


@export("contrib.metrics.streaming_accuracy")
def streaming_accuracy(
    predictions: Any,
    labels: Any,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Any:
    """Returns `tf.metrics.accuracy`."""
    return tf.metrics.accuracy(**locals())


@export("contrib.metrics.streaming_precision")
def streaming_precision(
    predictions: Any,
    labels: Any,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Any:
    """Returns `tf.metrics.precision`."""
    return tf.metrics.precision(**locals())


@export("contrib.metrics.streaming_recall")
def streaming_recall(
    predictions: Any,
    labels: Any,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Any:
    """Returns `tf.metrics.recall`."""
    return tf.metrics.recall(**locals())


@export("contrib.metrics.streaming_mean_absolute_error")
def streaming_mean_absolute_error(
    predictions: Any,
    labels: Any,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Any:
    """Returns `tf.metrics.mean_absolute_error`."""
    return tf.metrics.mean_absolute_error(**locals())


@export("contrib.metrics.streaming_mean_squared_error")
def streaming_mean_squared_error(
    predictions: Any,
    labels: Any,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Any:
    """Returns `tf.metrics.mean_squared_error`."""
    return tf.metrics.mean_squared_error(**locals())


@export("contrib.metrics.streaming_root_mean_squared_error")
def streaming_root_mean_squared_error(
    predictions: Any,
    labels: Any,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Any:
    """Returns `tf.metrics.root_mean_squared_error`."""
    return tf.metrics.root_mean_squared_error(**locals())


@export("contrib.metrics.streaming_mean_iou")
def streaming_mean_iou(
    predictions: Any,
    labels: Any,
    num_classes: int,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Any:
    """Returns `tf.metrics.mean_iou`."""
    return tf.metrics.mean_iou(**locals())


@export("contrib.metrics.streaming_auc")
def streaming_auc(
    predictions: Any,
    labels: Any,
    weights: Any = None,
    num_thresholds: int = 200,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    curve: str = "ROC",
    name: str | None = None,
) -> Any:
    """Returns `tf.metrics.auc`."""
    return tf.metrics.auc(**locals())


@export("contrib.metrics.accuracy")
def accuracy(predictions: Any, labels: Any, weights: Any = None, name: str | None = None) -> Any:
    """Returns the share of this batch's predictions that equal their labels. It keeps no totals."""
    if labels.dtype.is_floating or not labels.dtype.is_compatible_with(predictions.dtype):
        raise ValueError(
            f"Labels and predictions must be integers, booleans or strings alike, but are "
            f"{labels.dtype.name} and {predictions.dtype.name}."
        )
    with tf.name_scope(name, "accuracy", [predictions, labels]):
        hits = tf.cast(tf.equal(predictions, labels), tf.float32)
        if weights is None:
            return tf.reduce_mean(hits)
        return tf.reduce_sum(hits * weights) / tf.reduce_sum(tf.ones_like(hits) * weights)


@export("contrib.metrics.aggregate_metrics")
def aggregate_metrics(*value_update_tuples: Metric) -> tuple[list[Any], list[Any]]:
    """Returns the metrics' values and their updates as two lists."""
    if not value_update_tuples:
        raise ValueError("aggregate_metrics needs at least one metric.")
    return [value for value, _ in value_update_tuples], [update for _, update in value_update_tuples]


@export("contrib.metrics.aggregate_metric_map")
def aggregate_metric_map(names_to_tuples: Mapping[str, Metric]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Returns the metrics' values and their updates as two dicts."""
    values, updates = aggregate_metrics(*names_to_tuples.values())
    return dict(zip(names_to_tuples, values)), dict(zip(names_to_tuples, updates))
