"""The row runner must notice each kind of fault that it claims to check."""

import numpy as np
import pytest

import graphmill.v1 as tf
from op_case import OpCase, Rejects, check_derivatives, check_refusals, check_values, normal, values


def row(function, reference=np.square, sample=None, **options):
    return OpCase(function, reference, samples=[sample or normal(2, 3)], **options)


def square_without_second_derivative(x):
    frozen = tf.stop_gradient(x)
    return frozen * (2 * x - frozen)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: tf.square(x) * 1.0001,
        lambda x: tf.cast(tf.square(x), tf.float64),
        lambda x: tf.reshape(tf.square(x), [1, 2, 3]),
        lambda x: [tf.square(x), x],
        lambda x: tf.square(x) if x.shape.is_fully_defined() else x,
        lambda x: tf.placeholder_with_default(tf.square(x), None),
    ],
    ids=["value", "dtype", "shape", "count", "partial shape", "static shape"],
)
def test_wrong_results_fail(function):
    with pytest.raises(AssertionError):
        check_values(row(function))


@pytest.mark.parametrize(
    "function",
    [tf.stop_gradient, lambda x: x + 1e-4 * tf.stop_gradient(x), square_without_second_derivative],
    ids=["missing", "slightly off", "second order"],
)
def test_wrong_gradients_fail(function):
    with pytest.raises(AssertionError, match="the gradient of"):
        check_derivatives(row(function))


def test_a_right_row_passes():
    check_values(row(tf.square))
    check_derivatives(row(tf.square))


@pytest.mark.parametrize("function", [tf.abs, tf.sign], ids=["kink", "jump"])
def test_a_row_with_no_smooth_sample_fails(function):
    with pytest.raises(AssertionError, match="No sample is a smooth"):
        check_derivatives(row(function, sample=values([0, 1])))


def test_refusals_must_happen_with_the_right_message():
    with pytest.raises(pytest.fail.Exception, match="DID NOT RAISE"):
        check_refusals(row(tf.square, rejects=[Rejects(normal(2), ValueError, "refused")]))
    with pytest.raises(AssertionError, match="other words"):
        check_refusals(row(tf.add, rejects=[Rejects((normal(2), normal(3)), ValueError, "other words")]))
