"""Points on the curves of precision and recall, and areas under them."""

from __future__ import annotations

from typing import Any, Callable, NamedTuple

from graphmill import v1 as tf
from graphmill.v1._contrib.metrics import public
from graphmill.v1._contrib.metrics.statistics import streaming_concat
from graphmill.v1._metrics.outcomes import OUTCOMES
from graphmill.v1._metrics.thresholds import EPSILON, counts_at_thresholds, share_of_first
from graphmill.v1._metrics.totals import Collections, Metric, aligned, collected, metric_of, running_total, weights_for

_CURVES = ("ROC", "PR")


def _require_curve(curve: str) -> None:
    if curve not in _CURVES:
        raise ValueError(f"curve must be one of {_CURVES}, not {curve!r}.")


def _sweep(labels: Any, predictions: Any, weights: Any, count: int) -> list[Any]:
    """Returns the totals of hits, misses, rejections and false alarms at evenly spaced thresholds."""
    inner = [step / (count - 1) for step in range(1, count - 1)]
    return counts_at_thresholds(list(OUTCOMES), labels, predictions, [-EPSILON, *inner, 1 + EPSILON], weights)


def _of_precision_and_recall(formula: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    return lambda hits, misses, _, alarms: formula(share_of_first(hits, alarms), share_of_first(hits, misses))


@public
def streaming_curve_points(
    labels: Any = None,
    predictions: Any = None,
    weights: Any = None,
    num_thresholds: int = 200,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    curve: str = "ROC",
    name: str | None = None,
) -> Metric:
    """Keeps the [num_thresholds, 2] points of the "ROC" or "PR" curve."""
    _require_curve(curve)

    def points(hits: Any, misses: Any, rejections: Any, alarms: Any) -> Any:
        recall = (hits + EPSILON) / (hits + misses + EPSILON)
        if curve == "ROC":
            return tf.stack([share_of_first(alarms, rejections), recall], 1)
        return tf.stack([recall, (hits + EPSILON) / (hits + alarms + EPSILON)], 1)

    with tf.variable_scope(name, "curve_points", [labels, predictions, weights]):
        counts = _sweep(labels, predictions, weights, num_thresholds)
        value, update = metric_of(points, counts, None, None)
        return collected(value, update.op, metrics_collections, updates_collections)


@public
def f1_score(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    num_thresholds: int = 200,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps the best F1 score that any threshold gives."""
    best = _of_precision_and_recall(lambda p, r: tf.reduce_max(2 * p * r / (p + r + EPSILON)))
    with tf.variable_scope(name, "f1", [labels, predictions, weights]):
        counts = _sweep(labels, predictions, weights, num_thresholds)
        return metric_of(best, counts, metrics_collections, updates_collections)


@public
def precision_at_recall(
    labels: Any,
    predictions: Any,
    target_recall: float,
    weights: Any = None,
    num_thresholds: int = 200,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps the precision at the highest threshold whose recall is nearest to the target without being below it."""

    def precision(hits: Any, misses: Any, _: Any, alarms: Any) -> Any:
        surplus = tf.div_no_nan(hits, hits + misses) - target_recall
        nearest_from_top = tf.argmin(tf.where(surplus >= 0, surplus, tf.ones_like(surplus) * 2)[::-1])
        return tf.gather(tf.div_no_nan(hits, hits + alarms)[::-1], nearest_from_top)

    with tf.variable_scope(name, "precision_at_recall", [labels, predictions, weights]):
        counts = _sweep(labels, predictions, weights, num_thresholds)
        return metric_of(precision, counts, metrics_collections, updates_collections)


@public
def recall_at_precision(
    labels: Any,
    predictions: Any,
    precision: float,
    weights: Any = None,
    num_thresholds: int = 200,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
    strict_mode: bool = False,
) -> Metric:
    """Keeps the recall at the threshold whose precision is nearest. With `strict_mode`, that may not be lower."""

    def recall(precisions: Any, recalls: Any) -> Any:
        distance = tf.abs(precisions - precision)
        is_allowed = (precisions >= precision) | (not strict_mode)
        nearest = tf.argmin(tf.where(is_allowed, distance, distance + 2))
        return tf.gather(recalls * tf.cast(is_allowed, recalls.dtype), nearest)

    with tf.variable_scope(name, "recall_at_precision", [labels, predictions, weights]):
        counts = _sweep(labels, predictions, weights, num_thresholds)
        return metric_of(_of_precision_and_recall(recall), counts, metrics_collections, updates_collections)


class PrecisionRecallData(NamedTuple):
    """A value for each threshold."""

    tp: Any
    fp: Any
    tn: Any
    fn: Any
    precision: Any
    recall: Any
    thresholds: Any


@public
def precision_recall_at_equal_thresholds(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    num_thresholds: int | None = None,
    use_locking: Any = None,
    name: str | None = None,
) -> tuple[PrecisionRecallData, Any]:
    """Keeps the outcomes of `predictions >= threshold`, at a cost that does not grow with the thresholds' number."""
    count = num_thresholds or 201
    with tf.variable_scope(name, "precision_recall_at_equal_thresholds", [labels, predictions, weights]):
        labels, predictions = aligned(labels, predictions)
        dtype = predictions.dtype
        weights, is_true = weights_for(predictions, weights, tf.float64), tf.cast(labels, tf.float64)
        message = "predictions must be in [0, 1]"
        with tf.control_dependencies([tf.Assert(tf.reduce_all((predictions >= 0) & (predictions <= 1)), [message])]):
            buckets = tf.cast(predictions * (count - 1), tf.int32)
        totals = [
            running_total(label, tf.unsorted_segment_sum(weights * share, buckets, count), [count])
            for label, share in (("tp_buckets", is_true), ("fp_buckets", 1 - is_true))
        ]
        tp, fp = (tf.cumsum(total.variable, reverse=True) for total in totals)
        tn, fn = fp[0] - fp, tp[0] - tp
        parts = [tp, fp, tn, fn, tp / tf.maximum(tp + fp, EPSILON), tp / tf.maximum(tp + fn, EPSILON)]
        data = PrecisionRecallData(*(tf.cast(part, dtype) for part in (*parts, tf.linspace(0.0, 1.0, count))))
        return data, tf.group(*(total.updated for total in totals))


def _exact_area(labels: Any, scores: Any, weights: Any, curve: str) -> Any:
    """Integrates by trapezoids, with a point after each run of equal scores."""
    scores, order = tf.nn.top_k(scores, tf.size(scores))
    _, runs = tf.unique(scores)
    positive, negative = (
        tf.pad(tf.cumsum(tf.segment_sum(tf.gather(weights * share, order), runs)), [[1, 0]])
        for share in (labels, 1 - labels)
    )
    recall = positive / positive[-1]
    if curve == "ROC":
        x, y = negative / negative[-1], recall
    else:
        x, y = recall, tf.concat([tf.ones([1], tf.float64), tf.div_no_nan(positive, positive + negative)[1:]], 0)
    area = tf.reduce_sum((x[1:] - x[:-1]) * (y[1:] + y[:-1]) / 2)
    return tf.where((positive[-1] > 0) & (negative[-1] > 0), area, tf.zeros_like(area))


@public
def streaming_dynamic_auc(
    labels: Any,
    predictions: Any,
    curve: str = "ROC",
    metrics_collections: Collections = (),
    updates_collections: Collections = (),
    name: str | None = None,
    weights: Any = None,
) -> Metric:
    """Keeps every example, and gives the exact area under the curve, or 0 while all labels are alike."""
    _require_curve(curve)
    with tf.variable_scope(name, "dynamic_auc", [labels, predictions, weights]):
        labels, scores = aligned(tf.cast(labels, tf.float64), tf.cast(predictions, tf.float64))
        columns = [tf.reshape(x, [-1]) for x in (labels, scores, weights_for(scores, weights, tf.float64))]
        is_binary = tf.reduce_all(tf.equal(labels, 0) | tf.equal(labels, 1))
        with tf.control_dependencies([tf.Assert(is_binary, ["labels must be 0 or 1"])]):
            examples = tf.stack(columns, 1)
        seen, update = streaming_concat(examples)
        value = _exact_area(seen[:, 0], seen[:, 1], seen[:, 2], curve)
        return collected(value, update.op, metrics_collections, updates_collections)
