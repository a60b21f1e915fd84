"""Variables, random numbers and other effects inside loops."""

import numpy as np
import pytest

import graphmill.v1 as tf
from flows import InGraph, session

STEPS = 12


@pytest.fixture(params=[True, False], ids=["optimised", "unoptimised"])
def start(request):
    return lambda: session(request.param)


@pytest.fixture(params=[False, True], ids=["reference", "resource"])
def variable(request):
    return lambda value: tf.Variable(value, use_resource=request.param)


def repeat(count, make_update):
    def body(i):
        with tf.control_dependencies([make_update(i)]):
            return i + 1

    return tf.while_loop(lambda i: i < count, body, [0])


def test_a_read_that_waits_for_no_write_sees_the_start_of_its_iteration(start, variable):
    v = variable(1)

    def step(i, before, after):
        write = v.assign_add(i)
        with tf.control_dependencies([write]):
            after = after + v
        return before + v, after

    results = InGraph.loop(STEPS, step, 0, 0)
    states = 1 + np.cumsum([0, *range(STEPS)])
    assert start().run(results) == (states[:-1].sum(), states[1:].sum())


def test_two_variables_swap(start, variable):
    a, b = variable([1.0, 2.0]), variable([10.0, 20.0])
    loop = repeat(STEPS + 1, lambda _: tf.group(a.assign(b + 1), b.assign(a)))
    runner = start()
    runner.run(loop)
    np.testing.assert_array_equal(runner.run([a, b]), [[17, 27], [7, 8]])


def test_a_condition_sees_the_bodys_writes(start, variable):
    v = variable(0)

    def body(i):
        with tf.control_dependencies([v.assign_add(3)]):
            return i + 1

    assert start().run(tf.while_loop(lambda _: v < 40, body, [0])) == 14


def test_a_write_in_the_condition_runs_once_more_than_the_body(start, variable):
    v = variable(0)
    runner = start()
    assert runner.run(tf.while_loop(lambda _: v.assign_add(1) <= STEPS, lambda i: i + 1, [0])) == STEPS
    assert runner.run(v) == STEPS + 1


def test_reads_before_and_after_a_loop(start, variable):
    v = variable(5)
    loop = repeat(STEPS, lambda _: v.assign_add(1))
    unrelated = v * 1
    with tf.control_dependencies([loop]):
        after = v * 1
    assert start().run([after, unrelated]) == [5 + STEPS, 5]


def test_a_loop_reads_after_the_control_dependencies_around_it(start, variable):
    v = variable(1)
    early = InGraph.loop(STEPS, lambda _, total: [total + v], 0)
    with tf.control_dependencies([v.assign(2)]):
        late = InGraph.loop(STEPS, lambda _, total: [total + v], 0)
    assert start().run([early, late]) == [(STEPS,), (2 * STEPS,)]


def test_an_outer_op_that_the_body_waits_for_runs_once_even_with_no_iterations(start, variable):
    v, n = variable(0), tf.placeholder(tf.int32, [])
    bump = v.assign_add(1)
    loop = repeat(n, lambda _: bump)
    runner = start()
    for runs, count in enumerate([STEPS, 0], 1):
        runner.run(loop, {n: count})
        assert runner.run(v) == runs


def test_the_initial_value_of_loop_state_is_not_the_variable_itself(start, variable):
    v = variable([1.0, 2.0])

    def step(_, kept, doubled):
        with tf.control_dependencies([v.assign_add([1.0, 1.0])]):
            return tf.identity(kept), doubled * 2

    runner = start()
    np.testing.assert_array_equal(runner.run(InGraph.loop(STEPS, step, v, v)), [[1, 2], [2**STEPS, 2 * 2**STEPS]])
    np.testing.assert_array_equal(runner.run(v), [1 + STEPS, 2 + STEPS])


def test_state_that_lags_behind_a_variable(start, variable):
    v = variable([0.0, 0.0])

    def step(_, last, second_last):
        read = tf.identity(v)
        with tf.control_dependencies([read]), tf.control_dependencies([v.assign_add([1.0, 2.0])]):
            return tf.identity(read), last

    results = start().run(InGraph.loop(STEPS, step, tf.zeros(2), tf.zeros(2)))
    np.testing.assert_array_equal(results, np.outer([STEPS - 1, STEPS - 2], [1, 2]))


def test_a_fed_array_is_not_changed(start):
    x, fed = tf.placeholder(tf.float32, [4]), np.ones(4, np.float32)
    doubled, same = InGraph.loop(STEPS, lambda _, a, b: (a * 2, b), x, x)
    np.testing.assert_array_equal(start().run([doubled, same], {x: fed}), [fed * 2**STEPS, fed])
    assert fed.tolist() == [1] * 4


def test_rows_are_scattered_and_read_back(start, variable):
    table = variable(np.zeros((4, 2)))
    loop = repeat(STEPS, lambda i: tf.scatter_add(table, [i % 4], [tf.gather(table, (i + 3) % 4) + 1]))
    expected = np.zeros((4, 2))
    for i in range(STEPS):
        expected[i % 4] += expected[(i + 3) % 4] + 1
    runner = start()
    runner.run(loop)
    np.testing.assert_array_equal(runner.run(table), expected)


def test_a_variable_grows(start):
    v = tf.Variable(tf.zeros([0], tf.int32), validate_shape=False)
    loop = repeat(STEPS, lambda i: tf.assign(v, tf.concat([v, [i]], 0), validate_shape=False))
    runner = start()
    runner.run(loop)
    assert runner.run(v).tolist() == list(range(STEPS))


