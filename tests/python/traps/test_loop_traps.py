"""Dropped assigns, and losses and elements that are made outside their loop."""

import numpy as np
import pytest

import graphmill.v1 as tf
from trap_cases import descend, one_warning, repeat, run, silence

pytestmark = pytest.mark.usefixtures("both_kinds")

LOOPS = {
    "while_loop": lambda f: tf.while_loop(lambda x: x < 3, lambda x: f(x) + 1, [0.0]),
    "map_fn": lambda f: tf.map_fn(f, tf.ones([3])),
    "scan": lambda f: tf.scan(lambda total, x: total + f(x), tf.ones([3])),
    "nested": lambda f: tf.map_fn(lambda row: tf.map_fn(f, row), tf.ones([2, 2])),
    "branch": lambda f: tf.cond(tf.constant(True), lambda: f(tf.constant(1.0)), lambda: 0.0),
    "inner branch": lambda f: tf.case([(tf.constant(False), lambda: 0.0), (tf.constant(True), lambda: f(1.0))]),
    "branch in a loop": lambda f: tf.map_fn(lambda x: tf.cond(x > 0, lambda: f(x), lambda: x), tf.ones([3])),
}


@pytest.mark.parametrize("build", LOOPS.values(), ids=LOOPS)
def test_a_dropped_assign_warns_and_still_does_not_run(build):
    total = tf.Variable(0.0, name="total")

    def step(x):
        total.assign_add(x)  # here
        return x

    with one_warning("'total'", "tf.control_dependencies([total.assign_add(x)])"):
        assert run([build(step), total], steps=2)[1] == 0


@pytest.mark.parametrize("build", LOOPS.values(), ids=LOOPS)
def test_an_assign_that_a_result_depends_on_is_left_alone(build):
    total = tf.Variable(0.0)

    def waits(x):
        with tf.control_dependencies([tf.group(total.assign_add(x))]):
            return tf.identity(x)

    with silence():
        run([build(waits), build(lambda x: total.assign(x) * 1)])


def test_a_dropped_training_step_warns_once_for_all_its_variables():
    w, b = tf.Variable(1.0), tf.Variable(1.0)

    def body(i):
        tf.train.AdamOptimizer().minimize(tf.square(w + b))  # here
        return i + 1

    with one_warning("never runs"):
        tf.while_loop(lambda i: i < 3, body, [0])


def test_assigns_of_a_branch_that_other_runs_want_are_left_alone():
    count, other = tf.Variable(0), tf.Variable(0)
    kept = []

    def branch():
        kept.append(other.assign_add(1).op)
        tf.add_to_collection(tf.GraphKeys.UPDATE_OPS, other.assign_add(2))
        return 1, count.assign_add(1) + 0

    with silence():
        plain, _ = tf.cond(tf.constant(True), branch, lambda: (0, 0))
        tf.group(kept)
        run(plain)


def after(update):
    with tf.control_dependencies([update]):
        return tf.constant(1.0)


BRANCHES = {
    "returned": lambda update: (lambda: update, lambda: 0.0),
    "waited for": lambda update: (lambda: after(update), lambda: 0.0),
    "as an operation": lambda update: (lambda: tf.group(update), tf.no_op),
}


@pytest.mark.parametrize("branches", BRANCHES.values(), ids=BRANCHES)
def test_an_assign_outside_its_branch_warns_and_still_runs(branches):
    total = tf.Variable(0.0, name="total")
    update = total.assign_add(1.0)  # here
    choice = tf.cond(tf.placeholder_with_default(False, []), *branches(update))
    with one_warning("'total'", "whichever branch", "true_fn"), tf.Session() as sess:
        sess.run(total.initializer)
        sess.run(choice)
        assert sess.run(total) == 1


def test_outer_assigns_that_are_meant_to_run_always_are_left_alone():
    total, w, flag = tf.Variable(0.0), tf.Variable(0.0), tf.placeholder_with_default(False, [])
    update = total.assign_add(1.0)

    def apply():
        with tf.control_dependencies([update]):
            return w.assign_sub(total) + 0

    with tf.control_dependencies([update]):
        around = tf.cond(flag, lambda: w + 1, lambda: w - 1)
    with silence():
        run(around)
        run(tf.cond(flag, apply, lambda: 0.0))
        run(tf.cond(flag, lambda: w.assign_sub(update) + 0, lambda: 0.0))
        run(tf.cond(flag, lambda: after(update), lambda: after(update)))
        run(tf.cond(update > 3, lambda: update, lambda: 0.0))
        run([update, tf.cond(flag, lambda: update, lambda: 0.0)])


def test_a_variable_made_in_a_body_is_left_alone():
    with silence():
        run(tf.map_fn(lambda x: x * tf.get_variable("scale", []), tf.ones([2])))


def by_hand(loss, w):
    return w.assign_sub(0.1 * tf.gradients(loss, w)[0])


