"""A training step that fails on its way to the gradient has changed no variable."""

import numpy as np
import pytest

import graphmill.v1 as tf


@pytest.mark.parametrize(
    "optimizer", [tf.train.AdamOptimizer(0.1), tf.train.GradientDescentOptimizer(0.1), tf.train.AdagradOptimizer(0.1)]
)
def test_a_failed_assertion_leaves_an_embedding_alone(optimizer):
    table = tf.Variable(np.ones((6000, 3), np.float32))
    scale = tf.placeholder(tf.float32, [])
    with tf.control_dependencies([tf.assert_positive(scale)]):
        loss = tf.reduce_sum(tf.square(tf.gather(table, [1, 3]) * tf.identity(scale)))
    step = optimizer.minimize(loss)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        session.run(step, {scale: 1})
        before = session.run(tf.global_variables())
        with pytest.raises(tf.errors.InvalidArgumentError):
            session.run(step, {scale: -1})
        np.testing.assert_equal(session.run(tf.global_variables()), before)


def test_sparse_adam_after_a_host_kernel_builds_no_table_of_zeros():
    table = tf.Variable(np.ones((4000, 8), np.float32))
    ids = tf.placeholder(tf.int32, [None])
    step = tf.train.AdamOptimizer().minimize(tf.reduce_sum(tf.square(tf.gather(table, tf.unique(ids)[0]))))
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        session.run(step, {ids: [4, 4, 7]})
        plan = session._engine.describe(session.graph, step, {ids: [4, 4, 7]})
    assert "float32[4000, 8] = input" in plan
    assert "float32[4000, 8] = cast" not in plan
