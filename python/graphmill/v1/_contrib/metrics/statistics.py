"""Counts, covariances, agreement, and the gathering of all values seen."""

from __future__ import annotations

import math
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._contrib.metrics import public
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._metrics.totals import (
    Collections,
    Metric,
    aligned,
    collected,
    metric_of,
    running_total,
    weights_for,
)


@public
def count(
    values: Any,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps the number of values, or their total weight."""
    with tf.variable_scope(name, "count", [values, weights]):
        total = running_total("count", tf.reduce_sum(weights_for(tf.convert_to_tensor(values), weights)))
        return metric_of(tf.identity, [total], metrics_collections, updates_collections)


def _covariance(count: Any, first: Any, second: Any, products: Any) -> Any:
    value = (products - first * second / count) / (count - 1)
    return tf.where(count > 1, value, tf.constant(math.nan, tf.float64))


def _moments(predictions: Any, labels: Any, weights: Any, squares: bool) -> list[Any]:
    """Returns totals of 1, x, y and xy, and perhaps of xx and yy. Float64 leaves room for the cancellation."""
    x, y = aligned(tf.cast(predictions, tf.float64), tf.cast(labels, tf.float64))
    weights = weights_for(x, weights, tf.float64)
    terms = {"count": 1.0, "predictions": x, "labels": y, "products": x * y}
    if squares:
        terms.update(squared_predictions=x * x, squared_labels=y * y)
    return [running_total(name, tf.reduce_sum(weights * term)) for name, term in terms.items()]


@public
def streaming_covariance(
    predictions: Any,
    labels: Any,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps the unbiased covariance. A weight says how often its value occurs."""
    with tf.variable_scope(name, "covariance", [predictions, labels, weights]):
        totals = _moments(predictions, labels, weights, squares=False)
        return metric_of(
            lambda *sums: tf.to_float(_covariance(*sums)), totals, metrics_collections, updates_collections
        )


@public
def streaming_pearson_correlation(
    predictions: Any,
    labels: Any,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps the correlation coefficient. A weight says how often its value occurs."""

    def correlation(n: Any, x: Any, y: Any, xy: Any, xx: Any, yy: Any) -> Any:
        return tf.to_float(_covariance(n, x, y, xy) / tf.sqrt(_covariance(n, x, x, xx) * _covariance(n, y, y, yy)))

    with tf.variable_scope(name, "pearson_r", [predictions, labels, weights]):
        totals = _moments(predictions, labels, weights, squares=True)
        return metric_of(correlation, totals, metrics_collections, updates_collections)


@public
def cohen_kappa(
    labels: Any,
    predictions_idx: Any,
    num_classes: int,
    weights: Any = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps how much more the labels and predictions agree than chance would have them, with 1 for always."""
    if num_classes < 2:
        raise ValueError(f"num_classes must be at least 2, but is {num_classes}.")

    def kappa(matrix: Any) -> Any:
        total = tf.reduce_sum(matrix)
        by_chance = tf.div_no_nan(tf.reduce_sum(tf.reduce_sum(matrix, 0) * tf.reduce_sum(matrix, 1)), total)
        return tf.div_no_nan(tf.trace(matrix) - by_chance, total - by_chance)

    with tf.variable_scope(name, "cohen_kappa", [labels, predictions_idx, weights]):
        labels, chosen = aligned(labels, predictions_idx)
        labels, chosen, weights = (
            tf.reshape(x, [-1]) for x in (labels, chosen, weights_for(chosen, weights, tf.float64))
        )
        batch = tf.confusion_matrix(labels, chosen, num_classes, dtype=tf.float64, weights=weights)
        total = running_total("confusion", batch, [num_classes] * 2)
        return metric_of(kappa, [total], metrics_collections, updates_collections)


@public
def streaming_concat(
    values: Any,
    axis: int = 0,
    max_size: int | None = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps all values, or the first `max_size`, joined along an axis. The update gives their number."""
    with tf.variable_scope(name, "streaming_concat", [values]):
        values = tf.convert_to_tensor(values)
        rank = values.shape.ndims
        if rank is None or not -rank <= axis < rank:
            raise ValueError(f"axis {axis} is not an axis of values, whose shape is {values.shape}.")
        before, after = values.shape.as_list()[: axis % rank], values.shape.as_list()[axis % rank + 1 :]
        if None in before + after:
            raise ValueError(f"All sizes of values but that of axis {axis} must be known, not {values.shape}.")
        seen = tf.Variable(
            lambda: tf.zeros([*before, 0, *after], values.dtype),
            trainable=False,
            collections=[GraphKeys.LOCAL_VARIABLES, GraphKeys.METRIC_VARIABLES],
            validate_shape=False,
            use_resource=False,
            name="array",
        )
        joined = tf.concat([seen, values], axis)
        if max_size is not None:
            joined = joined[(*[slice(None)] * len(before), slice(max_size))]
        update = tf.shape(tf.assign(seen, joined, validate_shape=False))[axis]
        value = tf.identity(seen)
        value.set_shape([*before, None, *after])
        return collected(value, update, metrics_collections, updates_collections)
