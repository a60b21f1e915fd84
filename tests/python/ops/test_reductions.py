"""Reductions, scans, ranges, sorting and counting."""

import numpy as np
import scipy.special

import graphmill.v1 as tf
from op_case import (
    COMPLEX,
    FLOATS,
    OpCase,
    Rejects,
    check_rows,
    fixed,
    integers,
    normal,
    values,
)

REALS = (*FLOATS, np.int32, np.int64, np.uint8)
WIDE_FLOATS = (np.float32, np.float64)
BLOCK = [normal(2, 3, 4)]
WITH_ZEROS = [values([[2, 0, 4, 5], [0, 3, 1, 5], [1, 2, 3, 0]])]


def over_axes(function, reference, dtypes, samples, **options):
    """A row that reduces all axes, the last one, and two that are apart."""
    choices = [(None, False), (-1, False), ((0, -1), False), (1, True)]
    return OpCase(
        lambda x: [function(x, axis, keepdims=keepdims) for axis, keepdims in choices],
        lambda x: [reference(x, axis=axis, keepdims=keepdims) for axis, keepdims in choices],
        dtypes,
        samples,
        name=function.__name__,
        **options,
    )


def mean(x, **options):
    return np.mean(x, **options).astype(x.dtype)


def euclidean_norm(x, **options):
    return np.sqrt(np.sum(x * np.conj(x), **options))


test_reductions = check_rows(
    [
        over_axes(
            tf.reduce_sum,
            np.sum,
            REALS + COMPLEX,
            [*BLOCK, normal(2, 0, 3)],
            rejects=[Rejects(normal(3), ValueError, "axis 1 is out of range")],
        ),
        over_axes(tf.reduce_mean, mean, REALS + COMPLEX, BLOCK),
        over_axes(tf.reduce_prod, np.prod, (*WIDE_FLOATS, np.int64, *COMPLEX), BLOCK + WITH_ZEROS),
        over_axes(tf.reduce_max, np.max, REALS, BLOCK),
        over_axes(tf.reduce_min, np.min, REALS, BLOCK),
        over_axes(tf.reduce_all, np.all, [np.bool_], BLOCK),
        over_axes(tf.reduce_any, np.any, [np.bool_], BLOCK),
        over_axes(
            tf.reduce_logsumexp, scipy.special.logsumexp, WIDE_FLOATS, [*BLOCK, values([[900, 0], [-np.inf, -np.inf]])]
        ),
        over_axes(tf.math.reduce_variance, np.var, FLOATS, BLOCK),
        over_axes(tf.math.reduce_std, np.std, FLOATS, BLOCK),
        over_axes(tf.math.reduce_euclidean_norm, euclidean_norm, FLOATS + COMPLEX, BLOCK),
        over_axes(
            tf.count_nonzero,
            lambda x, **options: np.sum(x != 0, **options),
            [np.float32, np.int32, np.bool_],
            WITH_ZEROS,
        ),
        OpCase(
            lambda x, axes: [
                reduce(x, axes) for reduce in (tf.reduce_sum, tf.reduce_mean, tf.reduce_prod, tf.reduce_max)
            ],
            lambda x, axes: [reduce(x, tuple(axes.ravel())) for reduce in (np.sum, np.mean, np.prod, np.max)],
            WIDE_FLOATS,
            [(normal(2, 3, 4), fixed(np.array(axes, np.int64))) for axes in (1, [-1, 0], [])],
            name="fed_axes",
        ),
        OpCase(
            lambda x: [tf.argmax(x), tf.argmin(x, -1), tf.argmax(x, dimension=1, output_type=tf.int32)],
            lambda x: [x.argmax(0), x.argmin(-1), x.argmax(1).astype(np.int32)],
            REALS,
            [*BLOCK, values([[3, 1, 3, 1]])],
            [Rejects(normal(2, 0), tf.errors.InvalidArgumentError, "is empty")],
            gradient=False,
            name="arg_extremes",
        ),
    ]
)


def scan_row(function, combine, dtypes, samples):
    def reference(x):
        def exclusive(lines):
            return combine.accumulate(np.insert(lines, 0, combine.identity, 1), 1)[:, :-1]

        backwards = x[:, ::-1]
        return [
            combine.accumulate(x),
            exclusive(x),
            combine.accumulate(backwards, 1)[:, ::-1],
            exclusive(backwards)[:, ::-1],
        ]

    return OpCase(
        lambda x: [function(x), function(x, 1, True), function(x, -1, False, True), function(x, 1, True, True)],
        reference,
        dtypes,
        samples,
        [Rejects(normal(3), tf.errors.InvalidArgumentError, "axis 1 is out of range")],
        name=function.__name__,
    )


