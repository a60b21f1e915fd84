"""The accuracies of keras.metrics. Each gives 1 for a sample that is right and 0 for one that is wrong."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._keras.backend.settings import floatx
from graphmill.v1._keras.names import keras_export
from graphmill.v1._keras.training.weighting import as_pair


@keras_export("metrics")
def accuracy(y_true: Any, y_pred: Any) -> Any:
    """Whether each prediction equals its target."""
    return tf.cast(tf.equal(*as_pair(y_true, y_pred)), floatx())


@keras_export("metrics")
def binary_accuracy(y_true: Any, y_pred: Any, threshold: float = 0.5) -> Any:
    """The share of the last axis in which the prediction lies on the target's side of the threshold."""
    y_true, y_pred = as_pair(y_true, y_pred)
    return tf.reduce_mean(accuracy(y_true, tf.cast(y_pred > threshold, y_pred.dtype)), -1)


@keras_export("metrics")
def categorical_accuracy(y_true: Any, y_pred: Any) -> Any:
    """Whether the highest score is that of the target's class."""
    return accuracy(tf.argmax(y_true, -1), tf.argmax(y_pred, -1))


@keras_export("metrics")
def sparse_categorical_accuracy(y_true: Any, y_pred: Any) -> Any:
    """Whether the highest score is at the target's number."""
    classes = tf.argmax(y_pred, -1)
    return accuracy(tf.reshape(y_true, tf.shape(classes)), classes)


@keras_export("metrics")
def top_k_categorical_accuracy(y_true: Any, y_pred: Any, k: int = 5) -> Any:
    """Whether the target's class is among the `k` highest scores."""
    return sparse_top_k_categorical_accuracy(tf.argmax(y_true, -1), y_pred, k)


@keras_export("metrics")
def sparse_top_k_categorical_accuracy(y_true: Any, y_pred: Any, k: int = 5) -> Any:
    """Whether the target's number is among the `k` highest scores."""
    return tf.cast(tf.nn.in_top_k(y_pred, tf.cast(tf.reshape(y_true, [-1]), tf.int32), k), floatx())
