"""The older names and argument orders of tf.metrics."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Mapping
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._contrib.metrics import public
from graphmill.v1._exports import export_value
from graphmill.v1._metrics.outcomes import OUTCOMES
from graphmill.v1._metrics.rankings import average_precision_of
from graphmill.v1._metrics.totals import Collections, Metric

# Each of these is "streaming_" and its name in tf.metrics.
_SAME_STEM = [
    "accuracy",
    "auc",
    "mean_absolute_error",
    "mean_cosine_distance",
    "mean_iou",
    "mean_relative_error",
    "mean_squared_error",
    "precision",
    "precision_at_thresholds",
    "recall",
    "recall_at_thresholds",
    "root_mean_squared_error",
    "sensitivity_at_specificity",
    "specificity_at_sensitivity",
]


def _predictions_first(metric: Any) -> Any:
    @functools.wraps(metric)
    def older(predictions: Any, labels: Any, *args: Any, **kwargs: Any) -> Any:
        return metric(labels, predictions, *args, **kwargs)

    first, second, *others = inspect.signature(metric).parameters.values()
    vars(older)["__signature__"] = inspect.Signature([second, first, *others])
    return older


for _stem in (*_SAME_STEM, *OUTCOMES, *(f"{outcome}_at_thresholds" for outcome in OUTCOMES)):
    export_value(_predictions_first(getattr(tf.metrics, _stem)), f"contrib.metrics.streaming_{_stem}")
for _stem in ("average_precision_at_k", "precision_at_k", "recall_at_k"):
    export_value(_predictions_first(getattr(tf.metrics, _stem)), f"contrib.metrics.streaming_sparse_{_stem}")
export_value(tf.metrics.mean, "contrib.metrics.streaming_mean")
export_value(tf.metrics.mean_tensor, "contrib.metrics.streaming_mean_tensor")
export_value(tf.metrics.percentage_below, "contrib.metrics.streaming_percentage_less")


@public
def streaming_recall_at_k(
    predictions: Any,
    labels: Any,
    k: int,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Any:
    """Keeps the share of examples whose one label is among the k highest scores."""
    hits = tf.nn.in_top_k(predictions, labels, k)
    return tf.metrics.mean(hits, weights, metrics_collections, updates_collections, name or f"recall_at_{k}")


@public
def streaming_sparse_precision_at_top_k(
    top_k_predictions: Any,
    labels: Any,
    class_id: int | None = None,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Any:
    """Returns `tf.metrics.precision_at_top_k`."""
    return tf.metrics.precision_at_top_k(
        labels, top_k_predictions, None, class_id, weights, metrics_collections, updates_collections, name
    )


@public
def sparse_recall_at_top_k(
    labels: Any,
    top_k_predictions: Any,
    class_id: int | None = None,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Any:
    """Returns `tf.metrics.recall_at_top_k`."""
    return tf.metrics.recall_at_top_k(
        labels, top_k_predictions, None, class_id, weights, metrics_collections, updates_collections, name
    )


@public
def streaming_sparse_average_precision_at_top_k(
    top_k_predictions: Any,
    labels: Any,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """`tf.metrics.average_precision_at_k` of classes that are ranked already."""
    with tf.name_scope(name, "average_precision_at_top_k", [top_k_predictions, weights]):
        return average_precision_of(labels, top_k_predictions, weights, metrics_collections, updates_collections)


@public
def confusion_matrix(
    labels: Any,
    predictions: Any,
    num_classes: Any = None,
    dtype: Any = tf.int32,
    name: str | None = None,
    weights: Any = None,
) -> Any:
    """Returns `tf.confusion_matrix`."""
    return tf.confusion_matrix(labels, predictions, num_classes, dtype=dtype, name=name, weights=weights)


@public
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


@public
def aggregate_metrics(*value_update_tuples: Metric) -> tuple[list[Any], list[Any]]:
    """Returns the metrics' values and their updates as two lists."""
    if not value_update_tuples:
        raise ValueError("aggregate_metrics needs at least one metric.")
    return [value for value, _ in value_update_tuples], [update for _, update in value_update_tuples]


@public
def aggregate_metric_map(names_to_tuples: Mapping[str, Metric]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Returns the metrics' values and their updates as two dicts."""
    values, updates = aggregate_metrics(*names_to_tuples.values())
    return dict(zip(names_to_tuples, values)), dict(zip(names_to_tuples, updates))
