import numpy as np
import pytest

import graphmill.v1 as tf

INDICES = [[0, 0], [0, 2], [2, 1]]


def example():
    return tf.SparseTensor(INDICES, [1.0, -2.0, 3.0], [3, 4])


def as_lists(value):
    assert isinstance(value, tf.SparseTensorValue)
    return [part.tolist() for part in value]


@pytest.mark.parametrize("shape", [None, [None, 4], [3, 4]])
def test_a_placeholder_is_fed_and_fetched(shape):
    x = tf.sparse_placeholder(tf.float32, shape)
    assert x.shape.is_compatible_with([3, 4])
    fed = tf.SparseTensorValue(np.int32(INDICES), [1, -2, 3], (3, 4))
    with tf.Session() as sess:
        assert as_lists(sess.run({"x": tf.abs(x)}, {x: fed})["x"]) == [INDICES, [1, 2, 3], [3, 4]]
        assert as_lists(tf.to_int32(x).eval({x: tuple(fed)})) == [INDICES, [1, -2, 3], [3, 4]]
        shape, size, rank = sess.run([tf.shape(x), tf.size(x), tf.rank(x)], {x: fed})
    assert (shape.tolist(), size, rank) == ([3, 4], 12, 2)


def test_it_passes_through_branches_and_loops():
    x = example()
    flag = tf.placeholder(tf.bool, [])
    chosen = tf.cond(flag, lambda: tf.negative(x), lambda: tf.SparseTensor([[1, 1]], [5.0], [2, 2]))
    _, squared = tf.while_loop(lambda i, _: i < 2, lambda i, y: (i + 1, tf.square(y)), [0, chosen])
    with tf.Session() as sess:
        assert as_lists(sess.run(squared, {flag: True})) == [INDICES, [1, 16, 81], [3, 4]]
        assert as_lists(sess.run(squared, {flag: False})) == [[[1, 1]], [625], [2, 2]]


def test_parts_that_do_not_fit_are_refused():
    with pytest.raises(ValueError, match=r"\(3, 2\), \(1,\) and \(2,\)"):
        tf.SparseTensor(INDICES, [1.0], [3, 4])


def test_a_dense_op_says_what_to_use():
    with pytest.raises(TypeError, match=r"tf\.sparse\.to_dense"):
        tf.matmul(example(), tf.ones([4, 1]))
