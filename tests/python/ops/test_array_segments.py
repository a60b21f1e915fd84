"""Sorted, unsorted and sparse segment reductions."""

import numpy as np

import graphmill.v1 as tf
from op_case import FLOATS, OpCase, Rejects, check_rows, fixed, normal, values

INVALID = tf.errors.InvalidArgumentError
ORDERED = (np.float64, np.float32, np.float16, np.int32)
SORTED_IDS = fixed(np.int32([0, 0, 0, 2, 3, 3]))


def int32(value):
    return fixed(np.int32(value))


def sqrt_n(rows, axis):
    return rows.sum(axis) / np.sqrt(len(rows))


def limits(dtype):
    return np.finfo(dtype) if dtype.kind == "f" else np.iinfo(dtype)


def by_segment(reduce, data, ids, count=None, empty=0):
    count = ids.max(initial=-1) + 1 if count is None else count
    result = np.full((count, *data.shape[ids.ndim :]), empty, data.dtype)
    for segment in np.unique(ids[ids >= 0]):
        result[segment] = reduce(data[ids == segment], 0)
    return result


def sorted_case(function, reduce, dtypes, empty=0):
    return OpCase(
        function,
        lambda data, ids: by_segment(reduce, data, ids, empty=empty),
        dtypes,
        [(normal(6, 2), SORTED_IDS), (normal(0), fixed(np.int64([])))],
        [
            Rejects((normal(2), int32([1, 0])), INVALID, "must be sorted"),
            Rejects((normal(1), int32([-1])), INVALID, "must not be negative"),
            Rejects((normal(2), int32([0])), INVALID, "must start with"),
        ],
        dynamic_shape=True,
    )


def unsorted_case(function, reduce, dtypes):
    return OpCase(
        function,
        lambda data, ids, count: by_segment(reduce, data, ids, count),
        dtypes,
        [
            (normal(2, 3, 2), int32([[2, 0, -1], [2, 2, 1]]), int32(3)),
            (normal(3), fixed(np.int64([1, 1, 0])), int32(2)),
        ],
        [
            Rejects((normal(1), int32([2]), int32(2)), INVALID, "2 is not in"),
            Rejects((normal(1), int32([0]), int32(-1)), ValueError, "must not be negative"),
        ],
    )


def sparse_case(function, reduce):
    return OpCase(
        lambda *inputs: [function(*inputs), function(*inputs, num_segments=6)],
        lambda data, rows, ids: [by_segment(reduce, data[rows], ids, count) for count in (None, 6)],
        FLOATS,
        [(normal(4, 2), int32([3, 0, 3, 1, 1, 0]), SORTED_IDS)],
        [
            Rejects((normal(2), int32([2]), int32([0])), INVALID, r"indices\[0\] = 2"),
            Rejects((normal(2), int32([0]), int32([6])), INVALID, "not below num_segments"),
        ],
        name=function.__name__,
        dynamic_shape=True,
    )


test_segments = check_rows(
    [
        sorted_case(tf.segment_sum, np.sum, (*ORDERED, np.complex128)),
        sorted_case(tf.segment_mean, np.mean, ORDERED),
        sorted_case(tf.segment_prod, np.prod, ORDERED, empty=1),
        sorted_case(tf.segment_max, np.max, ORDERED),
        sorted_case(tf.segment_min, np.min, ORDERED),
        unsorted_case(tf.unsorted_segment_sum, np.sum, (*ORDERED, np.complex128)),
        unsorted_case(tf.unsorted_segment_mean, np.mean, FLOATS),
        unsorted_case(tf.unsorted_segment_sqrt_n, sqrt_n, FLOATS),
        unsorted_case(tf.unsorted_segment_prod, np.prod, ORDERED),
        unsorted_case(tf.unsorted_segment_max, np.max, ORDERED),
        unsorted_case(tf.unsorted_segment_min, np.min, ORDERED),
        OpCase(
            lambda x: [
                f(x, [-1], 1) for f in (tf.unsorted_segment_max, tf.unsorted_segment_min, tf.unsorted_segment_prod)
            ],
            lambda x: [np.full(1, empty, x.dtype) for empty in (limits(x.dtype).min, limits(x.dtype).max, 1)],
            (*ORDERED, np.uint8),
            [normal(1)],
            gradient=False,
            name="empty_unsorted_segments",
        ),
        OpCase(
            lambda x: tf.gradients(tf.unsorted_segment_prod(x, [0, 0, 0, 1, 1], 2), x),
            lambda _: np.float32([0, 6, 0, 0, 0]),
            (np.float32,),
            [values([2, 0, 3, 0, 0])],
            name="product_gradient_at_zeros",
        ),
        sparse_case(tf.sparse_segment_sum, np.sum),
        sparse_case(tf.sparse_segment_mean, np.mean),
        sparse_case(tf.sparse_segment_sqrt_n, sqrt_n),
    ]
)
