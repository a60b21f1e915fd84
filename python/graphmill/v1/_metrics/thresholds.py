"""Metrics of probabilities, which count as a true prediction at each threshold that they exceed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._metrics.outcomes import has_outcome
from graphmill.v1._metrics.totals import (
    Collections,
    Metric,
    Total,
    aligned,
    metric_of,
    running_total,
    weights_for,
)

EPSILON = 1e-7


def counts_at_thresholds(
    outcomes: Sequence[str], labels: Any, predictions: Any, thresholds: Sequence[float], weights: Any
) -> list[Total]:
    """Returns, for each outcome, a running total with one element for each threshold."""
    labels, predictions = aligned(tf.cast(labels, tf.bool), tf.cast(predictions, tf.float32))
    checks = [
        tf.assert_greater_equal(predictions, 0.0, message="predictions must be in [0, 1]"),
        tf.assert_less_equal(predictions, 1.0, message="predictions must be in [0, 1]"),
    ]
    weights = tf.reshape(weights_for(predictions, weights), [-1])
    with tf.control_dependencies(checks):
        exceeds = tf.reshape(predictions, [-1]) > tf.constant(thresholds, tf.float32)[:, None]
    labels = tf.reshape(labels, [-1])
    return [
        running_total(outcome, tf.reduce_sum(has_outcome(outcome, labels, exceeds) * weights, 1), [len(thresholds)])
        for outcome in outcomes
    ]


def share_of_first(first: Any, second: Any) -> Any:
    """Returns `first / (first + second)`, or 0 where both are."""
    return first / (first + second + EPSILON)


@export("metrics.true_positives_at_thresholds")
def true_positives_at_thresholds(
    labels: Any,
    predictions: Any,
    thresholds: Sequence[float],
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps, for each threshold, the total weight of the labels that are true and were predicted true."""
    with tf.variable_scope(name, "true_positives", [labels, predictions, weights]):
        counts = counts_at_thresholds(["true_positives"], labels, predictions, thresholds, weights)
        return metric_of(tf.identity, counts, metrics_collections, updates_collections)


@export("metrics.false_negatives_at_thresholds")
def false_negatives_at_thresholds(
    labels: Any,
    predictions: Any,
    thresholds: Sequence[float],
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps, for each threshold, the total weight of the labels that are true but were predicted false."""
    with tf.variable_scope(name, "false_negatives", [labels, predictions, weights]):
        counts = counts_at_thresholds(["false_negatives"], labels, predictions, thresholds, weights)
        return metric_of(tf.identity, counts, metrics_collections, updates_collections)


@export("metrics.true_negatives_at_thresholds")
def true_negatives_at_thresholds(
    labels: Any,
    predictions: Any,
    thresholds: Sequence[float],
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps, for each threshold, the total weight of the labels that are false and were predicted false."""
    with tf.variable_scope(name, "true_negatives", [labels, predictions, weights]):
        counts = counts_at_thresholds(["true_negatives"], labels, predictions, thresholds, weights)
        return metric_of(tf.identity, counts, metrics_collections, updates_collections)


@export("metrics.false_positives_at_thresholds")
def false_positives_at_thresholds(
    labels: Any,
    predictions: Any,
    thresholds: Sequence[float],
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps, for each threshold, the total weight of the labels that are false but were predicted true."""
    with tf.variable_scope(name, "false_positives", [labels, predictions, weights]):
        counts = counts_at_thresholds(["false_positives"], labels, predictions, thresholds, weights)
        return metric_of(tf.identity, counts, metrics_collections, updates_collections)


@export("metrics.precision_at_thresholds")
def precision_at_thresholds(
    labels: Any,
    predictions: Any,
    thresholds: Sequence[float],
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps, for each threshold, the share of true predictions whose label is true."""
    with tf.variable_scope(name, "precision_at_thresholds", [labels, predictions, weights]):
        counts = counts_at_thresholds(["true_positives", "false_positives"], labels, predictions, thresholds, weights)
        return metric_of(share_of_first, counts, metrics_collections, updates_collections)


@export("metrics.recall_at_thresholds")
def recall_at_thresholds(
    labels: Any,
    predictions: Any,
    thresholds: Sequence[float],
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps, for each threshold, the share of true labels that were predicted true."""
    with tf.variable_scope(name, "recall_at_thresholds", [labels, predictions, weights]):
        counts = counts_at_thresholds(["true_positives", "false_negatives"], labels, predictions, thresholds, weights)
        return metric_of(share_of_first, counts, metrics_collections, updates_collections)