def test_a_variable_is_first_given_a_value_in_the_body(start, variable):
    runner = start()
    v = variable(0)
    runner.run(repeat(STEPS, v.assign))
    assert runner.run(v) == STEPS - 1


def test_an_uninitialised_variable_matters_only_if_the_body_runs(start):
    runner = start()
    v, n = tf.Variable(1, name="never_set"), tf.placeholder(tf.int32, [])
    loop = InGraph.loop(n, lambda _, total: [total + v], 0)
    assert runner.run(loop, {n: 0}) == (0,)
    with pytest.raises(tf.errors.FailedPreconditionError, match="never_set"):
        runner.run(loop, {n: 1})


@pytest.mark.parametrize(
    "make_optimizer",
    [tf.train.AdamOptimizer, tf.train.AdagradOptimizer, lambda rate: tf.train.MomentumOptimizer(rate, 0.9)],
)
def test_training_in_a_loop_equals_training_step_by_step(start, variable, make_optimizer):
    rng = np.random.RandomState(0)
    table, weights, tokens = variable(rng.randn(5, 3)), variable(rng.randn(3, 3)), rng.randint(0, 5, (STEPS, 4))
    optimizer, step = make_optimizer(0.1), tf.train.get_or_create_global_step()

    def train(_):
        rows = tf.gather(table, tf.gather(tokens, step))
        state = tf.foldl(lambda h, row: tf.tanh(tf.matmul(h, weights) + row), rows, tf.zeros([1, 3], tf.float64))
        return optimizer.minimize(tf.reduce_sum(tf.square(state - 0.5)), step)

    loop, single = repeat(STEPS, train), train(0)
    together, apart = start(), start()
    together.run(loop)
    for _ in range(STEPS):
        apart.run(single)
    assert together.run(step) == STEPS
    for each in tf.global_variables():
        np.testing.assert_allclose(together.run(each), apart.run(each), rtol=1e-10)


def test_the_gradient_of_a_loop_that_changes_its_weight_uses_each_iterations_value(start):
    v, x = tf.Variable(1.0, use_resource=True), tf.constant(1.0)

    def step(_, product):
        with tf.control_dependencies([v.assign_add(1.0)]):
            return [product * v]

    assert start().run(tf.gradients(InGraph.loop(7, step, x), x)) == [40320]


def test_random_ops_draw_afresh_on_each_iteration(start):
    def draw():
        return tf.random_uniform([3], seed=7)

    in_loop, outside = tf.map_fn(lambda _: draw(), tf.zeros(STEPS)), draw()
    runner = start()
    for _ in range(2):
        np.testing.assert_array_equal(runner.run(in_loop), [runner.run(outside) for _ in range(STEPS)])


def test_a_gradient_sees_the_random_numbers_of_the_forward_pass(start):
    x = tf.ones([5], tf.float64)
    (product,) = InGraph.loop(STEPS, lambda _, p: [p * tf.random_normal([5], dtype=tf.float64)], x)
    value, (slope,) = start().run([product, tf.gradients(product, x)])
    np.testing.assert_allclose(slope, value, rtol=1e-12)


FAILURES = {
    "gather": lambda k: tf.gather([1, 2], k),
    "division": lambda k: 10 // (k - 5),
    "reshape": lambda k: tf.reduce_sum(tf.reshape([1, 2], [k])),
    "constants": lambda k: tf.gather(tf.constant([1, 2]), 7),
}


@pytest.mark.parametrize("failure", FAILURES)
@pytest.mark.parametrize("in_branch", [False, True])
def test_invariant_work_fails_only_if_it_is_reached(start, failure, in_branch):
    n, k = tf.placeholder(tf.int32, []), tf.placeholder(tf.int32, [])

    def step(i, total):
        def add():
            return [total + FAILURES[failure](k)]

        return InGraph.branch(i >= STEPS, add, lambda: [total]) if in_branch else add()

    loop, runner, safe = InGraph.loop(n, step, 0), start(), STEPS if in_branch else 0
    for _ in range(2):
        assert runner.run(loop, {n: safe, k: 5}) == (0,)
        with pytest.raises(tf.errors.InvalidArgumentError, match=r"created at .*test_loop_state\.py"):
            runner.run(loop, {n: safe + 1, k: 5})


def test_a_late_failure_keeps_the_earlier_iterations_writes(start, variable):
    v = variable(0)
    loop = repeat(100, lambda i: v.assign_add(tf.gather(tf.ones(20, tf.int32), i)))
    runner = start()
    with pytest.raises(tf.errors.InvalidArgumentError, match="20"):
        runner.run(loop)
    assert runner.run(v) == 20


def test_invariant_work_follows_the_outer_loop_and_the_feed(start):
    k = tf.placeholder(tf.int32, [])

    def outer(i, total):
        return InGraph.loop(STEPS, lambda _, inner: [inner + tf.reduce_sum(tf.range(i * k))], total)

    loop, runner = InGraph.loop(STEPS, outer, 0), start()
    for factor in (1, 3):
        assert runner.run(loop, {k: factor}) == (STEPS * sum(sum(range(i * factor)) for i in range(STEPS)),)


def test_string_variables(start):
    words = tf.constant([b"word %d" % i for i in range(STEPS)])
    results = InGraph.loop(STEPS, lambda i, last, _: (words[i], last), "", "")
    reverse = tf.foldl(lambda done, word: tf.concat([[word], done[:-1]], 0), words, tf.fill([STEPS], ""))
    runner = start()
    assert runner.run(results) == (b"word 11", b"word 10")
    assert runner.run(reverse).tolist() == runner.run(tf.map_fn(tf.identity, words)).tolist()[::-1]
