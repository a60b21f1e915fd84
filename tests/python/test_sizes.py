"""Sizes at the edges: those that overflow, that no machine can allocate, or that come as a scalar."""

import numpy as np
import pytest

import graphmill.v1 as tf

# As float32 this many squared take 36 TiB: an address space could hold them, but no memory.
HUGE = 3_000_000


def test_a_failed_allocation_names_its_op_and_spares_the_session():
    size = tf.placeholder(tf.int32, [])
    table = tf.exp(tf.ones([size, size], name="table"))
    with tf.Session() as session:
        with pytest.raises(tf.errors.ResourceExhaustedError, match=r"(?s)'table': out of memory.*test_sizes\.py"):
            session.run(table, {size: HUGE})
        assert session.run(table, {size: 2}).shape == (2, 2)


def test_an_array_too_large_to_copy_is_refused():
    repeated, x = np.broadcast_to(np.float32(1), [HUGE, HUGE]), tf.placeholder(tf.float32)
    with pytest.raises(tf.errors.ResourceExhaustedError, match="out of memory"):
        tf.constant(repeated)
    with tf.Session() as session, pytest.raises(tf.errors.ResourceExhaustedError, match="out of memory"):
        session.run(x, {x: repeated})


@pytest.mark.parametrize(
    "build",
    [
        lambda: tf.zeros([2**30] * 3),
        lambda: tf.random_normal([2**30] * 3),
        lambda: tf.tile([1, 2, 3, 4], np.int64([2**62])),
        lambda: tf.pad([1], np.int64([[2**62, 2**62]])),
    ],
)
def test_a_known_size_that_overflows_is_refused_at_once(build):
    with pytest.raises(tf.errors.ResourceExhaustedError, match=r"2\^63|64 bits"):
        build()


def test_a_run_takes_a_scalar_for_a_shape_of_one_axis():
    size = tf.placeholder(tf.int32)
    with tf.Session() as session:
        assert session.run(tf.ones(size), {size: 2}).tolist() == [1, 1]


def test_a_float_tensor_divides_by_a_known_dimension():
    unknown, four = tf.TensorShape([None, 4])
    assert tf.Session().run([tf.constant(2.0) / four, four * tf.constant(0.5)]) == [0.5, 2]
    with pytest.raises(ValueError, match="not known until the graph runs"):
        tf.constant(2.0) / unknown
