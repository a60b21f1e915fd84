"""Shape queries, filling and reshaping."""

import numpy as np
import pytest

import graphmill.v1 as tf
from op_case import ALL_DTYPES, NUMBERS, OpCase, Rejects, check_rows, fixed, normal, values

INVALID = tf.errors.InvalidArgumentError
REAL = (np.float64,)


def ints(*items):
    return fixed(np.array(items, np.int32))


def one_hot(indices, depth, on=1, off=0, axis=-1):
    return np.moveaxis(np.where(indices[..., None] == np.arange(depth), on, off), -1, axis)


test_queries = check_rows(
    [
        OpCase(
            lambda x: [tf.shape(x), tf.size(x), tf.rank(x)],
            lambda x: [np.int32(x.shape), np.int32(x.size), np.int32(x.ndim)],
            (np.float32, np.object_),
            [normal(), normal(2, 0, 3), normal(4, 5)],
            name="shape_size_rank",
        ),
        OpCase(
            lambda x, y: tf.shape_n([x, y], tf.int64),
            lambda x, y: [np.int64(x.shape), np.int64(y.shape)],
            (np.float32,),
            [(normal(2, 3), normal())],
            name="shape_n",
        ),
        OpCase(
            tf.broadcast_dynamic_shape,
            lambda a, b: np.array(np.broadcast_shapes(a, b), a.dtype),
            (np.int32, np.int64),
            [(values([3, 1]), values([2, 1, 0])), (values([]), values([4]))],
            [Rejects((values([2]), values([3])), ValueError, "do not broadcast")],
        ),
    ]
)

test_filling = check_rows(
    [
        OpCase(
            tf.fill,
            lambda dims, value: np.full(dims, value),
            ALL_DTYPES,
            [(ints(2, 3), normal()), (ints(), normal()), (fixed(np.int64([0, 2])), normal())],
            [
                Rejects((ints(2, -3), normal()), ValueError, "negative"),
                Rejects((ints(2), normal(2)), ValueError, "must be a scalar"),
                Rejects((fixed(np.int64([2**40, 2**40])), normal()), tf.errors.ResourceExhaustedError, r"2\^63"),
            ],
        ),
        OpCase(
            lambda x: [tf.zeros_like(x), tf.ones_like(x), tf.zeros_like(x, tf.int64), tf.ones_like(x, optimize=False)],
            lambda x: [np.zeros_like(x), np.ones_like(x), np.zeros_like(x, np.int64), np.ones_like(x)],
            (*NUMBERS, np.bool_),
            [normal(), normal(40, 30)],
            gradient=False,
            name="zeros_like",
        ),
        OpCase(
            lambda dims: [tf.zeros(dims, tf.string), tf.ones(dims, tf.bool), tf.ones([dims[0], 2])],
            lambda dims: [np.full(dims, b""), np.ones(dims, bool), np.ones([dims[0], 2], np.float32)],
            (np.int32, np.int64),
            [values([3, 1])],
            name="zeros",
        ),
        OpCase(
            tf.one_hot,
            lambda indices, depth: np.float32(one_hot(indices, depth)),
            (np.int32, np.int64, np.uint8),
            [(values([[0, 3], [-1, 2]]), fixed(np.int32(3))), (values(1), fixed(np.int32(0)))],
            [Rejects((values([0]), fixed(np.int32(-1))), ValueError, "depth must not be negative")],
        ),
        OpCase(
            lambda indices, on, off: tf.one_hot(indices, 4, on, off, axis=1),
            lambda indices, on, off: one_hot(indices, 4, on, off, axis=1),
            ALL_DTYPES,
            [(fixed(np.int64([[0, 2**32 + 1], [3, 2]])), normal(), normal())],
            [Rejects((fixed(np.int32(0)), normal(), normal()), ValueError, "axis must be -1 or")],
            gradient=False,
            name="one_hot_values",
        ),
        OpCase(
            tf.sequence_mask,
            lambda lengths: np.arange(lengths.max(initial=0)) < lengths[..., None],
            (np.int32, np.int64),
            [values([[1, 3], [0, 2]]), values([])],
            dynamic_shape=True,
        ),
    ]
)

