"""Heads that predict numbers."""

from __future__ import annotations

from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._columns.base import require_positive
from graphmill.v1._estimator.canned.head import MEAN, Head, shaped_labels, weighted_mean
from graphmill.v1._estimator.export_outputs import DEFAULT_SIGNATURE, PredictOutput, RegressionOutput


class _RegressionHead(Head):
    _inverse_link_fn: Callable[[Any], Any] | None = None

    def _predictions(self, logits: Any) -> dict[str, Any]:
        if self._inverse_link_fn is None:
            return {"predictions": logits}
        return {"predictions": self._inverse_link_fn(logits), "logits": logits}

    def _export_outputs(self, predictions: dict[str, Any]) -> dict[str, Any]:
        output = RegressionOutput(predictions["predictions"])
        return {DEFAULT_SIGNATURE: output, "regression": output, "predict": PredictOutput(predictions)}

    def _labels(self, labels: Any, logits: Any) -> Any:
        return tf.cast(shaped_labels(labels, logits, self.logits_dimension), tf.float32)

    def _losses(self, labels: Any, logits: Any) -> Any:
        return tf.squared_difference(logits, labels)

    def _metrics(self, predictions: dict[str, Any], labels: Any, weights: Any) -> dict[str, Any]:
        return {
            "label/mean": weighted_mean(labels, weights),
            "prediction/mean": weighted_mean(predictions["predictions"], weights),
        }


def regression_head(
    weight_column: Any = None,
    label_dimension: int = 1,
    loss_reduction: str = MEAN,
    loss_fn: Callable[..., Any] | None = None,
    inverse_link_fn: Callable[[Any], Any] | None = None,
    name: str | None = None,
) -> Head:
    """Returns a head with the squared error, or else `loss_fn(labels, logits)`, that predicts the inverse link."""
    require_positive("label_dimension", label_dimension)
    head = _RegressionHead(label_dimension, weight_column, loss_reduction, loss_fn, name)
    head._inverse_link_fn = inverse_link_fn
    return head


def poisson_regression_head(
    weight_column: Any = None,
    label_dimension: int = 1,
    loss_reduction: str = MEAN,
    compute_full_loss: bool = True,
    name: str | None = None,
) -> Head:
    """Returns a head for counts, whose logits are the logarithms of their rates."""

    def loss_fn(labels: Any, logits: Any) -> Any:
        return tf.nn.log_poisson_loss(labels, logits, compute_full_loss)

    return regression_head(weight_column, label_dimension, loss_reduction, loss_fn, tf.exp, name)


def within(labels: Any, largest: int) -> Any:
    """Returns the labels, after a check that they are from 0 to `largest`."""
    is_outside = (labels < 0) | (labels > largest)
    rule = f"Labels must be from 0 to {largest}; is n_classes right? These are not:"
    with tf.control_dependencies([tf.Assert(~tf.reduce_any(is_outside), [rule, tf.boolean_mask(labels, is_outside)])]):
        return tf.identity(labels)


def logistic_regression_head(weight_column: Any = None, loss_reduction: str = MEAN, name: str | None = None) -> Head:
    """Returns a head for numbers from 0 to 1, with the sigmoid cross-entropy."""

    def loss_fn(labels: Any, logits: Any) -> Any:
        return tf.nn.sigmoid_cross_entropy_with_logits(labels=within(labels, 1), logits=logits)

    return regression_head(weight_column, 1, loss_reduction, loss_fn, tf.sigmoid, name)
