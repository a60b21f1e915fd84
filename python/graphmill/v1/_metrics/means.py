"""Metrics that are weighted means. Like all metrics, each returns its value and the update that adds a batch."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._metrics.totals import (
    Collections,
    Metric,
    aligned,
    collected,
    metric_of,
    ratio_or_zero,
    running_total,
    weights_for,
)


@export("metrics.mean")
def mean(
    values: Any,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps the weighted mean of all values seen."""
    with tf.variable_scope(name, "mean", [values, weights]):
        values = tf.cast(values, tf.float32)
        weights = weights_for(values, weights)
        totals = running_total("total", tf.reduce_sum(values * weights)), running_total("count", tf.reduce_sum(weights))
        return metric_of(ratio_or_zero, totals, metrics_collections, updates_collections)


@export("metrics.mean_tensor")
def mean_tensor(
    values: Any,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps the weighted mean of each element over all updates."""
    with tf.variable_scope(name, "mean", [values, weights]):
        values = tf.cast(values, tf.float32)
        if not values.shape.is_fully_defined():
            raise ValueError(
                f"mean_tensor keeps a total for each element, so it needs a full shape, not {values.shape}."
            )
        weights = weights_for(values, weights)
        total = running_total("total_tensor", values * weights, values.shape)
        count = running_total("count_tensor", weights, values.shape)
        return metric_of(ratio_or_zero, [total, count], metrics_collections, updates_collections)


@export("metrics.accuracy")
def accuracy(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps the share of predictions that equal their labels."""
    labels, predictions = aligned(labels, predictions)
    hits = tf.equal(tf.cast(predictions, labels.dtype.base_dtype), labels)
    return mean(hits, weights, metrics_collections, updates_collections, name or "accuracy")


@export("metrics.mean_absolute_error")
def mean_absolute_error(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps the mean of `|predictions - labels|`."""
    labels, predictions = aligned(labels, predictions)
    errors = tf.abs(predictions - labels)
    return mean(errors, weights, metrics_collections, updates_collections, name or "mean_absolute_error")


@export("metrics.mean_squared_error")
def mean_squared_error(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps the mean of `(predictions - labels) ** 2`."""
    errors = tf.squared_difference(*aligned(labels, predictions))
    return mean(errors, weights, metrics_collections, updates_collections, name or "mean_squared_error")


@export("metrics.root_mean_squared_error")
def root_mean_squared_error(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps the square root of the mean squared error."""
    value, update = mean_squared_error(labels, predictions, weights, name=name or "root_mean_squared_error")
    return collected(tf.sqrt(value), tf.sqrt(update), metrics_collections, updates_collections)


@export("metrics.mean_relative_error")
def mean_relative_error(
    labels: Any,
    predictions: Any,
    normalizer: Any,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps the mean of `|predictions - labels| / normalizer`, which counts as 0 where the normalizer is."""
    labels, predictions = aligned(labels, predictions)
    normalizer, predictions = aligned(normalizer, predictions)
    errors = tf.div_no_nan(tf.abs(predictions - labels), normalizer)
    return mean(errors, weights, metrics_collections, updates_collections, name or "mean_relative_error")


@export("metrics.mean_cosine_distance")
def mean_cosine_distance(
    labels: Any,
    predictions: Any,
    dim: int,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps one minus the mean dot product along `dim`, of vectors that already have unit length."""
    labels, predictions = aligned(labels, predictions)
    cosines = tf.reduce_sum(labels * predictions, dim, keepdims=True)
    value, update = mean(cosines, weights, name=name or "mean_cosine_distance")
    return collected(1 - value, 1 - update, metrics_collections, updates_collections)


@export("metrics.percentage_below")
def percentage_below(
    values: Any,
    threshold: float,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps the share, from 0 to 1, of values that are less than `threshold`."""
    below = tf.less(values, threshold)
    return mean(below, weights, metrics_collections, updates_collections, name or "percentage_below_threshold")
