"""Which assertions fail, with what class of error, and whether when they are built or when they run."""

import functools

import numpy as np
import tensorflow as tf

import probe

sess = tf.Session()


def hidden(value):
    return tf.placeholder_with_default(value, None)


def outcome(assertion, *arguments, **options):
    try:
        result = assertion(*arguments, **options)
    except (TypeError, ValueError, tf.errors.OpError) as error:
        return type(error).__name__
    try:
        sess.run(result)
    except tf.errors.InvalidArgumentError:
        return "fails"
    return "holds"


def report(name, *cases):
    assertion = getattr(tf.debugging, name)
    probe.value(name, " ".join(outcome(assertion, *case) for case in cases))


PAIRS = [([1, 2], 2), ([2, 2], 2), ([3, 4], 2), ([0, 1], 2), (np.zeros(0, np.int32), 2), ([1, 2], [1, 2, 3]), (1, 1.5)]
for name in ["equal", "none_equal", "less", "less_equal", "greater", "greater_equal"]:
    report("assert_" + name, *PAIRS, *[(hidden(x), y) for x, y in PAIRS], (np.nan, hidden(np.nan)))
for name in ["positive", "negative", "non_positive", "non_negative"]:
    report("assert_" + name, ([1.0, 2.0],), ([0, 1],), ([-1, 0],), (-1.0,), (np.nan,))
report("assert_near", (1.0, 1.0 + 1.5e-6), (1.0, 1.0 + 3e-6), (1.0, 2.0, 0.0, 1.0), (1.0, 2.0, 0.6, 0.0), (1, 1))
for name in ["assert_rank", "assert_rank_at_least"]:
    cases = [(x, rank) for x in ([1], hidden([1])) for rank in (0, 1, 2, hidden(1), hidden(2), [1], hidden([1]), 1.0)]
    report(name, *cases)
report("assert_rank_in", *[(x, ranks) for x in ([1], hidden([1])) for ranks in ((0, 1), (0, 2), (2, hidden(1)))])
report("assert_type", (1, tf.int32), (1, tf.float32))
report("assert_integer", (1,), (1.0,))
report("assert_scalar", (1,), ([1],), (hidden(1),))

for wrap in (tf.constant, hidden):
    matrix, vector, scalar = wrap(np.ones((2, 3))), wrap(np.ones(3)), wrap(1.0)
    patterns = [
        {matrix: ("N", "D"), vector: ("D",)},
        {matrix: ("N", "D"), vector: ("N",)},
        {matrix: "NN"},
        {matrix: (2, None), vector: "."},
        {matrix: (3, 3)},
        {matrix: (..., "D"), vector: "*D"},
        {matrix: ("D",)},
        {matrix: ("N", ...)},
        {scalar: ()},
        {scalar: (1,)},
        {scalar: (2,)},
        {vector: ()},
        {vector: None},
        {vector: 3},
    ]
    report("assert_shapes", *[(pattern,) for pattern in patterns])

single, double = tf.constant(1.0), tf.constant(1.0, tf.float64)
probe.value("float dtypes", [tf.assert_same_float_dtype(*case).name for case in [(), ([double, None],)]])
for case in [([single, double],), ([single], tf.float64), ([tf.constant(1)],)]:
    probe.raises("float dtypes", functools.partial(tf.assert_same_float_dtype, *case))
for value in [single, "text", np.ones(2), 1, [single]]:
    probe.raises("proper iterable", functools.partial(tf.assert_proper_iterable, value))
probe.value("numeric", [tf.is_numeric_tensor(value) for value in [single, 1, tf.constant(True), tf.constant("")]])
for order in (tf.is_non_decreasing, tf.is_strictly_increasing):
    probe.value("order", sess.run([order(x) for x in (1, [[1, 2], [2, 3]], [1.0, 2.0], [2, 1], np.zeros(0))]))

with tf.Graph().as_default(), tf.Session() as other:
    x = tf.placeholder(tf.float32)
    tf.exp(tf.log(x, name="culprit"))
    checks = tf.add_check_numerics_ops()
    other.run(checks, {x: 1.0})
    try:
        other.run(checks, {x: -1.0})
    except tf.errors.InvalidArgumentError as error:
        probe.value("first NaN", "culprit:0 : Tensor had NaN values" in error.message)
    tf.cond(x > 0, lambda: x, lambda: -x)
    probe.raises("numerics in a cond", tf.add_check_numerics_ops)
