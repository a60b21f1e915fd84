"""Cases in which a compiler could change what a program means, and which random graphs do not reach."""

import numpy as np
import pytest

import graphmill.v1 as tf
from op_case import unoptimised_session

both_kinds = pytest.mark.parametrize("use_resource", [False, True])


@pytest.fixture(params=[tf.Session, unoptimised_session])
def session(request):
    with request.param() as opened:
        yield opened


def test_floats_are_neither_regrouped_nor_contracted(session):
    a, b, c = np.random.default_rng(0).normal(size=(3, 100)).astype(np.float32)
    x, y, z = (tf.placeholder(tf.float32) for _ in range(3))
    results = session.run([x * y + z, x + 1e8 - 1e8, x / 3, x * 0.1 * 10], {x: a, y: b, z: c})
    for result, expected in zip(results, [a * b + c, a + 1e8 - 1e8, a / 3, a * 0.1 * 10]):
        np.testing.assert_array_equal(result, expected)


def test_special_values_survive_identities(session):
    x = tf.placeholder(tf.float32)
    product, difference, total = session.run([0 * x, x - x, x + 0], {x: [np.inf, np.nan, -0.0]})
    np.testing.assert_array_equal([product, difference], [[np.nan, np.nan, 0]] * 2)
    assert not np.signbit(total[2])


def test_a_random_op_runs_once_and_apart_from_its_twin(session):
    first, second = tf.random_normal([50]), tf.random_normal([50])
    own, other = session.run([tf.reverse(first[::-1], [0]) - first, first - second])
    assert not own.any()
    assert other.all()


@both_kinds
def test_twin_updates_both_happen(session, use_resource):
    count = tf.Variable(0, use_resource=use_resource)
    session.run(count.initializer)
    session.run([count.assign_add(1), count.assign_add(1)])
    assert session.run(count) == 2


def test_any_tensor_of_a_fused_chain_can_be_fed_and_fetched(session):
    x = tf.placeholder(tf.float32, [2])
    doubled = x * 2
    shifted = doubled + 1
    result = tf.reduce_sum(shifted)
    assert session.run([result, shifted[1]], {x: [1, 2]}) == [8, 5]
    assert session.run([result, shifted[1]], {doubled: [0, 7]}) == [9, 8]


@both_kinds
def test_variables_of_strings_swap(session, use_resource):
    a, b = (tf.Variable(words, use_resource=use_resource) for words in (["a", "bb"], ["", "c"]))
    swap = [a.assign(b[::-1]), b.assign(a)]
    session.run(tf.global_variables_initializer())
    for _ in range(3):
        session.run(swap)
    assert [words.tolist() for words in session.run([a, b])] == [[b"", b"c"], [b"bb", b"a"]]


@both_kinds
def test_variables_given_one_value_do_not_share_it(session, use_resource):
    fed = np.zeros(500, np.float32)
    x = tf.placeholder(tf.float32, [500])
    a, b, c = (tf.Variable(value, use_resource=use_resource) for value in (*[x + 1] * 2, x))
    _, fetched = session.run([tf.global_variables_initializer(), a.initial_value], {x: fed})
    session.run([a.assign_add(x), c.assign_add(x)], {x: fed + 5})
    assert [array.max() for array in (*session.run([a, b, c]), fetched, fed)] == [6, 1, 5, 1, 0]


def test_a_variable_that_decides_a_shape_may_change_in_the_run(session):
    size = tf.Variable(1)
    before = tf.ones([size])
    after = tf.ones([size.assign_add(1)])
    session.run(size.initializer)
    assert [[len(part) for part in session.run([before, after])] for _ in range(2)] == [[1, 2], [2, 3]]


@both_kinds
def test_a_variable_needs_a_value_only_where_it_is_read(session, use_resource):
    variable, flag = tf.Variable(1.0, use_resource=use_resource), tf.placeholder(tf.bool, [])
    result = tf.cond(flag, lambda: variable + 1, lambda: 0.0)
    with pytest.raises(tf.errors.FailedPreconditionError, match="uninitialized value Variable"):
        session.run([result, variable.initializer], {flag: True})
    assert session.run([result, variable.initializer], {flag: False})[0] == 0
    assert session.run(result, {flag: True}) == 2


def test_a_refused_index_leaves_the_variables_as_they_were(session):
    table, rows = tf.Variable([1.0, 2.0]), tf.placeholder(tf.int32, [None])
    step = tf.train.GradientDescentOptimizer(1).minimize(tf.gather(table, rows), tf.train.create_global_step())
    session.run(tf.global_variables_initializer())
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"indices\[1\] = 2 is not in \[0, 2\)"):
        session.run(step, {rows: [0, 2]})
    assert session.run(table).tolist() == [1, 2]
    assert session.run(tf.train.get_global_step()) == 0


def test_a_running_size_decides_shapes_and_is_also_data(session):
    x = tf.placeholder(tf.float32)
    size, parts = tf.size(x), []
    for _ in range(4):
        size = size * 2 - 1
        parts.append(tf.fill([size], size))
    assert [part.tolist() for part in session.run(parts, {x: [0, 0]})] == [[n] * n for n in (3, 5, 9, 17)]
