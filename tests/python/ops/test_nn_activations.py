import numpy as np
import pytest
from scipy import special

import graphmill.v1 as tf
from op_case import FLOATS, OpCase, Rejects, check_rows, fixed, normal, uniform, values

WIDE = [uniform(-8, 8, 3, 17), normal(), normal(0, 2)]
SELU_SCALE, SELU_ALPHA = 1.0507009873554805, 1.6732632423543772


def elu(x, alpha=1):
    return np.where(x < 0, alpha * np.expm1(x), x)


test_activations = check_rows(
    [
        OpCase(tf.nn.relu, lambda x: np.maximum(x, 0), dtypes=(*FLOATS, np.int32, np.uint8), samples=WIDE),
        OpCase(tf.nn.relu6, lambda x: np.clip(x, 0, 6), dtypes=(*FLOATS, np.int64), samples=WIDE),
        OpCase(lambda x: tf.nn.leaky_relu(x, 0.25), lambda x: np.maximum(x, x / 4), samples=WIDE, name="leaky_relu"),
        OpCase(tf.nn.elu, elu, samples=WIDE),
        OpCase(tf.nn.selu, lambda x: SELU_SCALE * elu(x, SELU_ALPHA), samples=WIDE),
        OpCase(tf.nn.softplus, lambda x: np.logaddexp(x, 0), samples=[*WIDE, values([-900, 0, 900])]),
        OpCase(tf.nn.softsign, lambda x: x / (abs(x) + 1), samples=WIDE),
        OpCase(tf.nn.swish, lambda x: x * special.expit(x), samples=WIDE),
        OpCase(tf.nn.crelu, lambda x: np.maximum(np.concatenate([x, -x], -1), 0), samples=[normal(2, 3)]),
        OpCase(
            tf.nn.softmax,
            lambda x: special.softmax(x, -1),
            samples=[normal(5), normal(3, 17), normal(0, 4), normal(2, 3, 1), values([[1e3, 0, -1e3]])],
            rejects=[Rejects(normal(), ValueError, "at least 1")],
        ),
        OpCase(tf.nn.log_softmax, lambda x: special.log_softmax(x, -1), samples=[normal(5), normal(2, 3, 17)]),
        OpCase(
            lambda x: tf.nn.softmax(x, axis=-3),
            lambda x: special.softmax(x, -3),
            samples=[normal(2, 3, 4), normal(2, 3, 1, 2)],
            name="softmax on another axis",
        ),
        OpCase(
            lambda x, axis: tf.nn.log_softmax(x, dim=axis),
            lambda x, axis: special.log_softmax(x, int(axis)),
            samples=[(normal(2, 3, 4), fixed(np.int32(axis))) for axis in (0, -2, 2)],
            name="log_softmax on a computed axis",
        ),
        OpCase(
            tf.nn.bias_add,
            np.add,
            dtypes=(*FLOATS, np.int32, np.complex64),
            samples=[(normal(3, 17), normal(17)), (normal(2, 1, 2, 3), normal(3)), (normal(0, 2), normal(2))],
            rejects=[
                Rejects((normal(2, 3), normal(1)), ValueError, "3 channels on axis 1 but bias has 1"),
                Rejects((normal(3), normal(3)), ValueError, "at least 2"),
            ],
        ),
        OpCase(
            lambda x, b: tf.nn.bias_add(x, b, "NCHW"),
            lambda x, b: x + b[:, None, None],
            samples=[(normal(2, 3, 4, 2), normal(3))],
            name="bias_add with channels first",
        ),
        OpCase(tf.nn.xw_plus_b, lambda x, w, b: x @ w + b, samples=[(normal(2, 3), normal(3, 4), normal(4))]),
        OpCase(
            tf.nn.relu_layer,
            lambda x, w, b: np.maximum(x @ w + b, 0),
            samples=[(normal(2, 3), normal(3, 4), normal(4))],
        ),
    ]
)


def test_softplus_keeps_its_relative_accuracy_far_below_zero():
    with tf.Session() as session:
        assert session.run(tf.nn.softplus(-30.0)) == pytest.approx(np.exp(-30), rel=1e-5, abs=0)


def test_softmax_of_no_classes_is_empty():
    with tf.Session() as session:
        assert session.run(tf.nn.softmax(tf.zeros([3, 0]))).shape == (3, 0)


def test_softmax_refuses_an_axis_out_of_range():
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"\[-2, 2\).* 5"):
        tf.nn.softmax(tf.ones([2, 2]), axis=5)
    axis = tf.placeholder(tf.int32, [])
    with tf.Session() as session, pytest.raises(tf.errors.InvalidArgumentError):
        session.run(tf.nn.softmax(tf.ones([2, 2]), axis), {axis: 2})


def test_dropout_keeps_whole_rows_and_the_expected_sum():
    x = tf.placeholder(tf.float32, [None, 3])
    y = tf.nn.dropout(x, rate=0.75, noise_shape=[None, 1], seed=1)
    assert y.shape.as_list() == [None, 3]
    with tf.Session() as session:
        result, slope = session.run([y, tf.gradients(y, x)[0]], {x: np.ones((4000, 3))})
    assert {tuple(row) for row in result} == {(0, 0, 0), (4, 4, 4)}
    assert result.mean() == pytest.approx(1, abs=0.1)
    np.testing.assert_array_equal(slope, result)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "either rate or keep_prob"),
        ({"keep_prob": 0}, "keep_prob is 0"),
        ({"rate": -0.1}, "rate is -0.1"),
        ({"rate": 0.5, "keep_prob": 0.5}, "keep_prob"),
        ({"rate": [0.5, 0.5]}, "scalars"),
    ],
)
def test_dropout_refuses(arguments, message):
    with pytest.raises(ValueError, match=message):
        tf.nn.dropout(tf.ones([2]), **arguments)
