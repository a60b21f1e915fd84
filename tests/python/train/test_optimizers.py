"""What the recorded programs in tests/conformance/programs/train cannot show."""

import numpy as np
import pytest

import graphmill.v1 as tf


def descent():
    return tf.train.GradientDescentOptimizer(0.5)


@pytest.mark.parametrize("use_resource", [False, True])
def test_sparse_adam_equals_dense_adam(use_resource):
    random = np.random.default_rng(0)
    start = random.normal(size=(300, 17))
    rows, ids = tf.placeholder(tf.float64, [None, 17]), tf.placeholder(tf.int64, [None])
    sparse, dense = (tf.Variable(start, use_resource=use_resource) for _ in range(2))
    step = tf.train.AdamOptimizer(0.1).apply_gradients(
        [(tf.IndexedSlices(rows, ids), sparse), (tf.unsorted_segment_sum(rows, ids, 300), dense)]
    )
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        for count in (200, 0, 1, 500):
            session.run(step, {rows: random.normal(size=(count, 17)), ids: random.integers(0, 300, count)})
        np.testing.assert_allclose(session.run(sparse), session.run(dense), rtol=1e-12, atol=1e-12)
        assert not np.allclose(session.run(sparse), start)


@pytest.mark.parametrize("optimizer", ["GradientDescent", "Adam", "Adagrad"])
@pytest.mark.parametrize("bad_row", [-1, 3])
def test_a_row_out_of_range_changes_no_variable(optimizer, bad_row):
    table, ids = tf.Variable(tf.ones([3, 2])), tf.placeholder(tf.int32, [2])
    gradient = tf.IndexedSlices(tf.ones([2, 2]), ids)
    step = getattr(tf.train, f"{optimizer}Optimizer")(0.1).apply_gradients([(gradient, table)])
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        session.run(step, {ids: [0, 1]})
        before = session.run(tf.global_variables())
        with pytest.raises(tf.errors.InvalidArgumentError, match=str(bad_row)):
            session.run(step, {ids: [0, bad_row]})
        np.testing.assert_equal(session.run(tf.global_variables()), before)


@pytest.mark.parametrize("use_resource", [False, True])
@pytest.mark.parametrize(
    ("make_gradient", "message"),
    [
        (lambda: tf.ones([2]), r"\[2\]"),
        (lambda: tf.IndexedSlices(tf.ones([1, 5]), tf.constant([0])), "5"),
    ],
)
def test_a_gradient_of_another_shape_is_refused(use_resource, make_gradient, message):
    variable = tf.Variable(tf.ones([3, 2]), use_resource=use_resource)
    with pytest.raises(ValueError, match=message):
        tf.train.MomentumOptimizer(0.1, 0.9).apply_gradients([(make_gradient(), variable)])


def test_a_gradient_of_another_dtype_is_refused():
    with pytest.raises((TypeError, ValueError), match="float64"):
        descent().apply_gradients([(tf.constant(1, tf.float64), tf.Variable(1.0, use_resource=True))])


def test_a_rate_must_be_a_scalar_when_the_graph_runs():
    rate = tf.placeholder(tf.float32)
    step = tf.train.AdamOptimizer(rate).minimize(tf.Variable([1.0, 2.0]) * 2)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        with pytest.raises(tf.errors.InvalidArgumentError, match="lr"):
            session.run(step, {rate: [0.1, 0.2]})


def test_a_sparse_op_refuses_repeated_rows():
    from graphmill.v1._framework.apply import apply_op

    table, squares = tf.Variable([[1.0], [2.0], [3.0]]), tf.Variable(tf.zeros([3, 1]))
    ids = tf.placeholder(tf.int32, [2])
    update = apply_op("SparseApplyAdagrad", table, squares, 0.5, [[1.0], [2.0]], ids)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        with pytest.raises(tf.errors.InvalidArgumentError, match="row 2 is updated more than once"):
            session.run(update, {ids: [2, 2]})
        np.testing.assert_allclose(session.run(update, {ids: [2, 0]}), [[0.5], [2], [2.5]], rtol=1e-6)


def test_ftrl_refuses_a_rate_of_zero():
    step = tf.train.FtrlOptimizer(0.0).minimize(tf.Variable(1.0) * 2)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        with pytest.raises(tf.errors.InvalidArgumentError, match="lr must be positive"):
            session.run(step)


def test_the_loss_and_the_rate_may_be_functions():
    x = tf.Variable(3.0)
    step = tf.train.GradientDescentOptimizer(lambda: 0.25).minimize(lambda: x * x)
    with tf.Session() as session:
        session.run(x.initializer)
        session.run(step)
        assert session.run(x) == 1.5


def test_every_gradient_sees_the_values_before_the_step():
    a, b = tf.Variable(2.0), tf.Variable(6.0)
    loss = a * b
    step = descent().minimize(loss, gate_gradients=tf.train.Optimizer.GATE_NONE)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        assert session.run([step, loss]) == [None, 12]
        assert session.run([a, b]) == [-1, 5]


def test_a_step_in_a_branch_runs_only_when_the_branch_does():
    x, is_training = tf.Variable(1.0), tf.placeholder(tf.bool, [])
    step = tf.cond(is_training, lambda: tf.train.AdamOptimizer(0.25).apply_gradients([(tf.constant(3.0), x)]), tf.no_op)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        for flag, expected in [(False, 1), (True, 0.75), (False, 0.75), (True, 0.5)]:
            session.run(step, {is_training: flag})
            assert session.run(x) == pytest.approx(expected, rel=1e-4)


def test_a_loss_without_gradients_is_explained():
    with pytest.raises(ValueError, match=r"(?s)No gradients provided for any variable.*'weights:0'.*argmax"):
        descent().minimize(tf.cast(tf.argmax(tf.Variable([1.0], name="weights")), tf.float32))


def test_a_sparse_gradient_may_hold_plain_lists():
    table = tf.Variable([[1.0], [2.0]])
    step = descent().apply_gradients([(tf.IndexedSlices([[3.0]], [1]), table)])
    with tf.Session() as session:
        session.run(table.initializer)
        session.run(step)
        assert session.run(table).tolist() == [[1], [0.5]]
