"""A loop packs its invariant weights once. They must be packed again whenever the loop starts anew."""

import numpy as np
import pytest

import graphmill.v1 as tf


@pytest.mark.parametrize("transpose_b", [False, True])
@pytest.mark.parametrize(("rows", "width"), [(32, 200), (40, 17), (24, 600)])
def test_weights_that_change_between_loops(rows, width, transpose_b):
    rng = np.random.default_rng(0)
    start = tf.placeholder(tf.float32, [None, width])
    weights = tf.placeholder(tf.float32, [width, width])

    def inner_loop(round_number, state):
        scaled = weights * tf.cast(round_number + 1, tf.float32)

        def step(x):
            return tf.tanh(tf.matmul(x, scaled, transpose_b=transpose_b))

        return round_number + 1, tf.while_loop(lambda _: True, step, [state], maximum_iterations=7)

    _, result = tf.while_loop(lambda number, _: number < 2, inner_loop, [0, start])
    with tf.Session() as session:
        for _ in range(2):
            x = rng.normal(size=(rows, width)).astype(np.float32)
            w = (rng.normal(size=(width, width)) / np.sqrt(2 * width)).astype(np.float32)
            got = session.run(result, {start: x, weights: w})
            expected = x.astype(np.float64)
            for scale in [1] * 7 + [2] * 7:
                expected = np.tanh(expected @ (scale * (w.T if transpose_b else w)))
            np.testing.assert_allclose(got, expected, atol=1e-5)


def test_a_callback_that_changes_the_weights_is_seen():
    weights = tf.Variable(np.eye(40, dtype=np.float32))
    double = weights.assign(2 * weights).op
    session = tf.Session()

    def double_weights(x):
        session.run(double)
        return x

    def step(x):
        return tf.reshape(tf.py_func(double_weights, [tf.matmul(x, weights)], tf.float32), [32, 40])

    result = tf.while_loop(lambda _: True, step, [tf.ones([32, 40])], maximum_iterations=6)
    session.run(weights.initializer)
    np.testing.assert_array_equal(session.run(result), np.full((32, 40), 2.0 ** sum(range(6))))
