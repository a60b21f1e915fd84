"""Changes how often examples occur."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.tracebacks import entry_point


@entry_point
def resample_at_rate(inputs: Any, rates: Any, scope: Any = None, seed: Any = None, back_prop: bool = False) -> Any:
    """Repeats each row of the inputs a number of times that is drawn from a Poisson distribution with its rate."""
    with tf.name_scope(scope, "resample_at_rate", [*inputs, rates]):
        ends = tf.cumsum(tf.random_poisson(rates, [], tf.int32, seed))
        rows = tf.searchsorted(ends, tf.range(tf.reduce_max(tf.pad(ends, [[1, 0]]))), side="right")
        return [tf.gather(tensor, rows) for tensor in inputs]


@entry_point
def weighted_resample(
    inputs: Any, weights: Any, overall_rate: Any, scope: Any = None, mean_decay: float = 0.999, seed: Any = None
) -> tuple[list[Any], Any]:
    """`resample_at_rate` in proportion to the weights, by their running mean. Also returns each new row's rate."""
    with tf.variable_scope(scope, "weighted_resample", [*inputs, weights]):
        weights = tf.convert_to_tensor(weights)
        # Two averages that start at zero have the same bias, which their ratio cancels.
        sums = tf.Variable(tf.zeros([2], weights.dtype), False, [tf.GraphKeys.LOCAL_VARIABLES], name="estimated_mean")
        sums = tf.assign(sums, mean_decay * sums + tf.stack([tf.reduce_mean(weights), 1]))
        rates = weights * overall_rate * sums[1] / sums[0]
        rates, *rows = resample_at_rate([rates, *inputs], rates, seed=seed)
        return rows, rates


@entry_point
def rejection_sample(
    tensors: Any,
    accept_prob_fn: Any,
    batch_size: int,
    queue_threads: int = 1,
    enqueue_many: bool = False,
    prebatch_capacity: int = 16,
    prebatch_threads: int = 1,
    runtime_checks: bool = False,
    name: str | None = None,
) -> Any:
    """Batches examples, each of which is kept with the probability `accept_prob_fn(tensors)`."""
    with tf.name_scope(name, "rejection_sample", tensors):
        tensors = [tf.convert_to_tensor(tensor) for tensor in tensors]
        if enqueue_many:
            tensors = _one_by_one(tensors, prebatch_threads, prebatch_capacity)
        chance = tf.convert_to_tensor(accept_prob_fn(tensors))
        checks = [tf.assert_less_equal(0.0, chance), tf.assert_less_equal(chance, 1.0)] if runtime_checks else []
        with tf.control_dependencies(checks):
            keep = tf.random_uniform([]) < chance
        return tf.train.maybe_batch(tensors, keep, batch_size, queue_threads)


def _one_by_one(batches: list[Any], threads: int, capacity: int) -> list[Any]:
    singles = tf.train.batch(batches, 1, threads, capacity, enqueue_many=True)
    return [tensor[0] for tensor in (singles if isinstance(singles, list) else [singles])]


@entry_point
def stratified_sample(
    tensors: Any,
    labels: Any,
    target_probs: Any,
    batch_size: int,
    init_probs: Any = None,
    enqueue_many: bool = False,
    queue_capacity: int = 16,
    threads_per_queue: int = 1,
    name: str | None = None,
) -> tuple[list[Any], Any]:
    """Drops examples so that classes come with `target_probs`. Without `init_probs`, it counts how often they come."""
    with tf.name_scope(name, "stratified_sample", [*tensors, labels]):
        example = [tf.convert_to_tensor(tensor) for tensor in (*tensors, labels)]
        if enqueue_many:
            example = _one_by_one(example, threads_per_queue, queue_capacity)
        wanted = tf.convert_to_tensor(target_probs, tf.float32)
        if init_probs is None:
            counts = tf.Variable(tf.fill(tf.shape(wanted), 10.0), trainable=False, name="class_count")
            init_probs = tf.assign_add(counts, tf.one_hot(example[-1], tf.size(wanted)))
        ratios = tf.div_no_nan(wanted, tf.cast(init_probs, tf.float32))
        keep = tf.random_uniform([]) * tf.reduce_max(ratios) < tf.gather(ratios, example[-1])
        *data, kept_labels = tf.train.maybe_batch(example, keep, batch_size, threads_per_queue)
        return data, kept_labels
