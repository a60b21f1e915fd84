"""The base of heads, which turn logits into predictions, a loss, metrics and a training op."""

from __future__ import annotations

import abc
from collections.abc import Mapping, Sequence
from typing import Any, Callable, NamedTuple

from graphmill import v1 as tf
from graphmill.v1._columns.base import LazyBuilder
from graphmill.v1._columns.numeric import NumericColumn, numeric_column
from graphmill.v1._estimator.calling import call_with_wanted
from graphmill.v1._estimator.specs import EstimatorSpec, ModeKeys

SUM = "weighted_sum"
MEAN = "weighted_sum_over_batch_size"


class LossSpec(NamedTuple):
    """A head's loss, and what it is made of."""

    training_loss: Any
    unreduced_loss: Any
    weights: Any
    processed_labels: Any


def weight_column_of(given: Any) -> NumericColumn:
    """Returns the numeric column that a key or a column stands for."""
    column = numeric_column(given) if isinstance(given, str) else given
    if not isinstance(column, NumericColumn):
        raise TypeError(f"weight_column must be a feature's key or a numeric column, but is {given!r}.")
    return column


def shaped_labels(labels: Any, logits: Any, width: int) -> Any:
    """Returns dense labels with the logits' leading shape and then `width`, which they may leave out if it is 1."""
    if labels is None:
        raise ValueError("There are no labels. To train or evaluate, input_fn must give (features, labels).")
    if isinstance(labels, (tf.SparseTensor, Mapping)):
        raise ValueError(f"The labels must be one dense tensor, but are {labels!r}.")
    labels = tf.convert_to_tensor(labels)
    if None not in (labels.shape.ndims, logits.shape.ndims) and labels.shape.ndims == logits.shape.ndims - 1:
        labels = tf.expand_dims(labels, -1)
    expected = logits.shape[:-1].concatenate([width])
    if not labels.shape.is_compatible_with(expected):
        raise ValueError(
            f"The labels should have the shape {expected}, but have {labels.shape}. A classifier takes each example's "
            "class, not a one-hot row, and a regressor takes label_dimension numbers."
        )
    return tf.reshape(labels, tf.concat([tf.shape(logits)[:-1], [width]], 0))


def training_op(loss: Any, optimizer: Any, train_op_fn: Callable[[Any], Any] | None) -> Any:
    """Returns the step that one of the two makes from the loss, together with the graph's UPDATE_OPS."""
    if (optimizer is None) == (train_op_fn is None):
        raise ValueError("To train, a head needs one of optimizer and train_op_fn.")
    step = train_op_fn(loss) if train_op_fn else optimizer.minimize(loss, global_step=tf.train.get_global_step())
    updates = tf.get_collection(tf.GraphKeys.UPDATE_OPS)
    return tf.group(step, *updates) if updates else step


