"""What metrics share: running totals in local variables, and the pair of a value and its update."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Callable, NamedTuple, Union

from graphmill import v1 as tf
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._losses.alignment import broadcast_weights, expand_to_rank_of, require_same_shape, squeeze_to_rank_of

Collections = Union[Sequence[str], str, None]
Metric = tuple[Any, Any]


class Total(NamedTuple):
    """A running total, and the tensor that adds a batch to it and gives the new total."""

    variable: Any
    updated: Any


def running_total(name: str, increment: Any, shape: Any = ()) -> Total:
    """Makes a local variable that starts at zero and grows by `increment` at each update."""
    variable = tf.Variable(
        lambda: tf.zeros(shape, increment.dtype),
        trainable=False,
        collections=[GraphKeys.LOCAL_VARIABLES, GraphKeys.METRIC_VARIABLES],
        name=name,
    )
    return Total(variable, tf.assign_add(variable, increment))


def collected(value: Any, update: Any, metrics_collections: Collections, updates_collections: Collections) -> Metric:
    """Adds a metric's value and update to their collections, and returns the pair."""
    if metrics_collections:
        tf.add_to_collections(metrics_collections, value)
    if updates_collections:
        tf.add_to_collections(updates_collections, update)
    return value, update


def metric_of(
    formula: Callable[..., Any],
    totals: Sequence[Total],
    metrics_collections: Collections,
    updates_collections: Collections,
) -> Metric:
    """Returns `formula` of the totals as they stand, and of the totals after adding a batch."""
    value = tf.identity(formula(*(total.variable for total in totals)), name="value")
    update = tf.identity(formula(*(total.updated for total in totals)), name="update_op")
    return collected(value, update, metrics_collections, updates_collections)


def ratio_or_zero(numerator: Any, denominator: Any) -> Any:
    """Divides, giving 0 where the denominator is not positive."""
    return tf.div_no_nan(numerator, tf.maximum(denominator, 0))


def aligned(labels: Any, predictions: Any) -> tuple[Any, Any]:
    """Returns both as tensors of one shape. Either may come with a surplus last axis of size 1."""
    labels, predictions = tf.convert_to_tensor(labels), tf.convert_to_tensor(predictions)
    labels, predictions = squeeze_to_rank_of(labels, predictions), squeeze_to_rank_of(predictions, labels)
    require_same_shape(labels, predictions)
    return labels, predictions


def weights_for(values: Any, weights: Any, dtype: Any = tf.float32) -> Any:
    """Returns a weight for each value: 1 for None. The weights may have one axis too many or too few at the end."""
    if weights is None:
        weights = tf.ones_like(values, dtype)
    else:
        weights = tf.cast(weights, dtype)
        if weights.shape.ndims != 0:
            weights = expand_to_rank_of(squeeze_to_rank_of(weights, values), values)
        weights = broadcast_weights(weights, values)
    # Weights of a known shape need no input, and would be counted even in the run that finds the input's end.
    with tf.control_dependencies([values]):
        return tf.identity(weights)
