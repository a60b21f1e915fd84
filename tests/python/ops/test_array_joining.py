"""Stacking, concatenating, splitting, partitioning and stitching."""

import numpy as np

import graphmill.v1 as tf
from op_case import ALL_DTYPES, OpCase, Rejects, check_rows, fixed, integers, normal

INVALID = tf.errors.InvalidArgumentError
REAL = (np.float64,)
SOME = (np.float64, np.uint8, np.object_)


def int32(value):
    return fixed(np.int32(value))


def stitch(first_rows, first, second_rows, second):
    merged = np.zeros((max(first_rows.max(), second_rows.max()) + 1, *first.shape[first_rows.ndim :]), first.dtype)
    merged[...] = b"" if first.dtype == object else 0
    merged[first_rows] = first
    merged[second_rows] = second
    return merged


test_joining = check_rows(
    [
        OpCase(
            lambda a, b: [tf.stack([a, b]), tf.stack([a, b, a], -1), tf.parallel_stack([b])],
            lambda a, b: [np.stack([a, b]), np.stack([a, b, a], -1), b[None]],
            SOME,
            [(normal(2, 3), normal(2, 3)), (normal(), normal()), (normal(0), normal(0))],
            [Rejects((normal(2), normal(3)), ValueError, r"values\[1\] has shape \[3\]")],
            name="stack",
        ),
        OpCase(
            lambda x: tf.unstack(x, 3, axis=-1),
            lambda x: [x[..., i] for i in range(3)],
            SOME,
            [normal(2, 3), normal(3)],
            [Rejects(normal(3, 2), ValueError, "num is 3")],
            name="unstack",
        ),
        OpCase(
            lambda a, b, axis: tf.concat([a, b, a], axis),
            lambda a, b, axis: np.concatenate([a, b, a], axis),
            ALL_DTYPES,
            [(normal(2, 3), normal(2, 1), int32(-1)), (normal(0, 2), normal(3, 2), fixed(np.int64(0)))],
            [
                Rejects((normal(2, 3), normal(3, 3), int32(1)), ValueError, r"values\[1\] has shape \[3, 3\]"),
                Rejects((normal(2), normal(2, 1), int32(0)), ValueError, "same rank"),
                Rejects((normal(), normal(), int32(0)), ValueError, "tf.stack joins scalars"),
                Rejects((normal(2), normal(2), int32(1)), ValueError, "out of range"),
            ],
            name="concat",
        ),
        OpCase(
            lambda a, b: [tf.concat([a, b], 1), tf.concat(1, [a, b]), tf.concat_v2([a], 0)],
            lambda a, b: [np.hstack([a, b]), np.hstack([a, b]), a],
            REAL,
            [(normal(2, 3), normal(2, 1))],
            name="concat_orders",
        ),
        OpCase(
            lambda x: tf.split(x, 2, -1) + tf.split(0, 1, x),
            lambda x: [*np.split(x, 2, -1), x],
            SOME,
            [normal(3, 4), normal(0)],
            [Rejects(normal(3), ValueError, "3 is not a multiple of 2")],
            name="split",
        ),
        OpCase(
            lambda x, sizes: tf.split(x, sizes, 1, num=3),
            lambda x, _: np.split(x, [1, 1], 1),
            REAL,
            [(normal(2, 4), int32([1, 0, -1])), (normal(2, 4), fixed(np.int64([1, 0, 3])))],
            [
                Rejects((normal(2, 4), int32([1, 1, 1])), ValueError, "must add up"),
                Rejects((normal(2, 4), int32([-1, -1, 1])), ValueError, "only one size"),
                Rejects((normal(2, 4), int32([5, -2, 1])), ValueError, "-1 or at least 0"),
            ],
            name="split_sizes",
        ),
        OpCase(
            lambda x, parts: tf.dynamic_partition(x, parts, 3),
            lambda x, parts: [x[parts == i] for i in range(3)],
            SOME,
            [(normal(5, 2), integers(0, 2, 5)), (normal(2, 3), integers(0, 3, 2, 3)), (normal(2), int32(1))],
            [
                Rejects((normal(2), int32([0, 3])), INVALID, r"partitions\[1\] = 3"),
                Rejects((normal(2), int32([0])), ValueError, "must start with"),
            ],
            name="dynamic_partition",
            dynamic_shape=True,
        ),
        OpCase(
            lambda i, a, j, b: tf.dynamic_stitch([i, j], [a, b]),
            stitch,
            SOME,
            [(int32([4, 0]), normal(2, 3), int32([[1], [3]]), normal(2, 1, 3))],
            [
                Rejects((int32([-1]), normal(1), int32([0]), normal(1)), ValueError, "must not be negative"),
                Rejects((int32([1]), normal(1, 2), int32([0]), normal(1, 3)), ValueError, "slices of one shape"),
            ],
            name="dynamic_stitch",
        ),
        OpCase(
            lambda a, b: tf.dynamic_stitch([[0, 1, 2], 1], [a, b]),
            lambda a, b: np.stack([a[0], b, a[2]]),
            (np.int32,),
            [(normal(3), normal())],
            name="later_stitch_wins",
        ),
    ]
)


def test_concat_keeps_a_sparse_gradient_sparse():
    top, bottom, side = tf.ones([2, 2]), tf.ones([3, 2]), tf.ones([5, 1])
    table = tf.concat([tf.concat([top, bottom], 0), side], 1)
    gradients = tf.gradients(tf.gather(table, [4, 0, 4]) * [1.0, 2.0, 3.0], [top, bottom, side])
    with tf.Session() as session:
        results = session.run(gradients)
    assert [result.indices.tolist() for result in results] == [[0], [2, 2], [4, 0, 4]]
    assert [result.values.tolist() for result in results] == [[[1, 2]], [[1, 2], [1, 2]], [[3], [3], [3]]]