test_scans = check_rows(
    [
        scan_row(tf.cumsum, np.add, REALS + COMPLEX, [normal(3, 4), normal(0, 2)]),
        scan_row(tf.cumprod, np.multiply, (*FLOATS, np.int32, *COMPLEX), [normal(3, 4), *WITH_ZEROS]),
    ]
)


def scalars(*numbers):
    return tuple(map(values, numbers))


test_sequences = check_rows(
    [
        OpCase(
            tf.range,
            np.arange,
            (np.int32, np.int64, *WIDE_FLOATS),
            [scalars(2, 11, 3), scalars(5, -2, -2), scalars(0)],
            [
                Rejects(scalars(0, 3, 0), ValueError, "must not be zero"),
                Rejects(scalars(3, 0), ValueError, "away from"),
                Rejects(scalars(0, np.inf), ValueError, "no countable size", np.float32),
                Rejects(scalars(-(2**63), 2**63 - 1), ValueError, r"more than 2\^63", np.int64),
            ],
            gradient=False,
        ),
        OpCase(
            tf.linspace,
            np.linspace,
            WIDE_FLOATS,
            [(*scalars(0.1, -2), fixed(np.int32(count))) for count in (7, 1)],
            [Rejects((*scalars(0, 1), fixed(np.int32(0))), ValueError, "must be positive")],
            gradient=False,
        ),
    ]
)


def top_two(x):
    order = np.argsort(-x.astype(np.float64), kind="stable")[..., :2]
    return np.take_along_axis(x, order, -1), order.astype(np.int32)


def confusion(labels, predictions):
    counts = np.zeros((max(*labels, *predictions) + 1,) * 2, np.int32)
    np.add.at(counts, (labels, predictions), 1)
    return counts


test_ranking = check_rows(
    [
        OpCase(
            lambda x: tf.nn.top_k(x, 2),
            top_two,
            REALS,
            [*BLOCK, normal(5), normal(0, 3)],
            [Rejects(normal(3, 1), ValueError, "k is 2"), Rejects(normal(), ValueError, "at least 1")],
            name="top_k",
        ),
        OpCase(
            lambda x: [tf.sort(x), tf.sort(x, 0, "DESCENDING"), tf.argsort(x, -2)],
            lambda x: [np.sort(x), np.sort(x, 0)[::-1], np.argsort(x, -2, kind="stable").astype(np.int32)],
            REALS,
            [*BLOCK, normal(2, 0)],
            name="sort",
        ),
        OpCase(tf.sort, np.sort, [np.int32], [values([0, 2**31 - 1, -(2**31)])], name="sort_extremes"),
        OpCase(
            lambda scores, targets: tf.nn.in_top_k(scores, targets, 2),
            lambda scores, targets: (top_two(scores)[1] == targets[:, None]).any(1),
            [np.float32],
            [(normal(9, 4), integers(-1, 5, 9)), (normal(0, 4), integers(0, 4, 0, dtype=np.int64))],
            [Rejects((normal(3, 4), integers(0, 4, 2)), ValueError, "3 rows but there are 2")],
            name="in_top_k",
        ),
        OpCase(
            tf.bincount,
            lambda x: np.bincount(x.ravel()),
            [np.int32],
            [integers(0, 6, 3, 4), integers(0, 1, 0)],
            [Rejects(values([1, -2]), tf.errors.InvalidArgumentError, r"arr\[1\] = -2")],
            dynamic_shape=True,
        ),
        OpCase(
            lambda x, weights: tf.bincount(x, weights, minlength=8),
            lambda x, weights: np.bincount(x, weights, 8),
            WIDE_FLOATS,
            [(integers(0, 6, 9), normal(9))],
            name="weighted_bincount",
        ),
        OpCase(tf.confusion_matrix, confusion, [np.int32], [(integers(0, 3, 20), integers(0, 4, 20))]),
    ]
)


def test_the_mean_of_many_halves_does_not_overflow():
    assert tf.Session().run(tf.reduce_mean(tf.ones([70000], tf.float16))) == 1


def test_cumprod_has_an_exact_gradient_at_several_zeros():
    x = tf.constant([[2.0, 0, 4, 5], [0, 3, 0, 5]])
    assert tf.Session().run(tf.gradients(tf.cumprod(x, 1), x)[0]).tolist() == [[1, 50, 0, 0], [4, 0, 0, 0]]
