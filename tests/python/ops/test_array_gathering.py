"""Gathers, scatters, masks and searches."""

import numpy as np

import graphmill.v1 as tf
from op_case import ALL_DTYPES, OpCase, Rejects, booleans, check_rows, fixed, integers, normal, values

INVALID = tf.errors.InvalidArgumentError
REAL = (np.float64,)
SOME = (np.float64, np.uint8, np.object_)


def int32(value):
    return fixed(np.int32(value))


def at(indices):
    return tuple(np.moveaxis(indices, -1, 0))


def added(x, indices, updates):
    result = x.copy()
    np.add.at(result, at(indices), updates)
    return result


def replaced(x, indices, updates):
    x[at(indices)] = updates
    return x


def unique_with_counts(x):
    items = x.tolist()
    distinct = list(dict.fromkeys(items))
    return [
        np.array(distinct, x.dtype),
        np.int32([distinct.index(i) for i in items]),
        np.int32([items.count(i) for i in distinct]),
    ]


def searchsorted(rows, wanted):
    return [np.int32([np.searchsorted(*pair, side) for pair in zip(rows, wanted)]) for side in ("left", "right")]


test_gathering = check_rows(
    [
        OpCase(
            tf.gather,
            lambda x, indices: np.take(x, indices, 0),
            ALL_DTYPES,
            [(normal(4, 3), integers(0, 4, 2, 3)), (normal(4), fixed(np.int64(2))), (normal(0, 2), int32([]))],
            [
                Rejects((normal(4), int32([0, 4])), INVALID, r"4 is not in \[0, 4\)"),
                Rejects((normal(), int32(0)), ValueError, "at least 1"),
            ],
        ),
        OpCase(
            lambda x, indices, axis: tf.gather(x, indices, axis=axis),
            lambda x, indices, axis: np.take(x, indices, int(axis)),
            REAL,
            [(normal(2, 3, 2), integers(0, 3, 2, 2), int32(-2)), (normal(2, 3), int32(1), int32(0))],
            [Rejects((normal(2), int32(0), int32(1)), ValueError, "out of range")],
            name="gather_on_fed_axis",
        ),
        OpCase(
            lambda x, indices: tf.gather(x, indices, axis=-1),
            lambda x, indices: x[..., indices],
            REAL,
            [(normal(2, 3), integers(0, 3, 4))],
            name="gather_on_last_axis",
        ),
        OpCase(
            lambda x, indices: tf.gather(x, indices, axis=2, batch_dims=1),
            lambda x, indices: np.stack([one[:, picks] for one, picks in zip(x, indices)]),
            SOME,
            [(normal(2, 2, 3, 2), integers(0, 3, 2, 4))],
            [
                Rejects((normal(2, 1, 3), int32([3, 0])), INVALID, r"indices\[0\] = 3"),
                Rejects((normal(2, 1, 3), int32([0])), ValueError, "batch dimensions"),
            ],
            name="gather_in_batches",
        ),
        OpCase(
            tf.batch_gather,
            lambda x, indices: np.take_along_axis(x, indices, -1),
            REAL,
            [(normal(2, 2, 3), integers(0, 3, 2, 2, 2)), (normal(3), int32([2]))],
            needs="rank",
        ),
        OpCase(
            tf.gather_nd,
            lambda x, indices: x[at(indices)],
            SOME,
            [
                (normal(3, 4, 2), integers(0, 3, 2, 3, 2)),
                (normal(3, 2), integers(0, 3, 4, 1, dtype=np.int64)),
                (normal(3, 2), int32([2, 1])),
            ],
            [
                Rejects((normal(3, 2), int32([[0, 2]])), INVALID, r"indices\[0, 1\] = 2"),
                Rejects((normal(3), int32([[0, 0]])), ValueError, "at most the rank"),
            ],
        ),
        OpCase(
            lambda x, indices: tf.gather_nd(x, indices, batch_dims=1),
            lambda x, indices: np.stack([one[at(picks)] for one, picks in zip(x, indices)]),
            REAL,
            [(normal(2, 3, 2), integers(0, 2, 2, 3, 2))],
            name="gather_nd_in_batches",
            needs="rank",
        ),
        OpCase(
            lambda x, mask: tf.boolean_mask(x, mask, axis=1),
            lambda x, mask: x[:, mask],
            SOME,
            [(normal(2, 3, 2, 2), booleans(3, 2)), (normal(2, 0), booleans(0))],
            [Rejects((normal(2, 3), booleans(2)), ValueError, "must match", at_run_time=False)],
            name="boolean_mask",
            needs="rank",
            dynamic_shape=True,
        ),
        OpCase(
            lambda *inputs: [tf.where(*inputs), tf.where_v2(*inputs)],
            lambda *inputs: [np.where(*inputs)] * 2,
            REAL,
            [(booleans(2, 3), normal(2, 3), normal(2, 3))],
            name="where_chooses",
        ),
    ]
)