test_reshaping = check_rows(
    [
        OpCase(
            tf.reshape,
            np.reshape,
            (np.float64, np.object_),
            [(normal(2, 6), ints(3, -1, 2)), (normal(1, 1), ints()), (normal(0, 4), ints(-1, 2))],
            [
                Rejects((normal(6), ints(4, -1)), ValueError, "6 is not a multiple of 4"),
                Rejects((normal(6), ints(2, 2)), ValueError, "6 elements"),
                Rejects((normal(6), ints(-1, -1)), ValueError, "only one dimension"),
                Rejects((normal(6), ints(-2, -3)), ValueError, "-1 or at least 0"),
                Rejects((normal(2), ints(-1, 0)), INVALID, "which has 0"),
            ],
        ),
        OpCase(
            tf.expand_dims,
            lambda x, axis: np.expand_dims(x, int(axis)),
            REAL,
            [(normal(2, 3), fixed(np.int32(-2))), (normal(), fixed(np.int64(0)))],
            [Rejects((normal(2), fixed(np.int32(2))), ValueError, "out of range")],
        ),
        OpCase(tf.squeeze, np.squeeze, REAL, [normal(1, 2, 1), normal(1)]),
        OpCase(
            lambda x: tf.squeeze(x, -1),
            lambda x: x[..., 0],
            REAL,
            [normal(1, 2, 1)],
            [Rejects(normal(1, 2), ValueError, "is 2, not 1")],
            name="squeeze_axis",
        ),
    ]
)

test_inspecting = check_rows(
    [
        OpCase(
            lambda x: tf.ensure_shape(x, [None, 2]),
            lambda x: x,
            REAL,
            [normal(3, 2)],
            [Rejects(normal(2, 3), ValueError, r"expected \[\?, 2\] but got \[2, 3\]")],
            name="ensure_shape",
        ),
        OpCase(
            lambda x: tf.check_numerics(x, "loss"),
            lambda x: x,
            samples=[normal(5), normal()],
            rejects=[
                Rejects(values([1, np.nan]), INVALID, r"loss : Tensor had NaN values; the first is at \[1\]"),
                Rejects(values(-np.inf), INVALID, "had Inf values"),
            ],
            name="check_numerics",
        ),
        OpCase(
            lambda x: tf.verify_tensor_all_finite(x, "loss"),
            lambda x: x,
            REAL,
            [normal(2)],
            [Rejects(values([np.inf]), INVALID, "loss")],
            name="verify_tensor_all_finite",
        ),
        OpCase(
            lambda x: [tf.bitcast(x, tf.int32), tf.bitcast(x, tf.uint8), tf.bitcast(x, tf.int64)],
            lambda x: [x.view(np.int32), x[..., None].view(np.uint8), x.view(np.int64)[..., 0]],
            (np.float32,),
            [normal(3, 2)],
            [Rejects(normal(3), ValueError, "must be the last dimension")],
            name="bitcast",
        ),
    ]
)


def test_shape_of_a_fully_declared_placeholder_needs_no_feed():
    x = tf.placeholder(tf.float32, [2, 3])
    with tf.Session() as session:
        assert session.run(tf.shape(x)).tolist() == [2, 3]
        assert session.run(tf.zeros_like(x)).shape == (2, 3)


def test_a_size_beyond_int32_is_refused():
    dims = tf.placeholder(tf.int64, [2])
    huge = tf.fill(dims, 0.0)
    with tf.Session() as session:
        assert session.run(tf.size(huge, out_type=tf.int64), {dims: [0, 2**31]}) == 0
        with pytest.raises(INVALID, match=r"out_type=tf\.int64"):
            session.run(tf.shape(huge), {dims: [0, 2**31]})


def test_one_hot_refuses_values_of_two_dtypes():
    with pytest.raises(TypeError, match="off_value is int32"):
        tf.one_hot([0], 2, 1.0, 0)


def test_broadcast_static_shape():
    assert tf.broadcast_static_shape(tf.TensorShape([None, 1, 3]), tf.TensorShape([2, None])).as_list() == [None, 2, 3]
    with pytest.raises(ValueError, match="do not broadcast"):
        tf.broadcast_static_shape(tf.TensorShape([2]), tf.TensorShape([3]))


def test_known_extents_survive_shape_arithmetic():
    shape = tf.shape(tf.placeholder(tf.float32, [None, 3, 4]))
    for target, expected in [
        ([shape[0], shape[2], shape[1]], [None, 4, 3]),
        (tf.unstack(shape), [None, 3, 4]),
        (tf.gather(shape, [2, 0]), [4, None]),
        (tf.slice(shape, [1], [2]), [3, 4]),
        (tf.reverse(shape, [0]), [4, 3, None]),
        (tf.split(shape, [2, 1])[0], [None, 3]),
        (tf.dynamic_stitch([[0, 1, 2], [1]], [shape, tf.fill([1], 1)]), [None, 1, 4]),
    ]:
        assert tf.reshape(tf.placeholder(tf.float32), target).shape.as_list() == expected
