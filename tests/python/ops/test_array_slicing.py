"""tf.slice, tf.strided_slice and subscripts, with offsets that are constants and offsets that are fed."""

import itertools

import numpy as np
import pytest

import graphmill.v1 as tf
from op_case import ALL_DTYPES, OpCase, Rejects, booleans, check_rows, fixed, normal

INVALID = tf.errors.InvalidArgumentError
REAL = (np.float64,)


def int32(value):
    return fixed(np.int32(value))


def box(x, begin, size):
    return x[tuple(slice(b, None if s == -1 else b + s) for b, s in zip(begin, size))]


def subscripts(x):
    return [x[1], x[-1, ::-1], x[..., 1:], x[None, :, None, -2], x[9:-9:-2, 1 : 2**40], x[2:1], x[()], x[:: 2**70]]


def indexed(x, i):
    return [x[i], x[:, i], x[i, 1:, i], x[::-1, ..., None, i]]


def ranged(x, i, j):
    return [x[i:j], x[:, :j], x[1, i:j:2], x[i, j::-1], x[..., i:j:-3]]


test_slicing = check_rows(
    [
        OpCase(
            tf.slice,
            box,
            (np.float64, np.object_),
            [
                (normal(3, 4), int32([1, 1]), int32([2, -1])),
                (normal(3), int32([3]), int32([0])),
                (normal(), int32([]), int32([])),
            ],
            [
                Rejects((normal(3), int32([2]), int32([2])), INVALID, "past the end"),
                Rejects((normal(3), int32([-1]), int32([1])), INVALID, "must not be negative"),
                Rejects((normal(3), int32([0, 0]), int32([1, 1])), ValueError, "one element for each"),
            ],
            name="slice",
        ),
        OpCase(
            lambda x, t: tf.slice(x, [0, t, 1], [-1, 2, -1]),
            lambda x, t: x[:, t : t + 2, 1:],
            ALL_DTYPES,
            [(normal(2, 4, 3), int32(2)), (normal(2, 2, 3), int32(0))],
            [
                Rejects((normal(2, 4, 3), int32(3)), INVALID, r"begin\[1\] is 3"),
                Rejects((normal(2, 2, 3), int32(-1)), INVALID, r"begin\[1\] is -1"),
            ],
            name="slice_at_fed_offset",
        ),
        OpCase(
            lambda x, corner: tf.slice(x, corner, [2, 2]),
            lambda x, corner: box(x, corner, [2, 2]),
            REAL,
            [(normal(4, 5), fixed(np.int64([1, 3])))],
            [Rejects((normal(4, 5), int32([1])), ValueError, "begin must")],
            name="slice_at_fed_corner",
        ),
        OpCase(
            subscripts,
            subscripts,
            (np.float64, np.object_),
            [normal(3, 4), normal(2, 3, 0)],
            [
                Rejects(normal(1, 4), ValueError, "slice index 1 of dimension 0 is out of bounds"),
                Rejects(normal(3), ValueError, "too many indices"),
            ],
        ),
        OpCase(
            indexed,
            indexed,
            (np.float64, np.object_),
            [(normal(3, 4, 3), int32(1)), (normal(2, 3, 2), fixed(np.int64(-2)))],
            [Rejects((normal(3, 4, 3), int32(-4)), ValueError, "slice index -4 of dimension . is out of bounds")],
        ),
        OpCase(ranged, ranged, REAL, [(normal(4, 5), int32(1), int32(4)), (normal(4, 5), int32(-1), int32(-9))]),
        OpCase(
            lambda x, begin, end, steps: tf.strided_slice(x, begin, end, steps, end_mask=2),
            lambda x, begin, end, steps: x[begin[0] : end[0] : steps[0], begin[1] :: steps[1]],
            REAL,
            [(normal(4, 5), int32([3, 1]), int32([0, 0]), int32([-2, 3]))],
            [
                Rejects((normal(4), int32([0]), int32([1]), int32([0])), ValueError, "must not be zero"),
                Rejects((normal(4), int32([0]), int32([1, 2]), int32([1])), ValueError, "as long as begin"),
            ],
            name="strided_slice",
        ),
        OpCase(
            lambda x, mask: x[mask],
            lambda x, mask: x[mask],
            REAL,
            [(normal(5, 2), booleans(5))],
            name="mask",
            needs="rank",
            dynamic_shape=True,
        ),
    ]
)


@pytest.mark.parametrize("step", [1, 2, -1, -3])
def test_every_fed_range_reads_and_differentiates_as_in_numpy(step):
    data = np.arange(1.0, 5.0)
    x, start, stop = tf.constant(data), tf.placeholder(tf.int32, []), tf.placeholder(tf.int32, [])
    part = x[start:stop:step]
    (gradient,) = tf.gradients(part, x, part)
    with tf.Session() as session:
        for i, j in itertools.product(range(-6, 7), repeat=2):
            expected = np.zeros(4)
            expected[i:j:step] = data[i:j:step]
            results = session.run([part, gradient], {start: i, stop: j})
            assert [result.tolist() for result in results] == [data[i:j:step].tolist(), expected.tolist()]


@pytest.mark.parametrize("use_resource", [False, True])
def test_assignment_at_fed_offsets(use_resource):
    expected = np.zeros((4, 3), np.float32)
    v = tf.Variable(expected, use_resource=use_resource)
    i = tf.placeholder(tf.int32, [])
    write_rows = v[i : i + 2, ::-2].assign([[1, 2], [3, 4]])
    with tf.Session() as session:
        session.run(v.initializer)
        session.run(write_rows, {i: 1})
        session.run(v[i, i].assign(9), {i: -2})
        session.run(tf.strided_slice(v, [0], [1], var=v).assign([[5, 6, 7]]))
        with pytest.raises(INVALID, match="takes 1 elements of dimension 0, but 2 are given"):
            session.run(write_rows, {i: 3})
        with pytest.raises(tf.errors.UnimplementedError, match="does not broadcast"):
            session.run(v[0].assign(1.0))
        expected[1:3, ::-2], expected[-2, -2], expected[0] = [[1, 2], [3, 4]], 9, [5, 6, 7]
        np.testing.assert_array_equal(session.run(v), expected)


@pytest.mark.parametrize("key", [1.5, "a", (0, [1, 2]), np.array([0, 1]), slice(0.5, None)])
def test_other_subscripts_are_refused(key):
    with pytest.raises(TypeError, match=r"tf\.gather"):
        tf.zeros([3, 3])[key]