class Head(abc.ABC):
    """Says what `logits_dimension` logits mean. Its name, if it has one, ends the names of its metrics."""

    def __init__(
        self,
        logits_dimension: int,
        weight_column: Any,
        loss_reduction: str,
        loss_fn: Callable[..., Any] | None,
        name: str | None,
    ) -> None:
        if loss_reduction not in tf.losses.Reduction.all() or loss_reduction == tf.losses.Reduction.NONE:
            raise ValueError(f"loss_reduction must be a tf.losses.Reduction to a scalar, but is {loss_reduction!r}.")
        self.logits_dimension = logits_dimension
        self.name = name
        self._weight_column = None if weight_column is None else weight_column_of(weight_column)
        self._loss_reduction = loss_reduction
        self._loss_fn = loss_fn

    @abc.abstractmethod
    def _predictions(self, logits: Any) -> dict[str, Any]: ...

    @abc.abstractmethod
    def _export_outputs(self, predictions: dict[str, Any]) -> dict[str, Any]: ...

    @abc.abstractmethod
    def _labels(self, labels: Any, logits: Any) -> Any:
        """Returns the labels as the numbers that the loss takes."""

    @abc.abstractmethod
    def _losses(self, labels: Any, logits: Any) -> Any:
        """Returns each example's loss, along a last axis."""

    @abc.abstractmethod
    def _metrics(self, predictions: dict[str, Any], labels: Any, weights: Any) -> dict[str, Any]: ...

    def create_loss(self, features: Any, mode: str, logits: Any, labels: Any) -> LossSpec:
        """Returns the loss and its parts."""
        logits = tf.convert_to_tensor(logits)
        labels, weights = self._labels(labels, logits), self._weights(features, logits)
        if self._loss_fn is None:
            losses = self._losses(labels, logits)
        else:
            losses = call_with_wanted(self._loss_fn, labels=labels, logits=logits, features=features)
        loss = tf.losses.compute_weighted_loss(losses, weights, reduction=self._loss_reduction)
        return LossSpec(loss, losses, weights, labels)

    def create_estimator_spec(
        self,
        features: Any,
        mode: str,
        logits: Any,
        labels: Any = None,
        optimizer: Any = None,
        train_op_fn: Callable[[Any], Any] | None = None,
        regularization_losses: Sequence[Any] | None = None,
    ) -> EstimatorSpec:
        """Returns what a model function returns. Training takes `optimizer`, or else `train_op_fn(loss)`."""
        with tf.name_scope(self.name, "head"):
            logits = tf.cast(logits, tf.float32)
            if logits.shape.ndims is not None and not logits.shape[1:][-1:].is_compatible_with([self.logits_dimension]):
                raise ValueError(f"The logits must be [batch, {self.logits_dimension}], but are {logits.shape}.")
            with tf.name_scope("predictions"):
                predictions = self._predictions(logits)
            if mode == ModeKeys.PREDICT:
                return EstimatorSpec(mode, predictions, export_outputs=self._export_outputs(predictions))
            parts = self.create_loss(features, mode, logits, labels)
            penalties = {"regularization_loss": tf.add_n(regularization_losses)} if regularization_losses else {}
            loss = sum(penalties.values(), parts.training_loss)
            if mode == ModeKeys.EVAL:
                metrics = self._metrics(predictions, parts.processed_labels, parts.weights)
                metrics["average_loss"] = tf.metrics.mean(parts.unreduced_loss, parts.weights)
                metrics.update({name: tf.metrics.mean(penalty) for name, penalty in penalties.items()})
                named = {self._key(name): metric for name, metric in metrics.items()}
                return EstimatorSpec(mode, predictions, loss, eval_metric_ops=named)
            train_op = training_op(loss, optimizer, train_op_fn)
            self._summarise(parts, {"loss": loss, **penalties})
        return EstimatorSpec(mode, predictions, loss, train_op)

    def _summarise(self, parts: LossSpec, scalars: dict[str, Any]) -> None:
        if self._loss_reduction == SUM:
            total_weight = tf.reduce_sum(parts.weights * tf.ones_like(parts.unreduced_loss))
            scalars["average_loss"] = parts.training_loss / total_weight
        with tf.name_scope(""):
            for name, scalar in scalars.items():
                tf.summary.scalar(self._key(name), scalar)

    def _key(self, name: str) -> str:
        return f"{name}/{self.name}" if self.name else name

    def _weights(self, features: Any, logits: Any) -> Any:
        if self._weight_column is None:
            return 1.0
        weights = LazyBuilder(features).get(self._weight_column)
        lacks_last_axis = (
            None not in (weights.shape.ndims, logits.shape.ndims) and weights.shape.ndims < logits.shape.ndims
        )
        return tf.expand_dims(weights, -1) if lacks_last_axis else weights


def weighted_mean(values: Any, weights: Any) -> Any:
    """Returns the metric of the mean, with weights that broadcast to the values."""
    values = tf.cast(values, tf.float32)
    return tf.metrics.mean(values, weights * tf.ones_like(values))
