"""Metrics of the curves that a sweep of thresholds from 0 to 1 traces."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._metrics.outcomes import OUTCOMES
from graphmill.v1._metrics.thresholds import EPSILON, counts_at_thresholds, share_of_first
from graphmill.v1._metrics.totals import (
    Collections,
    Metric,
    metric_of,
    ratio_or_zero,
)

_SMOOTHING = 1e-6
# The height that stands for a strip of the curve, from the heights at its two sides.
_STRIP_HEIGHTS: dict[str, Callable[[Any, Any], Any]] = {
    "trapezoidal": lambda left, right: (left + right) / 2,
    "careful_interpolation": lambda left, right: (left + right) / 2,
    "minoring": tf.minimum,
    "majoring": tf.maximum,
}


def _evenly_between(count: int) -> list[float]:
    """Returns `count` thresholds from 0 to 1, less those two."""
    return [step / (count - 1) for step in range(1, count - 1)]


def _interpolated_precision_area(hits: Any, misses: Any, false_alarms: Any) -> Any:
    """Integrates precision exactly while hits and false alarms grow linearly (Davis and Goadrich, 2006)."""
    alarms = hits + false_alarms
    new_hits = hits[:-1] - hits[1:]
    slope = ratio_or_zero(new_hits, alarms[:-1] - alarms[1:])
    intercept = hits[1:] - slope * alarms[1:]
    growth = ratio_or_zero(alarms[:-1], alarms[1:])
    log_growth = tf.log(tf.where(growth > 0, growth, tf.ones_like(growth)))
    return tf.reduce_sum(ratio_or_zero(slope * (new_hits + intercept * log_growth), hits[1:] + misses[1:]))


@export("metrics.auc")
def auc(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    num_thresholds: int = 200,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    curve: str = "ROC",
    name: str | None = None,
    summation_method: str = "trapezoidal",
    thresholds: Sequence[float] | None = None,
) -> Metric:
    """Keeps the area under the "ROC" or "PR" curve, as sampled at `thresholds` or at evenly spaced ones."""
    if curve not in ("ROC", "PR"):
        raise ValueError(f"curve must be 'ROC' or 'PR', not {curve!r}.")
    if summation_method not in _STRIP_HEIGHTS:
        raise ValueError(f"summation_method must be one of {list(_STRIP_HEIGHTS)}, not {summation_method!r}.")

    def area(hits: Any, misses: Any, rejections: Any, false_alarms: Any) -> Any:
        if curve == "PR" and summation_method == "careful_interpolation":
            return _interpolated_precision_area(hits, misses, false_alarms)
        recall = (hits + _SMOOTHING) / (hits + misses + _SMOOTHING)
        if curve == "ROC":
            x, y = false_alarms / (false_alarms + rejections + _SMOOTHING), recall
        else:
            x, y = recall, (hits + _SMOOTHING) / (hits + false_alarms + _SMOOTHING)
        return tf.reduce_sum((x[:-1] - x[1:]) * _STRIP_HEIGHTS[summation_method](y[:-1], y[1:]))

    inner = _evenly_between(num_thresholds) if thresholds is None else sorted(thresholds)
    with tf.variable_scope(name, "auc", [labels, predictions, weights]):
        counts = counts_at_thresholds(list(OUTCOMES), labels, predictions, [-EPSILON, *inner, 1 + EPSILON], weights)
        return metric_of(area, counts, metrics_collections, updates_collections)


def _require_share(argument: str, value: float) -> None:
    if not 0 <= value <= 1:
        raise ValueError(f"{argument} must lie between 0 and 1, but is {value}.")


@export("metrics.sensitivity_at_specificity")
def sensitivity_at_specificity(
    labels: Any,
    predictions: Any,
    specificity: float,
    weights: Any = None,
    num_thresholds: int = 200,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps the sensitivity at the lowest threshold whose specificity is nearest to the given one."""
    _require_share("specificity", specificity)

    def sensitivity(hits: Any, misses: Any, rejections: Any, false_alarms: Any) -> Any:
        nearest = tf.argmin(tf.abs(share_of_first(rejections, false_alarms) - specificity))
        return tf.gather(share_of_first(hits, misses), nearest)

    thresholds = [-EPSILON, *_evenly_between(num_thresholds), 1 + EPSILON]
    with tf.variable_scope(name, "sensitivity_at_specificity", [labels, predictions, weights]):
        counts = counts_at_thresholds(list(OUTCOMES), labels, predictions, thresholds, weights)
        return metric_of(sensitivity, counts, metrics_collections, updates_collections)


@export("metrics.specificity_at_sensitivity")
def specificity_at_sensitivity(
    labels: Any,
    predictions: Any,
    sensitivity: float,
    weights: Any = None,
    num_thresholds: int = 200,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """Keeps the specificity at the highest threshold whose sensitivity is nearest to the given one."""
    _require_share("sensitivity", sensitivity)

    def specificity(hits: Any, misses: Any, rejections: Any, false_alarms: Any) -> Any:
        nearest_from_top = tf.argmin(tf.abs(share_of_first(hits, misses) - sensitivity)[::-1])
        return tf.gather(share_of_first(rejections, false_alarms)[::-1], nearest_from_top)

    thresholds = [-EPSILON, *_evenly_between(num_thresholds), 1 - EPSILON]
    with tf.variable_scope(name, "specificity_at_sensitivity", [labels, predictions, weights]):
        counts = counts_at_thresholds(list(OUTCOMES), labels, predictions, thresholds, weights)
        return metric_of(specificity, counts, metrics_collections, updates_collections)
