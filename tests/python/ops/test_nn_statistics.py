import numpy as np

import graphmill.v1 as tf
from op_case import OpCase, check_rows, fixed, normal, uniform, values


def weighted_moments(x, weights):
    mean = np.average(x, 0, weights[:, 0])
    return mean, np.average((x - mean) ** 2, 0, weights[:, 0])


test_statistics = check_rows(
    [
        # The variance treats the mean as a constant, which is exact for the first derivative only.
        OpCase(
            lambda x: tf.nn.moments(x, [0, -1]),
            lambda x: (x.mean((0, -1)), x.var((0, -1))),
            samples=[normal(3, 2, 5), normal(4, 1)],
            gradient=False,
            name="moments",
        ),
        OpCase(
            tf.nn.moments,
            lambda x, axes: (x.mean(tuple(axes)), x.var(tuple(axes))),
            samples=[(normal(3, 1, 5), fixed(np.int32([2])))],
            gradient=False,
            name="moments on computed axes",
        ),
        OpCase(
            lambda x, weights: tf.nn.weighted_moments(x, [0], weights),
            weighted_moments,
            samples=[(normal(4, 3), uniform(0.5, 2, 4, 1))],
            name="weighted_moments",
        ),
        OpCase(
            lambda *tensors: tf.nn.batch_normalization(*tensors, 0.125),
            lambda x, mean, variance, offset, scale: (x - mean) / np.sqrt(variance + 0.125) * scale + offset,
            samples=[(normal(4, 3), normal(3), uniform(0.5, 2, 3), normal(3), normal(3))],
            name="batch_normalization",
        ),
        OpCase(
            lambda *tensors: tf.nn.batch_norm_with_global_normalization(*tensors, None, 5.0, 0.125, False),
            lambda x, mean, variance: (x - mean) / np.sqrt(variance + 0.125),
            samples=[(normal(4, 3), normal(3), uniform(0.5, 2, 3))],
            name="normalization without scale or offset",
        ),
        OpCase(
            tf.nn.zero_fraction,
            lambda x: np.float32(np.float32(np.sum(x == 0)) / x.size),
            dtypes=[np.float32, np.int32, np.bool_],
            samples=[values([[0, 1, 0], [2, 0, 0]]), normal(0)],
        ),
    ]
)


def test_gradient_of_moments():
    data = np.array([[1.0, 2.0, 6.0]])
    x = tf.constant(data)
    mean, variance = tf.nn.moments(x, [1], keep_dims=True)
    assert variance.shape.as_list() == [1, 1]
    with tf.Session() as session:
        np.testing.assert_allclose(session.run(tf.gradients(mean + variance, x)[0]), (1 + 2 * (data - 3)) / 3)
