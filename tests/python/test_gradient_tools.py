"""custom_gradient, GradientTape and hessians, where they go beyond the recordings from TensorFlow."""

import gc
import weakref

import numpy as np
import pytest

import graphmill.v1 as tf


def run(fetches, feeds=None):
    sess = tf.Session()
    sess.run(tf.global_variables_initializer())
    return sess.run(fetches, feeds)


def test_a_custom_gradient_takes_a_dict():
    @tf.custom_gradient
    def product(factors):
        return factors["a"] * factors["b"], lambda dy: {"b": 2 * dy, "a": 3 * dy}

    a, b = tf.constant(1.0), tf.constant(5.0)
    assert run(tf.gradients(product({"a": a, "b": b}), [a, b])) == [3, 2]


@pytest.mark.parametrize("use_resource", [False, True])
def test_a_custom_gradient_answers_for_the_variables_that_it_makes(use_resource):
    @tf.custom_gradient
    def layer(x):
        scale = tf.get_variable("scale", initializer=2.0, use_resource=use_resource)
        return x * scale, lambda dy, variables: (dy, [10 * dy * x for _ in variables])

    y = layer(3.0)
    assert run([y, *tf.gradients(y, tf.trainable_variables())]) == [6, 30]


def test_a_custom_gradient_of_variables_alone():
    weight = tf.Variable(2.0, use_resource=True)
    y = tf.custom_gradient(lambda: (weight * weight, lambda dy, variables: (None, [-dy])))()
    assert run(tf.gradients(y, weight)) == [-1]


def test_a_custom_gradient_is_freed_with_its_graph():
    def build():
        with tf.Graph().as_default() as graph:
            x = tf.constant(1.0)
            tf.custom_gradient(lambda a: (a, lambda dy: dy * x))(x)
            return weakref.ref(graph)

    graph = build()
    gc.collect()
    assert graph() is None


def test_grad_pass_through():
    x, scale = tf.constant([0.4, 1.6]), tf.Variable(2.0, use_resource=True)
    y = tf.grad_pass_through(lambda a: tf.round(a) * scale)(x)
    by_x, by_scale = tf.gradients(y * y, [x, scale])
    assert by_scale is None
    np.testing.assert_array_equal(run([y, by_x]), [[0, 4], [0, 8]])


def test_a_tape_differentiates_by_reference_variables():
    trained, frozen, watched = tf.Variable(2.0), tf.Variable(3.0, trainable=False), tf.Variable(5.0, trainable=False)
    with tf.GradientTape() as tape:
        tape.watch(watched)
        y = trained * frozen * watched
    by_trained, by_frozen, by_watched = tape.gradient(y, [trained, frozen, watched])
    assert by_frozen is None
    assert run([by_trained, by_watched]) == [15, 6]


def test_a_tape_refuses_what_it_cannot_follow():
    with tf.Graph().as_default():
        foreign = tf.constant(1.0)
    x = tf.constant(1.0)
    with tf.GradientTape(persistent=True) as tape:
        with pytest.raises(ValueError, match="tensors and variables"):
            tape.watch(1.0)
        with pytest.raises(ValueError, match="another graph"):
            tape.watch(foreign)
    with pytest.raises(ValueError, match="another graph"):
        tape.gradient(foreign, x)
    with pytest.raises(TypeError, match="None"):
        tape.gradient(x, None)
    with pytest.raises(ValueError, match="2 targets but 1 output_gradients"):
        tape.gradient([x, x], x, [x])


def test_a_tape_goes_through_a_cond():
    x = tf.placeholder(tf.float32, [])
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = tf.cond(x > 0, lambda: x * x, lambda: -x)
    slope = tape.gradient(y, x)
    assert [run(slope, {x: value}) for value in (3, -3)] == [6, -1]


def test_a_tape_inside_a_branch_sees_what_was_captured_before_it():
    x = tf.placeholder(tf.float32, [])

    def branch():
        offset = x + 100
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = x * x + offset
        return tape.gradient(y, x)

    assert run(tf.cond(x > 0, branch, lambda: x), {x: 3}) == 6


def repeat(count, step, start):
    return tf.while_loop(lambda i, _: i < count, lambda i, value: (i + 1, step(value)), (0, start))[1]


def test_a_tape_goes_through_a_loop_that_starts_from_a_constant():
    x, weight = tf.constant(2.0), tf.Variable(0.5, use_resource=True)
    with tf.GradientTape() as outer:
        outer.watch(x)
        with tf.GradientTape() as inner:
            inner.watch(x)
            y = repeat(3, lambda value: (value + 0) * x * weight, 1.0)
        by_x, by_weight = inner.gradient(y, [x, weight])
    assert run([by_x, by_weight, outer.gradient(by_x, x)]) == [1.5, 6, 1.5]


def test_a_tape_inside_a_loop():
    def descend(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            loss = x * x
        return x - 0.25 * tape.gradient(loss, x)

    assert run(repeat(3, descend, 8.0)) == 1


def test_a_custom_gradient_inside_a_loop_sees_each_iteration():
    @tf.custom_gradient
    def square(x):
        slope = 3 * x
        return x * x, lambda dy: dy * slope

    x = tf.constant(2.0)
    assert run(tf.gradients(repeat(2, square, x), x)) == [6 * 12]


def test_the_hessian_of_a_loop():
    x = tf.constant([1.0, 2.0])
    (hessian,) = run(tf.hessians(repeat(2, lambda value: value * tf.reduce_sum(x), 1.0), x))
    np.testing.assert_array_equal(hessian, np.full([2, 2], 2))


def test_the_hessian_of_a_linear_function_is_zero():
    x = tf.constant([1.0, 2.0])
    np.testing.assert_array_equal(run(tf.hessians(3 * x, x)), np.zeros([1, 2, 2]))


def test_a_hessian_can_be_differentiated():
    x = tf.constant([1.0, 2.0])
    np.testing.assert_allclose(run(tf.gradients(tf.hessians(x**4, x), x)), [[24, 48]], rtol=1e-6)


def test_jacobians_of_sparse_gradients_and_of_nothing():
    table = tf.Variable([1.0, 2.0, 3.0], use_resource=True)
    with tf.GradientTape(persistent=True) as tape:
        rows, nothing = tf.gather(table, [2, 0]), table[:0]
    of_rows, of_nothing = run([tape.jacobian(rows, table), tape.jacobian(nothing, table)])
    assert of_rows.tolist() == [[0, 0, 1], [1, 0, 0]]
    assert of_nothing.shape == (0, 3)


def test_the_gradient_of_an_added_bias_leads_back_to_that_of_the_sum():
    bias = tf.Variable([1.0, 2.0])
    total = tf.placeholder(tf.float32, [None, 2]) + bias
    of_bias, of_total = tf.gradients(tf.tanh(total), [bias, total])
    assert of_bias.op.type == "Reshape" and of_bias.op.inputs[0].op.inputs[0] is of_total
