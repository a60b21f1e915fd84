"""Functions that TensorFlow 1.15 added."""

import numpy as np

import graphmill.v1 as tf
from op_case import OpCase, check_rows, normal, values


def log_sums_after(x):
    later = np.logaddexp.accumulate(x[:, ::-1], 1)[:, ::-1]
    return np.pad(later[:, 1:], [(0, 0), (0, 1)], constant_values=-np.inf)


test_functions = check_rows(
    [
        OpCase(
            tf.math.cumulative_logsumexp,
            np.logaddexp.accumulate,
            [np.float64, np.float32],
            [normal(5, 2), values([-1e4, -1e4, 1e4, 0])],
        ),
        OpCase(
            lambda x: tf.exp(tf.math.cumulative_logsumexp(x, -1, exclusive=True, reverse=True)),
            lambda x: np.exp(log_sums_after(x)),
            [np.float64],
            [normal(2, 4)],
            name="exclusive_logsumexp",
        ),
        OpCase(
            lambda x: tf.linalg.normalize(x, 1, axis=1),
            lambda x: [x / abs(x).sum(1, keepdims=True), abs(x).sum(1, keepdims=True)],
            [np.float32],
            [normal(2, 3)],
            name="normalize",
        ),
        OpCase(
            lambda x: tf.sparse.from_dense(x)._components(),
            lambda x: [np.argwhere(x), x[x != 0], np.array(x.shape)],
            [np.float32],
            [values([[0, 2, 0], [3, 0, 4]])],
            name="from_dense",
            dynamic_shape=True,
        ),
        OpCase(
            lambda x, w: [
                tf.nn.compute_average_loss(x),
                tf.nn.compute_average_loss(x, w, 8),
                tf.nn.scale_regularization_loss(x),
            ],
            lambda x, w: [x.mean(), (x * w).sum() / np.float32(8), x.sum()],
            [np.float32],
            [(normal(3), normal(3))],
            name="replica_losses",
            needs="rank",
        ),
    ]
)
