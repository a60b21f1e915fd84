"""Adam takes one route for a small table and another for a large one. Both equal the dense update."""

import numpy as np
import pytest

import graphmill.v1 as tf


@pytest.mark.parametrize("use_resource", [False, True])
@pytest.mark.parametrize("rows", [10, 10_000])
def test_repeated_and_missing_rows(rows, use_resource):
    start = np.random.default_rng(0).normal(size=(rows, 4))
    ids = tf.placeholder(tf.int32, [None])
    sparse, dense = (tf.Variable(start, use_resource=use_resource) for _ in range(2))
    picked = [tf.gather(sparse, ids), tf.matmul(tf.one_hot(ids, rows, dtype=tf.float64), dense)]
    step = tf.train.AdamOptimizer(0.05).minimize(tf.reduce_sum(tf.square(tf.stack(picked) - 2)))
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        for batch in ([1, 3, 1, 1], [0], [3, 0, 3]):
            session.run(step, {ids: batch})
            np.testing.assert_allclose(*session.run([sparse, dense]), rtol=1e-12)


def test_slices_without_a_dense_shape_cannot_become_dense():
    @tf.RegisterGradient("ShapelessSlices")
    def shapeless(op, gradient):
        return tf.IndexedSlices(gradient, tf.range(2))

    x = tf.ones([2, 3])
    with tf.get_default_graph().gradient_override_map({"Identity": "ShapelessSlices"}):
        y = tf.identity(tf.square(x))
    with pytest.raises(ValueError, match="dense_shape"):
        tf.gradients(y, x)