@pytest.mark.parametrize("way", ["minimize", "by hand", "outer gradients", "partly inside", "nested"])
def test_a_loss_built_outside_its_loop_warns(way):
    w = tf.Variable(3.0, name="w")
    loss = tf.square(w - 1)  # here
    optimizer = tf.train.MomentumOptimizer(0.1, 0.9)
    pairs = [(tf.clip_by_value(gradient, -1, 1), v) for gradient, v in optimizer.compute_gradients(loss)]
    step = {
        "minimize": lambda: optimizer.minimize(loss),
        "by hand": lambda: by_hand(loss, w),
        "outer gradients": lambda: optimizer.apply_gradients(pairs),
        "partly inside": lambda: optimizer.minimize(loss * 2),
        "nested": lambda: repeat(lambda: optimizer.minimize(loss)),
    }[way]
    with one_warning("while_loop", "'w'", "loss = tf.square(w - 1)"):
        repeat(step)


def test_a_step_built_outside_its_loop_warns():
    w = tf.Variable(3.0)
    train = tf.train.AdamOptimizer().minimize(tf.square(w))  # here
    with one_warning("while_loop", "one step"):
        repeat(lambda: train)


def test_loops_that_rightly_use_outer_values_are_left_alone():
    w, total = tf.Variable([3.0, 1.0]), tf.Variable([0.0, 0.0], trainable=False)
    outputs = tf.square(w)
    anchor = tf.stop_gradient(w * 1)
    check = tf.assert_positive(w)
    with silence():
        repeat(lambda: descend(tf.square(w)))
        repeat(lambda: descend(tf.square(w - anchor)))
        tf.map_fn(lambda i: tf.gradients(outputs[i], w)[0], tf.range(2), tf.float32)  # A Jacobian.
        repeat(lambda: total.assign_add(tf.gradients(outputs, w)[0]))
        repeat(lambda: tf.train.AdamOptimizer().apply_gradients([(anchor, w)]))
        repeat(lambda: check)
        repeat(lambda: descend(tf.while_loop(lambda _: True, lambda x: x * w, [w * 2], maximum_iterations=2)))


def rows():
    return tf.data.Dataset.from_tensor_slices(np.ones((12, 2), np.float32))


def count_to(limit, step, state):
    return tf.while_loop(lambda i, _: i < limit, lambda i, x: (i + 1, step(x)), (0, state))


CONSUMERS = {
    "sum": lambda row, w: count_to(5, lambda total: total + tf.reduce_sum(row * 2), 0.0),
    "sum in a variable": lambda row, w: repeat(lambda: w.assign_add(row)),
    "training": lambda row, w: repeat(lambda: descend(tf.square(w - row))),
    "once for each row": lambda row, w: count_to(12, lambda mean: mean + 0.1 * (row - mean), tf.zeros([2])),
    "as a loop variable": lambda row, w: tf.while_loop(
        lambda *_: True, lambda x, same: (x + same, same), (tf.ones([2]), row), maximum_iterations=4
    ),
}


@pytest.mark.parametrize("consume", CONSUMERS.values(), ids=CONSUMERS)
@pytest.mark.parametrize("make", [tf.data.make_one_shot_iterator, tf.data.make_initializable_iterator])
def test_an_element_taken_outside_its_loop_warns(consume, make):
    w = tf.Variable([0.0, 0.0])
    iterator = make(rows().shuffle(4, seed=1).repeat())
    row = iterator.get_next()  # here
    with one_warning("while_loop", "row = iterator.get_next()"):
        consume(row, w)


def test_the_fix_for_an_element_keeps_all_of_its_names():
    iterator = rows().map(lambda row: (row[0], row[1])).make_one_shot_iterator()
    first, second = iterator.get_next()  # here
    with one_warning("        first, second = iterator.get_next()"):
        count_to(5, lambda total: total + first * second, 0.0)


def test_an_element_dequeued_outside_its_loop_warns():
    queue = tf.FIFOQueue(9, tf.float32, [[]])
    number = queue.dequeue()  # here
    with one_warning("number = queue.dequeue()"):
        count_to(5, lambda total: total + number, 0.0)


def test_loops_that_rightly_work_on_one_element_are_left_alone():
    iterator = rows().batch(4).make_one_shot_iterator()
    batch = iterator.get_next()
    w = tf.Variable([0.0, 0.0])
    whole = rows().batch(12).repeat().make_one_shot_iterator().get_next()
    with silence():
        tf.map_fn(lambda row: row + tf.reduce_mean(batch), batch)
        tf.foldl(lambda total, row: total + row, batch)
        tf.nn.dynamic_rnn(tf.nn.rnn_cell.GRUCell(2), batch[:, :, None], dtype=tf.float32)
        count_to(5, lambda root: (root + batch / root) / 2, tf.ones_like(batch))
        count_to(3, lambda nearby: tf.clip_by_value(nearby + 1, batch - 1, batch + 1), batch)
        count_to(5, lambda total: total + tf.reduce_sum(tf.nn.dropout(batch, rate=0.5)), 0.0)
        count_to(3, lambda total: total + tf.reduce_sum(iterator.get_next() - batch), 0.0)
        count_to(tf.cast(batch[0, 0], tf.int32), lambda total: total + batch[0, 1], 0.0)
        tf.while_loop(lambda i, _: i < 3, lambda i, total: (i + 1, total + batch[i, 0]), (0, 0.0))
        repeat(lambda: descend(tf.square(w - whole)))
        tf.while_loop(lambda _: True, lambda state: tf.tanh(state + batch[0, 0]), [0.0], maximum_iterations=7)
        tf.while_loop(lambda place, _: place < 9, lambda place, speed: (place + speed, speed + batch[0, 0]), (0.0, 0.0))