test_scattering = check_rows(
    [
        OpCase(
            tf.scatter_nd,
            lambda indices, updates, shape: added(np.zeros(shape, updates.dtype), indices, updates),
            (np.float64, np.int64, np.bool_),
            [(integers(0, 2, 5, 2), normal(5, 3), int32([2, 2, 3]))],
            [
                Rejects((int32([[2]]), normal(1), int32([2])), INVALID, "does not index into"),
                Rejects((int32([[0]]), normal(2), int32([2])), ValueError, "updates must hold"),
            ],
        ),
        OpCase(
            lambda *inputs: [tf.tensor_scatter_add(*inputs), tf.tensor_scatter_sub(*inputs)],
            lambda x, indices, updates: [added(x, indices, updates), added(x, indices, -updates)],
            REAL,
            [(normal(3, 2), integers(0, 3, 4, 1), normal(4, 2))],
            name="tensor_scatter_add",
        ),
        OpCase(tf.tensor_scatter_update, replaced, SOME, [(normal(3, 2), int32([[2, 0], [0, 1]]), normal(2))]),
        OpCase(
            tf.sparse_to_dense,
            lambda indices, shape, items, default: replaced(
                np.full(shape, default), indices.reshape(-1, len(shape)), items
            ),
            SOME,
            [
                (int32([[0, 1], [1, 0]]), int32([2, 3]), normal(2), normal()),
                (int32([1, 3]), int32([4]), normal(), normal()),
            ],
            [
                Rejects((int32([1, 1]), int32([2]), normal(), normal()), INVALID, "repeated or out of order"),
                Rejects((int32([2]), int32([2]), normal(), normal()), INVALID, "does not index into"),
            ],
        ),
    ]
)

test_searching = check_rows(
    [
        OpCase(
            tf.where,
            np.argwhere,
            (np.bool_, np.float32, np.int64, np.complex64),
            [values([[0, 1, 0], [2, 0, 3]]), values(1), normal(0, 2)],
            dynamic_shape=True,
        ),
        OpCase(
            tf.unique_with_counts,
            unique_with_counts,
            (np.int32, np.int64, np.float16, np.bool_, np.object_),
            [normal(40), normal(0)],
            [Rejects(normal(2, 2), ValueError, "1 dimension")],
            dynamic_shape=True,
        ),
        OpCase(
            tf.unique,
            lambda x: [x[[0, 1, 3]], np.int32([0, 1, 0, 2])],
            (np.float32,),
            [values([0.0, np.nan, -0.0, np.nan])],
            dynamic_shape=True,
        ),
        OpCase(
            tf.setdiff1d,
            lambda x, y: [x[~np.isin(x, y)], np.int32(np.flatnonzero(~np.isin(x, y)))],
            (np.int32, np.object_),
            [(normal(12), normal(5)), (normal(2), normal(0))],
            dynamic_shape=True,
        ),
        OpCase(
            lambda rows, wanted: [tf.searchsorted(rows, wanted), tf.searchsorted(rows, wanted, "right")],
            searchsorted,
            (np.float32, np.int64),
            [
                (values([[-3, 0, 0, 2, 5], [1, 1, 1, 1, 1]]), values([[0, -9, 5, 1], [1, 0, 2, 1]])),
                (normal(1, 0), normal(1, 2)),
            ],
            [Rejects((normal(2, 1), normal(3, 1)), ValueError, "a row for each")],
            name="searchsorted",
        ),
        OpCase(
            tf.unravel_index,
            lambda offsets, dims: np.array(np.unravel_index(offsets, dims)),
            (np.int32, np.int64),
            [(values([0, 22, 7]), values([2, 3, 4])), (values(5), values([2, 3]))],
            [Rejects((values([6]), values([2, 3])), INVALID, "6 is not in")],
        ),
    ]
)


def test_gather_has_a_sparse_gradient_on_axis_0_alone():
    table = tf.ones([5, 2])
    (rows,) = tf.gradients(tf.gather(table, [[4], [1]]), table)
    (columns,) = tf.gradients(tf.gather(table, [1], axis=1), table)
    assert isinstance(columns, tf.Tensor)
    with tf.Session() as session:
        result = session.run(rows)
    assert (result.indices.tolist(), result.values.shape, result.dense_shape.tolist()) == ([4, 1], (2, 2), [5, 2])
