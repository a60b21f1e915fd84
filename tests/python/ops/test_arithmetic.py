"""Elementwise functions of two numbers, comparisons, logic and selection."""

import numpy as np

import graphmill.v1 as tf
from op_case import (
    ALL_DTYPES,
    COMPLEX,
    FLOATS,
    INTEGERS,
    NUMBERS,
    OpCase,
    Rejects,
    booleans,
    check_rows,
    normal,
    uniform,
    values,
)

INEXACT = FLOATS + COMPLEX
REALS = FLOATS + INTEGERS
SIGNED = (np.int32, np.int64, *FLOATS)
PAIRS = [(normal(2, 1, 5), normal(3, 1)), (normal(), normal(4)), (normal(0, 3), normal(3))]
POSITIVE_PAIRS = [(uniform(1, 4, 2, 1, 5), uniform(1, 4, 3, 1))]
ALL_SIGNS = [(values([7, -7, 7, -7, 6, 0]), values([2, 2, -2, -2, -3, 5]))]
WITH_ZEROS = [*POSITIVE_PAIRS, (values([0, 0, np.inf, 2]), values([0, np.nan, 0, 0]))]
MISMATCH = [Rejects((normal(2, 3), normal(2)), ValueError, r"\[2, 3\] and \[2\]")]
BY_ZERO = [Rejects((values([1]), values([0])), tf.errors.InvalidArgumentError, "zero", np.int32)]

test_arithmetic = check_rows(
    [
        OpCase(tf.add, np.add, NUMBERS, PAIRS, MISMATCH),
        OpCase(tf.add, lambda x, y: np.asarray(x + y, object), [np.object_], PAIRS, MISMATCH, name="join_strings"),
        OpCase(tf.subtract, np.subtract, NUMBERS, PAIRS),
        OpCase(tf.multiply, np.multiply, NUMBERS, PAIRS),
        OpCase(tf.squared_difference, lambda x, y: (x - y) * np.conj(x - y), SIGNED + COMPLEX, PAIRS),
        OpCase(tf.maximum, np.maximum, REALS, PAIRS),
        OpCase(tf.minimum, np.minimum, REALS, PAIRS),
        OpCase(
            tf.pow,
            np.power,
            SIGNED + COMPLEX,
            POSITIVE_PAIRS,
            [Rejects((values([2]), values([-1])), tf.errors.InvalidArgumentError, "negative")],
        ),
        OpCase(tf.atan2, np.arctan2, FLOATS, PAIRS),
        OpCase(lambda x: tf.scalar_mul(3, x), lambda x: 3 * x, SIGNED, [normal(4)], name="scalar_mul"),
        OpCase(lambda x: tf.math.polyval([2, 0, 1], x), lambda x: 2 * x * x + 1, FLOATS, [normal(4)], name="polyval"),
        OpCase(
            lambda *terms: tf.add_n(terms),
            lambda *terms: sum(terms),
            SIGNED + COMPLEX,
            [(normal(2, 3),) * 3, normal(2)],
            [Rejects((normal(2, 3), normal(3)), ValueError, r"\[2, 3\]")],
            name="add_n",
        ),
        OpCase(
            lambda *terms: tf.accumulate_n(terms),
            lambda *terms: sum(terms),
            FLOATS,
            [(normal(2),) * 3],
            name="accumulate_n",
        ),
    ]
)

