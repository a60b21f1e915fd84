"""Metrics that compare the set of each example's k best classes with the set of its labels."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._losses.alignment import broadcast_weights, expand_to_rank_of
from graphmill.v1._metrics.totals import (
    Collections,
    Metric,
    Total,
    metric_of,
    running_total,
)

_SPARSE = (tf.SparseTensor, tf.SparseTensorValue)


def _label_rows(labels: Any, predictions: Any) -> tuple[Any, Any]:
    """Returns each example's labels along the last axis, and a mask of the places that hold one."""
    if isinstance(labels, _SPARSE):
        values = tf.cast(labels.values, tf.int64)
        dense = tf.scatter_nd(labels.indices, values, labels.dense_shape)
        present = tf.scatter_nd(labels.indices, tf.ones_like(values), labels.dense_shape) > 0
        return expand_to_rank_of(dense, predictions), expand_to_rank_of(present, predictions)
    dense = expand_to_rank_of(tf.cast(labels, tf.int64), predictions)
    return dense, tf.ones_like(dense, tf.bool)


def _equal_pairs(classes: Any, others: Any, others_present: Any) -> Any:
    return tf.equal(tf.expand_dims(classes, -1), tf.expand_dims(others, -2)) & tf.expand_dims(others_present, -2)


def _distinct(classes: Any, present: Any, class_id: int | None) -> Any:
    """Narrows a mask to the first place of each class in its row, or of the one class that is asked for."""
    places = tf.range(tf.shape(classes)[-1])
    repeated = tf.reduce_any(_equal_pairs(classes, classes, present) & (places < places[:, None]), -1)
    first = present & ~repeated
    return first if class_id is None else first & tf.equal(classes, class_id)


def _row_counts(mask: Any) -> Any:
    return tf.reduce_sum(tf.cast(mask, tf.float64), -1)


def _weighted_total(name: str, values: Any, weights: Any) -> Total:
    if weights is not None:
        values = values * broadcast_weights(tf.cast(weights, tf.float64), values)
    return running_total(name, tf.reduce_sum(values))


def _name_at(stem: str, k: int | None, class_id: int | None = None) -> str:
    return f"{stem}_at_{'k' if k is None else k}" + ("" if class_id is None else f"_class{class_id}")


def _overlap(
    measure: str,
    labels: Any,
    predictions_idx: Any,
    k: int | None,
    class_id: int | None,
    weights: Any,
    metrics_collections: Collections,
    updates_collections: Collections,
    name: str | None,
) -> Metric:
    """Divides the size of the sets' intersection by that of the predictions ("precision") or the labels ("recall")."""
    with tf.name_scope(name, _name_at(measure, k, class_id), [predictions_idx, weights]):
        chosen = tf.cast(predictions_idx, tf.int64)
        labels, present = _label_rows(labels, chosen)
        counted = _distinct(chosen, tf.ones_like(chosen, tf.bool), class_id)
        hits = _row_counts(counted & tf.reduce_any(_equal_pairs(chosen, labels, present), -1))
        if measure == "precision":
            mistake, whole = "false_positive", _row_counts(counted)
        else:
            mistake, whole = "false_negative", _row_counts(_distinct(labels, present, class_id))
        totals = [
            _weighted_total(_name_at("true_positive", k, class_id), hits, weights),
            _weighted_total(_name_at(mistake, k, class_id), whole - hits, weights),
        ]
        return metric_of(lambda right, wrong: right / (right + wrong), totals, metrics_collections, updates_collections)


@export("metrics.precision_at_top_k")
def precision_at_top_k(
    labels: Any,
    predictions_idx: Any,
    k: int | None = None,
    class_id: int | None = None,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps the share of predicted classes that are among their example's labels. It is NaN until there are some."""
    return _overlap("precision", **locals())


@export("metrics.precision_at_k", "metrics.sparse_precision_at_k")
def precision_at_k(
    labels: Any,
    predictions: Any,
    k: int,
    class_id: int | None = None,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Like `precision_at_top_k`, for the k classes with the highest scores."""
    best = tf.nn.top_k(predictions, k).indices
    return precision_at_top_k(labels, best, k, class_id, weights, metrics_collections, updates_collections, name)


@export("metrics.recall_at_top_k")
def recall_at_top_k(
    labels: Any,
    predictions_idx: Any,
    k: int | None = None,
    class_id: int | None = None,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps the share of labels that are among their example's predicted classes. It is NaN until there are some."""
    return _overlap("recall", **locals())


@export("metrics.recall_at_k")
def recall_at_k(
    labels: Any,
    predictions: Any,
    k: int,
    class_id: int | None = None,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Like `recall_at_top_k`, for the k classes with the highest scores."""
    best = tf.nn.top_k(predictions, k).indices
    return recall_at_top_k(labels, best, k, class_id, weights, metrics_collections, updates_collections, name)


@export("metrics.average_precision_at_k", "metrics.sparse_average_precision_at_k")
def average_precision_at_k(
    labels: Any,
    predictions: Any,
    k: int,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps the mean, over examples, of the average precision at those of the first k ranks that hold a label."""
    if k < 1:
        raise ValueError(f"k must be at least 1, not {k}.")
    with tf.name_scope(name, _name_at("average_precision", k), [predictions, weights]):
        chosen = tf.nn.top_k(predictions, k).indices
        return average_precision_of(labels, chosen, weights, metrics_collections, updates_collections)


def average_precision_of(
    labels: Any, ranked: Any, weights: Any, metrics_collections: Collections, updates_collections: Collections
) -> Metric:
    """Does what `average_precision_at_k` does, for the k classes that are ranked first."""
    chosen = tf.cast(ranked, tf.int64)
    k = tf.cast(tf.shape(chosen)[-1], tf.float64)
    rows, present = _label_rows(labels, chosen)
    # A repeated label counts once in a sparse row, but each time in a dense one.
    if isinstance(labels, _SPARSE):
        present = _distinct(rows, present, None)
    relevant = tf.cast(tf.reduce_any(_equal_pairs(chosen, rows, present), -1), tf.float64)
    precisions = tf.cumsum(relevant, axis=-1) / tf.cumsum(tf.ones_like(relevant), axis=-1)
    averages = tf.reduce_sum(precisions * relevant, -1) / tf.minimum(_row_counts(present), k)
    count = _weighted_total("max", tf.ones_like(averages), weights)
    total = _weighted_total("total", averages, weights)
    return metric_of(tf.div_no_nan, [total, count], metrics_collections, updates_collections)
