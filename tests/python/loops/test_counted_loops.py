"""Loops that only count and update elements run all their iterations at once. No bit of a result changes."""

import numpy as np
import pytest

import graphmill.v1 as tf
from op_case import unoptimised_session

# Each takes the counter, two pieces of state and a tensor from outside. The last three must go step by step.
BODIES = {
    "decay": lambda i, x, y, c: (x * 0.99 + 0.01, y),
    "newton": lambda i, x, y, c: (0.5 * (x + c / x), y + 1),
    "coupled": lambda i, x, y, c: (x + 0.01 * y, y - 0.01 * tf.tanh(x + 0.01 * y)),
    "chosen": lambda i, x, y, c: (tf.where(x < c, x * 1.5, x - c), tf.sigmoid(y)),
    "lagging": lambda i, x, y, c: (x * 0.5 + y * 0.25, (x * 0.5 + y * 0.25) * 0.5 + x * 0.25),
    "crossed": lambda i, x, y, c: (y * 0.5 + 1, x * 0.25 + 2),
    "twins": lambda i, x, y, c: 2 * (x * 0.5 + y * 0.25,),
    "swapped": lambda i, x, y, c: (y, x + 1),
    "timed": lambda i, x, y, c: (x + tf.cast(i, x.dtype), y),
    "spread": lambda i, x, y, c: (0.5 * x + 0.1 * y[0], y + 0.25),
}


@pytest.mark.usefixtures("instruction_set")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("body", BODIES.values(), ids=BODIES)
def test_results_are_those_of_single_steps(body, dtype):
    start, limit, step = (tf.placeholder(tf.int32, []) for _ in range(3))
    x, y, c = (tf.placeholder(dtype, [None]) for _ in range(3))
    loop = tf.while_loop(lambda i, *_: i < limit, lambda i, x, y: (i + step, *body(i, x, y, c)), (start, x, y))
    random = np.random.default_rng(0)
    with tf.Session() as session, unoptimised_session() as plain:
        for size, counts in [(1, (0, 90, 1)), (100, (-7, 200, 3)), (203, (5, 2, 1)), (20_001, (0, 60, 1))]:
            feed = {held: random.uniform(1, 2, size) for held in (x, y, c)} | dict(zip((start, limit, step), counts))
            np.testing.assert_equal(session.run(loop, feed), plain.run(loop, feed))


@pytest.mark.usefixtures("instruction_set")
def test_any_number_of_vectors_may_be_left_over():
    x = tf.placeholder(tf.float64, [None])
    halved = tf.while_loop(lambda _: True, lambda x: x * 0.5 + 1, [x], maximum_iterations=40)
    with tf.Session() as session:
        for size in range(1, 210, 3):
            start = np.arange(size) * 2.0**40 + 2
            np.testing.assert_equal(session.run(halved, {x: start}), np.arange(size) + 2)


def test_a_timeout_stops_it():
    endless = tf.while_loop(
        lambda i, _: i < 2**62, lambda i, x: (i + 1, x * 0.5 + 1), (tf.constant(0, tf.int64), tf.ones([100]))
    )
    with tf.Session() as session, pytest.raises(tf.errors.DeadlineExceededError):
        session.run(endless, options=tf.RunOptions(timeout_in_ms=20))
