"""Metrics of yes-or-no predictions."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._metrics.totals import (
    Collections,
    Metric,
    Total,
    aligned,
    collected,
    metric_of,
    ratio_or_zero,
    running_total,
    weights_for,
)

# The label and the prediction that make up each outcome.
OUTCOMES = {
    "true_positives": (True, True),
    "false_negatives": (True, False),
    "true_negatives": (False, False),
    "false_positives": (False, True),
}


def has_outcome(outcome: str, labels: Any, predictions: Any) -> Any:
    """Returns 1.0 where boolean labels and predictions make up this outcome, and 0.0 elsewhere."""
    label, prediction = OUTCOMES[outcome]
    return tf.cast(tf.equal(labels, label) & tf.equal(predictions, prediction), tf.float32)


def _count(outcome: str, labels: Any, predictions: Any, weights: Any, name: str | None = None) -> Total:
    with tf.variable_scope(name, outcome, [labels, predictions, weights]):
        matches = has_outcome(outcome, *aligned(tf.cast(labels, tf.bool), tf.cast(predictions, tf.bool)))
        return running_total("count", tf.reduce_sum(matches * weights_for(matches, weights)))


def _share_of_first(first: Any, second: Any) -> Any:
    return ratio_or_zero(first, first + second)


@export("metrics.true_positives")
def true_positives(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps the total weight of the labels that are true and were predicted true."""
    count = _count("true_positives", labels, predictions, weights, name)
    return collected(tf.identity(count.variable), count.updated, metrics_collections, updates_collections)


@export("metrics.false_negatives")
def false_negatives(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps the total weight of the labels that are true but were predicted false."""
    count = _count("false_negatives", labels, predictions, weights, name)
    return collected(tf.identity(count.variable), count.updated, metrics_collections, updates_collections)


@export("metrics.true_negatives")
def true_negatives(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps the total weight of the labels that are false and were predicted false."""
    count = _count("true_negatives", labels, predictions, weights, name)
    return collected(tf.identity(count.variable), count.updated, metrics_collections, updates_collections)


@export("metrics.false_positives")
def false_positives(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps the total weight of the labels that are false but were predicted true."""
    count = _count("false_positives", labels, predictions, weights, name)
    return collected(tf.identity(count.variable), count.updated, metrics_collections, updates_collections)


@export("metrics.precision")
def precision(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps the share of true predictions whose label is true."""
    with tf.variable_scope(name, "precision", [labels, predictions, weights]):
        counts = [_count(outcome, labels, predictions, weights) for outcome in ("true_positives", "false_positives")]
        return metric_of(_share_of_first, counts, metrics_collections, updates_collections)


@export("metrics.recall")
def recall(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps the share of true labels that were predicted true."""
    with tf.variable_scope(name, "recall", [labels, predictions, weights]):
        counts = [_count(outcome, labels, predictions, weights) for outcome in ("true_positives", "false_negatives")]
        return metric_of(_share_of_first, counts, metrics_collections, updates_collections)