test_division = check_rows(
    [
        OpCase(tf.truediv, np.true_divide, SIGNED + COMPLEX, POSITIVE_PAIRS + ALL_SIGNS),
        OpCase(tf.div, lambda x, y: x // y if x.dtype.kind == "i" else x / y, SIGNED, ALL_SIGNS, BY_ZERO),
        OpCase(tf.floordiv, np.floor_divide, SIGNED, POSITIVE_PAIRS + ALL_SIGNS, BY_ZERO),
        OpCase(tf.truncatediv, lambda x, y: np.trunc(x / y).astype(x.dtype), [np.int32, np.int64], ALL_SIGNS, BY_ZERO),
        OpCase(tf.floormod, np.mod, SIGNED, POSITIVE_PAIRS + ALL_SIGNS, BY_ZERO),
        OpCase(tf.truncatemod, np.fmod, SIGNED, ALL_SIGNS, BY_ZERO, gradient=False),
        OpCase(tf.div_no_nan, lambda x, y: np.where(y == 0, 0, x / y), FLOATS, WITH_ZEROS),
        OpCase(tf.math.multiply_no_nan, lambda x, y: np.where(y == 0, 0, x * y), FLOATS, WITH_ZEROS),
        OpCase(tf.math.xlogy, lambda x, y: np.where(x == 0, 0, x * np.log(y)), FLOATS, WITH_ZEROS),
        OpCase(tf.math.xdivy, lambda x, y: np.where(x == 0, 0, x / y), FLOATS, WITH_ZEROS),
    ]
)

TIES = [*PAIRS, (values([1, 2, 3]), values([2, 2, 2]))]
FLAGS = [(booleans(4, 1), booleans(5))]
SHIFTS = [(values([1, 5, 100]), values([0, 2, 6]))]

test_logic = check_rows(
    [
        OpCase(tf.equal, np.equal, ALL_DTYPES, TIES, MISMATCH, gradient=False),
        OpCase(tf.not_equal, np.not_equal, ALL_DTYPES, TIES, gradient=False),
        OpCase(tf.less, np.less, REALS, TIES, gradient=False),
        OpCase(tf.less_equal, np.less_equal, SIGNED, TIES, gradient=False),
        OpCase(tf.greater, np.greater, SIGNED, TIES, gradient=False),
        OpCase(tf.greater_equal, np.greater_equal, SIGNED, TIES, gradient=False),
        OpCase(tf.logical_not, np.logical_not, [np.bool_], [booleans(9)]),
        OpCase(tf.logical_and, np.logical_and, [np.bool_], FLAGS),
        OpCase(tf.logical_or, np.logical_or, [np.bool_], FLAGS),
        OpCase(tf.logical_xor, np.logical_xor, [np.bool_], FLAGS),
        OpCase(tf.bitwise.invert, np.invert, INTEGERS, [normal(9)]),
        OpCase(tf.bitwise.bitwise_and, np.bitwise_and, INTEGERS, PAIRS[:1]),
        OpCase(tf.bitwise.bitwise_or, np.bitwise_or, INTEGERS, PAIRS[:1]),
        OpCase(tf.bitwise.bitwise_xor, np.bitwise_xor, INTEGERS, PAIRS[:1]),
        OpCase(tf.bitwise.left_shift, np.left_shift, INTEGERS, SHIFTS),
        OpCase(tf.bitwise.right_shift, np.right_shift, INTEGERS, SHIFTS),
        OpCase(
            lambda x: [tf.is_non_decreasing(x), tf.is_strictly_increasing(x)],
            lambda x: [np.all(np.diff(x.ravel()) >= 0), np.all(np.diff(x.ravel()) > 0)],
            [np.int32],
            [values([[1, 2], [3, 4]]), values([1, 1]), values([2, 1]), normal(0)],
            name="monotony",
        ),
    ]
)

test_selection = check_rows(
    [
        OpCase(
            tf.where,
            lambda condition, x, y: np.where(condition.T, x.T, y.T).T,
            ALL_DTYPES,
            [(booleans(*shape), normal(4, 3), normal(4, 3)) for shape in [(4, 3), (4,), ()]],
            [
                Rejects((booleans(3), normal(4, 3), normal(4, 3)), ValueError, "one element per row"),
                Rejects((booleans(4), normal(4, 3), normal(4, 1)), ValueError, r"\[4, 1\]"),
            ],
            name="select",
        ),
        OpCase(
            tf.where_v2,
            np.where,
            FLOATS,
            [(booleans(4, 1), normal(3), normal()), (booleans(), normal(2), normal(3, 2))],
            [Rejects((booleans(4), normal(3), normal()), ValueError, "broadcast")],
            name="select_v2",
        ),
    ]
)


def test_sparse_gradients_stay_sparse_when_scaled_or_cast():
    rows = tf.IndexedSlices(tf.constant([[1.0, 2.0]]), tf.constant([2]), tf.constant([3, 2]))
    result = tf.cast(tf.scalar_mul(3, rows), tf.float64)
    assert result.indices is rows.indices
    assert result.dtype == tf.float64
    assert tf.Session().run(result.values).tolist() == [[3, 6]]


def test_a_result_that_overflows_or_divides_by_zero_gives_no_static_extent():
    for extent in (tf.constant(2**30) * 4, tf.constant(1) // 0):
        assert tf.range(extent).shape.as_list() == [None]
