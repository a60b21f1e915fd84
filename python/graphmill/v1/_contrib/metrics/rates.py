"""The rates of the two kinds of mistake."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export_value
from graphmill.v1._metrics.thresholds import counts_at_thresholds, share_of_first
from graphmill.v1._metrics.totals import Collections, Metric, metric_of, ratio_or_zero


def _publish(rate: str, outcomes: Sequence[str]) -> None:
    def of_decisions(
        predictions: Any,
        labels: Any,
        weights: Any = None,
        metrics_collections: Collections = None,
        updates_collections: Collections = None,
        name: str | None = None,
    ) -> Metric:
        """Keeps the share of mistakes among the false labels, or among the true ones."""
        with tf.variable_scope(name, rate, [predictions, labels, weights]):
            counts = counts_at_thresholds(outcomes, labels, tf.cast(predictions, tf.bool), [0.5], weights)
            return metric_of(
                lambda wrong, right: ratio_or_zero(wrong, wrong + right)[0],
                counts,
                metrics_collections,
                updates_collections,
            )

    def at_thresholds(
        predictions: Any,
        labels: Any,
        thresholds: Sequence[float],
        weights: Any = None,
        metrics_collections: Collections = None,
        updates_collections: Collections = None,
        name: str | None = None,
    ) -> Metric:
        """Keeps, for each threshold, the share of mistakes among the false labels, or among the true ones."""
        with tf.variable_scope(name, f"{rate}_at_thresholds", [predictions, labels, weights]):
            counts = counts_at_thresholds(outcomes, labels, predictions, thresholds, weights)
            return metric_of(share_of_first, counts, metrics_collections, updates_collections)

    export_value(of_decisions, f"contrib.metrics.streaming_{rate}")
    export_value(at_thresholds, f"contrib.metrics.streaming_{rate}_at_thresholds")


_publish("false_positive_rate", ["false_positives", "true_negatives"])
_publish("false_negative_rate", ["false_negatives", "true_positives"])
