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
