import numpy as np
import pytest

import graphmill.v1 as tf
from graphmill.v1._framework.apply import apply_op
from op_case import OpCase, Rejects, check_rows, normal, uniform
from window_references import channels_first

WIDE_FLOATS = [np.float32, np.float64]
EPSILON = 0.125


def normalized(x, scale, offset, mean=None, variance=None):
    if mean is None:
        mean, variance = x.mean((0, 1, 2)), x.var((0, 1, 2))
    return (x - mean) / np.sqrt(variance + EPSILON) * scale + offset


def damped(x, radius, beta):
    channels = np.arange(x.shape[-1])
    energy = np.square(x.astype(np.float64)) @ (abs(channels[:, None] - channels) <= radius)
    return (x / (2 + 0.5 * energy) ** beta).astype(x.dtype)


test_batch_norm = check_rows(
    [
        OpCase(
            lambda *inputs: tf.nn.fused_batch_norm(*inputs, epsilon=EPSILON)[0],
            normalized,
            WIDE_FLOATS,
            samples=[(normal(2, 3, 2, 3), normal(3), normal(3)), (normal(3, 7, 8, 2), normal(2), normal(2))],
            rejects=[Rejects((normal(2, 3, 2, 3), normal(3), normal(4)), ValueError, "3 channels .* offset has 4")],
            name="training",
        ),
        OpCase(
            lambda *inputs: tf.nn.fused_batch_norm(*inputs, epsilon=EPSILON, data_format="NCHW")[0],
            channels_first(normalized),
            WIDE_FLOATS,
            samples=[(normal(2, 3, 2, 4), normal(3), normal(3))],
            name="channels_first",
        ),
        OpCase(
            lambda *inputs: tf.nn.fused_batch_norm(*inputs, [1, -1], [2, 3], EPSILON, is_training=False)[0],
            lambda *inputs: normalized(*inputs, *np.array([[1, -1], [2, 3]], inputs[0].dtype)),
            WIDE_FLOATS,
            samples=[(normal(2, 3, 2, 2), normal(2), normal(2)), (normal(0, 3, 2, 2), normal(2), normal(2))],
            name="inference",
        ),
        OpCase(
            lambda *inputs: apply_op("FusedBatchNormV3", *inputs, [], [], epsilon=EPSILON).y,
            normalized,
            WIDE_FLOATS,
            samples=[(normal(2, 3, 2, 3), normal(3), normal(3))],
            name="third_version",
        ),
        *[
            OpCase(
                lambda x, radius=radius, beta=beta: tf.nn.lrn(x, radius, 2, 0.5, beta),
                lambda x, radius=radius, beta=beta: damped(x, radius, beta),
                samples=[uniform(-2, 2, 2, 1, 3, 7), normal(0, 1, 1, 2)],
                gradient=False,  # It has no second one.
                name=f"lrn_{beta}",
            )
            for radius, beta in [(2, 0.75), (0, 0.5), (99, 0.25)]
        ],
    ]
)


def test_lrn_gradient_matches_a_finite_difference():
    x, direction, weights = np.random.default_rng(0).normal(size=(3, 2, 1, 2, 6))
    images = tf.constant(x)
    (gradient,) = tf.Session().run(tf.gradients(tf.nn.lrn(images, 1, 2, 0.5, 0.75) * weights, images))
    change = damped(x + 1e-6 * direction, 1, 0.75) - damped(x - 1e-6 * direction, 1, 0.75)
    assert np.sum(gradient * direction) == pytest.approx(np.sum(change * weights) / 2e-6, rel=1e-6)


def test_moments_survive_a_large_mean_and_an_outlying_first_pixel():
    x = np.random.default_rng(0).normal(1e4, 1, (8, 32, 32, 3)).astype(np.float32)
    x[0, 0, 0] += 50
    _, mean, variance = tf.Session().run(tf.nn.fused_batch_norm(x, tf.ones(3), tf.zeros(3)))
    np.testing.assert_allclose(mean, x.mean((0, 1, 2), np.float64), rtol=1e-7)
    np.testing.assert_allclose(variance, x.var((0, 1, 2), np.float64, ddof=1), rtol=1e-5)


def test_half_images_keep_float32_moments():
    x = np.random.default_rng(0).normal(0, 300, (2, 4, 4, 3)).astype(np.float16)
    y, _, variance = tf.Session().run(tf.nn.fused_batch_norm(x, tf.ones(3), tf.zeros(3), epsilon=EPSILON))
    assert (y.dtype, variance.dtype) == (np.float16, np.float32)
    np.testing.assert_allclose(y, normalized(x.astype(np.float64), 1, 0), atol=2e-3)


def test_an_empty_batch_has_nan_moments_and_zero_gradients():
    scale = tf.ones(2)
    y, mean, variance = tf.nn.fused_batch_norm(tf.zeros([0, 3, 3, 2]), scale, tf.zeros(2))
    *moments, gradient = tf.Session().run([mean, variance, *tf.gradients(y, scale)])
    assert np.isnan(moments).all()
    assert gradient.tolist() == [0, 0]
