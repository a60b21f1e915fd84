"""Each program is built with loops and unrolled. Values and three orders of derivatives must agree."""

import numpy as np
import pytest

import graphmill.v1 as tf
from flows import InGraph, Unrolled, assert_levels_match, derivatives, session
from loop_programs import (
    PROGRAMS,
    STEPS,
    gather_in_a_branch,
    gathered_rows,
    gathers_two_deep,
    one_weight_used_three_ways,
    recurrence,
    three_deep,
    transposed_products,
)


def make_inputs(kind):
    rng = np.random.RandomState(0)
    values = [0.6 * rng.randn(*shape) for shape in [(STEPS, 3), (2, 3), (3, 3)]]
    if kind in ("reference", "resource"):
        return [tf.Variable(value, use_resource=kind == "resource") for value in values], {}
    shapes = [(None, 3), (None, 3), (3, 3)] if kind == "open" else [value.shape for value in values]
    holders = [tf.placeholder(tf.float64, shape) for shape in shapes]
    return holders, dict(zip(holders, values))


def check(build, kind, order):
    counts = [STEPS, 0, 2]
    expected = []
    for count in counts:
        with tf.Graph().as_default():
            inputs, feed = make_inputs("full")
            expected.append(session().run(derivatives(build(Unrolled, count, *inputs), inputs, order), feed))
    inputs, feed = make_inputs(kind)
    n = tf.placeholder(tf.int32, [])
    levels = derivatives(build(InGraph, n, *inputs), inputs, order)
    for optimize in (True, False):
        runner = session(optimize)
        for count, wanted in zip(counts, expected):
            assert_levels_match(runner.run(levels, {**feed, n: count}), wanted)
        for level, wanted in zip(levels, expected[0]):  # Alone, each order leaves other parts of the loops unused.
            assert_levels_match([runner.run(level, {**feed, n: STEPS})], [wanted])


@pytest.mark.parametrize("build", PROGRAMS)
def test_three_orders_of_derivatives(build):
    check(build, "full", order=3)


@pytest.mark.parametrize("build", PROGRAMS)
def test_unknown_batch_sizes(build):
    check(build, "open", order=2)


@pytest.mark.parametrize("kind", ["reference", "resource"])
@pytest.mark.parametrize(
    "build",
    [recurrence, transposed_products, one_weight_used_three_ways, gathered_rows, gather_in_a_branch, three_deep],
)
def test_variables_as_weights(build, kind):
    check(build, kind, order=2)


@pytest.mark.parametrize("kind", ["full", "reference", "resource"])
@pytest.mark.parametrize("build", [gathered_rows, gather_in_a_branch, gathers_two_deep])
def test_the_gradient_of_gathered_rows_stays_sparse(build, kind):
    inputs, _ = make_inputs(kind)
    (gradient,) = tf.gradients(build(InGraph, STEPS, *inputs), inputs[0])
    assert isinstance(gradient, tf.IndexedSlices)


def test_back_prop_false_cuts_only_the_loop():
    x = tf.constant(2.0)
    (power,) = InGraph.loop(3, lambda _, p: [p * x], x, back_prop=False)
    assert tf.gradients(power, x) == [None]
    assert session().run(tf.gradients(power * x, x)) == [16]


def test_a_gradient_added_after_a_run_leaves_the_loop_working():
    x = tf.constant(2.0)
    (power,) = InGraph.loop(STEPS, lambda _, p: [p * x], 1.0)
    runner = session()
    assert runner.run(power) == 2**STEPS
    slopes = tf.gradients(power, x) + tf.gradients(-power, x)
    assert runner.run([power, *slopes]) == [2**STEPS, STEPS * 2 ** (STEPS - 1), -STEPS * 2 ** (STEPS - 1)]


@pytest.mark.parametrize("over_rows", [lambda x: tf.map_fn(tf.sin, x), lambda x: tf.scan(tf.multiply, x, tf.ones(2))])
def test_derivatives_over_no_rows(over_rows):
    x = tf.placeholder(tf.float32, [None, 2])
    levels = session().run(derivatives([over_rows(x)], [x], order=2), {x: np.zeros((0, 2))})
    assert np.shape(levels) == (3, 1, 0, 2)


@pytest.mark.parametrize(("flag", "expected"), [(True, [[3], [1]]), (False, [[9, 3], [7]])])
def test_branches_that_return_different_arrays(flag, expected):
    x = tf.constant(3.0)
    one = tf.TensorArray(tf.float32, 1).write(0, x)
    rows = InGraph.branch(flag, lambda: one, lambda: tf.TensorArray(tf.float32, 2).unstack([x * x, x])).stack()
    values, slopes = session().run([rows, tf.gradients(rows, x)])
    assert [values.tolist(), slopes] == expected


def test_gradients_may_wait_for_an_update_that_needs_the_loop():
    x = tf.placeholder(tf.float64, [])
    last = tf.Variable(0.0, dtype=tf.float64)
    power = tf.while_loop(lambda i, _: i < 3, lambda i, product: (i + 1, product * x), [0, x])[1]
    with tf.control_dependencies([last.assign(power)]):
        (slope,) = tf.gradients(power, x)
        (curvature,) = tf.gradients(slope, x)
    with tf.Session() as session:
        session.run(last.initializer)
        assert session.run([slope, curvature], {x: 2.0}) == [32.0, 48.0]
        assert session.run(last) == 16.0
