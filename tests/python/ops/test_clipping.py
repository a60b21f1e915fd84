import numpy as np
import pytest

import graphmill.v1 as tf
from op_case import FLOATS, OpCase, Rejects, check_rows, normal, uniform, values


def scaled_down(x, limit, norm):
    return x * (limit / np.maximum(norm, limit)).astype(x.dtype)


def norm_of_all(*arrays):
    return np.linalg.norm(np.concatenate([array.ravel() for array in arrays]))


test_clipping = check_rows(
    [
        OpCase(
            tf.clip_by_value,
            np.clip,
            dtypes=(*FLOATS, np.int32),
            samples=[(uniform(-4, 4, 3, 5), values(-1), uniform(1, 3, 5))],
            rejects=[Rejects((normal(2), normal(3, 2), normal()), ValueError, "clip_value_min", at_run_time=False)],
        ),
        OpCase(
            lambda x: tf.clip_by_norm(x, 2),
            lambda x: scaled_down(x, 2, np.linalg.norm(x)),
            samples=[normal(3, 5), values([0.5, 1]), values([0, 0])],
            name="clip_by_norm",
        ),
        OpCase(
            lambda x: tf.clip_by_norm(x, 1, axes=[1]),
            lambda x: scaled_down(x, 1, np.linalg.norm(x, axis=1, keepdims=True)),
            samples=[normal(6, 2)],
            name="clip_by_norm of rows",
        ),
        OpCase(
            lambda x: tf.clip_by_average_norm(x, 0.125),
            lambda x: scaled_down(x, 0.125, np.linalg.norm(x) / x.size),
            samples=[normal(2, 3), normal(200)],
            name="clip_by_average_norm",
        ),
        OpCase(lambda *xs: tf.global_norm(xs), norm_of_all, samples=[(normal(3, 2), normal())], name="global_norm"),
        OpCase(
            lambda *xs: tf.clip_by_global_norm(xs, 2)[0],
            lambda *xs: [scaled_down(x, 2, norm_of_all(*xs)) for x in xs],
            samples=[(normal(3, 4), normal(5)), (values([0.5]), values([1, 0.25]))],
            name="clip_by_global_norm",
        ),
    ]
)


def test_sparse_gradients_stay_sparse_and_none_stays_none():
    rows = tf.IndexedSlices(tf.constant([[3.0], [0.0]]), tf.constant([4, 1]), tf.constant([5, 1]))
    (sparse, missing, dense), norm = tf.clip_by_global_norm([rows, None, tf.constant(4.0)], 2.5)
    assert missing is None
    clipped = [sparse, tf.clip_by_norm(rows, 1.5), tf.clip_by_value(rows, 0, 1.5)]
    with tf.Session() as session:
        assert session.run([dense, norm]) == pytest.approx([2, 5])
        for result in session.run(clipped):
            np.testing.assert_allclose(result.values, [[1.5], [0]], rtol=1e-6)
            assert (result.indices.tolist(), result.dense_shape.tolist()) == ([4, 1], [5, 1])


def test_an_infinite_norm_makes_everything_nan():
    with tf.Session() as session:
        assert np.isnan(session.run(tf.clip_by_global_norm([tf.constant([np.inf, 1])], 1)[0])).all()


def test_a_lone_tensor_is_not_a_list():
    with pytest.raises(TypeError, match="list or tuple"):
        tf.global_norm(tf.ones([2]))
