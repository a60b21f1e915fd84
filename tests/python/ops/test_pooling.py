import numpy as np
import pytest

import graphmill.v1 as tf
from graphmill.v1._framework.apply import apply_op
from op_case import FLOATS, OpCase, Rejects, check_rows, normal
from window_references import channels_first, pool

IMAGES = [normal(2, 5, 4, 3), normal(1, 3, 3, 19), normal(0, 4, 4, 2)]
DOUBLES = [np.float64]


def rows_for(kind, function, of_any_rank, combine, dtypes):
    return [
        OpCase(
            lambda x: function(x, [1, 3, 2, 1], [1, 2, 1, 1], "SAME"),
            lambda x: pool(combine, x, [3, 2], [2, 1], "SAME"),
            dtypes,
            samples=IMAGES,
            name=f"{kind}_same",
        ),
        OpCase(
            lambda x: function(x, 3, 1, "VALID", "NCHW"),
            channels_first(lambda x: pool(combine, x, [3, 3], 1, "VALID")),
            DOUBLES,
            samples=[normal(2, 2, 4, 5)],
            rejects=[Rejects(normal(1, 2, 5, 1), ValueError, "spans 3 .* axis 3.* only 1")],
            name=f"{kind}_channels_first",
        ),
        OpCase(
            lambda x: of_any_rank(x, 2, 3, "SAME"),
            lambda x: pool(combine, x, [2] * (x.ndim - 2), 3, "SAME"),
            DOUBLES,
            samples=[normal(2, 7, 2), normal(1, 4, 5, 4, 2)],
            name=f"{kind}_any_rank",
            needs="rank",
        ),
        OpCase(
            lambda x: tf.nn.pool(x, [2, 2], kind, "VALID", dilation_rate=[2, 3]),
            lambda x: pool(combine, x, [2, 2], 1, "VALID", [2, 3]),
            DOUBLES,
            samples=[normal(2, 5, 7, 2)],
            name=f"{kind}_dilated",
        ),
        OpCase(
            lambda x: function(x, [1, 1, 1, 2], [1, 1, 1, 2], "VALID"),
            lambda x: combine(x.reshape(2, 2, 3, 2, 2), -1),
            DOUBLES,
            samples=[normal(2, 2, 3, 4)],
            name=f"{kind}_over_channels",
        ),
    ]


test_pooling = check_rows(
    [
        *rows_for("MAX", tf.nn.max_pool, tf.nn.max_pool_v2, np.nanmax, [*FLOATS, np.int8, np.int32]),
        *rows_for("AVG", tf.nn.avg_pool, tf.nn.avg_pool_v2, np.nanmean, FLOATS),
        OpCase(
            lambda x: tf.nn.max_pool_with_argmax(x, [1, 3, 2, 1], [1, 2, 1, 1], "SAME").output,
            lambda x: pool(np.nanmax, x, [3, 2], [2, 1], "SAME"),
            DOUBLES,
            samples=IMAGES,
            name="with_argmax",
        ),
        OpCase(
            lambda x: apply_op("MaxPoolV2", x, [1, 3, 2, 1], [1, 2, 1, 1], padding="SAME"),
            lambda x: pool(np.nanmax, x, [3, 2], [2, 1], "SAME"),
            DOUBLES,
            samples=IMAGES[:1],
            name="window_as_inputs",
        ),
    ]
)


@pytest.mark.parametrize("with_batch", [False, True])
def test_argmax_points_at_the_maxima(with_batch):
    x = np.random.default_rng(0).normal(size=(3, 5, 4, 2))
    pooled = tf.nn.max_pool_with_argmax(x, 3, 2, "SAME", include_batch_in_index=with_batch)
    maxima, positions = tf.Session().run(pooled)
    flat = x.reshape(1 if with_batch else 3, -1)
    np.testing.assert_array_equal(np.take_along_axis(flat, positions.reshape(len(flat), -1), 1).ravel(), maxima.ravel())


def test_a_maximum_passes_over_nan_and_its_gradient_goes_to_the_first_of_a_tie():
    x = tf.tile(tf.reshape([1, np.nan, np.nan, 2, 3, 3], [1, 6, 1]), [1, 1, 17])
    y = tf.nn.max_pool1d(x, 2, 2, "VALID")
    maxima, gradient = tf.Session().run([y, *tf.gradients(y, x)])
    assert (maxima[0].T == [1, 2, 3]).all()
    assert (gradient[0].T == [1, 0, 0, 1, 1, 0]).all()


def test_same_padding_dilates_any_op():
    x = np.random.default_rng(0).normal(size=(2, 7, 6, 2))
    w = np.random.default_rng(1).normal(size=(2, 3, 2, 2))
    dilated = tf.nn.with_space_to_batch(x, [3, 3], "SAME", lambda y, _, mode: tf.nn.conv2d(y, w, 1, mode), w.shape)
    np.testing.assert_allclose(*tf.Session().run([dilated, tf.nn.atrous_conv2d(x, w, 3, "SAME")]), atol=1e-12)
