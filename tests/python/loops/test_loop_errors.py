"""Loops that are built wrongly, and runs that must be stopped."""

import collections
import os
import signal
import threading

import pytest

import graphmill.v1 as tf
from flows import InGraph, session

State = collections.namedtuple("State", "c h")
MADE_HERE = r"created at .*test_loop_errors\.py:\d+: "


def loop_that_changes(change):
    start = {"cell": State(tf.zeros([2, 3]), tf.zeros([2, 3], name="start"))}
    return InGraph.loop(3, lambda _, s: [{"cell": change(s["cell"])}], start)


@pytest.mark.parametrize("error", [tf.errors.InvalidArgumentError, TypeError])
def test_a_changed_dtype(error):
    with pytest.raises(error, match=r"loop_vars\[1\]\['cell'\]\.h: .*'start:0'.*float32\[2, 3\].*int32\[2, 3\]"):
        loop_that_changes(lambda s: State(s.c, tf.cast(s.h, tf.int32)))


def test_a_changed_shape():
    message = r"(?s)loop_vars\[1\]\['cell'\]\.h: .*\[2, 3\].*\[4, 3\].*shape_invariants with \[\?, 3\].*"
    with pytest.raises(ValueError, match=message + MADE_HERE + ".*tf.concat"):
        loop_that_changes(lambda s: State(s.c, tf.concat([s.h, s.c], 0)))


def test_a_changed_structure():
    with pytest.raises(TypeError, match=r"(?s)loop_vars\[1\]\['cell'\]: .*State.*tuple.*loop_vars = .*result = "):
        loop_that_changes(tuple)
    with pytest.raises(ValueError, match=r"(?s)loop_vars\[1\]\['cell'\]: .*loop_vars = .*result = "):
        loop_that_changes(lambda s: s.h)


def test_a_changed_kind_of_value():
    slices = tf.IndexedSlices(tf.ones([1, 2]), tf.constant([0]), tf.constant([3, 2]))
    with pytest.raises(ValueError, match=r"loop_vars\[1\]: .*IndexedSlices.*Tensor"):
        InGraph.loop(3, lambda _, s: [s.values], slices)


def test_a_scan_whose_state_changes_shape_is_not_told_to_give_invariants():
    with pytest.raises(ValueError, match=r"initializer\[1\].*\(2,\).*\(4,\)"):
        tf.scan(lambda s, row: (s[0], tf.concat([s[1], row], 0)), tf.ones([3, 2]), (0.0, tf.ones(2)))


def test_an_operation_as_a_result():
    with pytest.raises(TypeError, match=r"loop_vars\[1\]: .*control_dependencies"):
        InGraph.loop(3, lambda *_: [tf.no_op()], 0)


def test_a_refused_loop_leaves_the_graph_usable():
    with pytest.raises(ValueError, match="shape"):
        loop_that_changes(lambda s: State(s.c, s.h[0]))
    assert tf.constant(1, name="after").name == "after:0"
    assert session().run(InGraph.loop(3, lambda i, total: [total + i], 0)) == (3,)


@pytest.fixture
def leaked():
    made = []

    def step(i, total):
        made.append(tf.square(total))
        return [total + 1]

    InGraph.loop(3, step, 1.0)
    return made[0]


@pytest.mark.parametrize(
    "use",
    [
        lambda x: x + 1,
        lambda x: session().run(x),
        lambda x: session().run(x.op),
        lambda x: tf.group(x),
        lambda x: tf.gradients(x, x),
        lambda x: InGraph.loop(2, lambda _, y: [y + x], 0.0),
        lambda x: InGraph.loop(2, lambda _, y: [x], 0.0),
        lambda x: InGraph.loop(2, lambda _, y: [y], x),
        lambda x: tf.cond(tf.constant(True), lambda: x, lambda: 0.0),
    ],
)
def test_a_tensor_that_leaks_out_of_a_body(leaked, use):
    with pytest.raises(ValueError, match="(?s)inside a.* loop.*" + MADE_HERE + r"made.append\(tf.square"):
        use(leaked)


def test_a_tensor_inside_a_loop_cannot_be_fed():
    made = []

    def step(_, total):
        made.append(tf.placeholder(tf.float32, []))
        return [total + made[0]]

    loop = InGraph.loop(12, step, 0.0)
    with pytest.raises(tf.errors.InvalidArgumentError, match="must feed"):
        session().run(loop)
    with pytest.raises(ValueError, match="(?s)inside a loop.*" + MADE_HERE + "made.append"):
        session().run(loop, {made[0]: 2})


def test_a_tensor_that_leaks_out_of_a_branch():
    flag, made = tf.placeholder(tf.bool, []), []

    def branch():
        made.append(tf.square(3.0))
        return made[0]

    tf.cond(flag, branch, lambda: 0.0)
    later = made[0] + 1
    assert session().run(later, {flag: True}) == 10
    with pytest.raises(tf.errors.InvalidArgumentError, match="(?s)did not take.*" + MADE_HERE + "made.append"):
        session().run(later, {flag: False})


def test_a_body_that_returns_a_tensor_of_a_branch():
    def step(i, total):
        made = []
        tf.cond(i > 1, lambda: made.append(total * 2) or total, lambda: total)
        return made

    with pytest.raises(ValueError, match="(?s)inside a branch.*" + MADE_HERE):
        InGraph.loop(3, step, 1.0)


def test_a_predicate_that_turns_out_not_to_be_a_scalar():
    flags = tf.placeholder(tf.bool)
    with pytest.raises(tf.errors.InvalidArgumentError, match="scalar"):
        session().run(tf.while_loop(lambda _: flags, lambda i: i + 1, [0]), {flags: [True, False]})


def test_a_map_with_another_dtype_is_told_about_the_argument():
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"int32.*float32.*dtype="):
        session().run(tf.map_fn(lambda i: tf.cast(i, tf.float32), tf.range(3)))


ENDLESS = {
    "empty": lambda: tf.while_loop(lambda _: True, lambda x: x, [0]),
    "steady": lambda: tf.while_loop(lambda x: x < 2, lambda x: x * 0.5, [1.0]),
    "inner": lambda: InGraph.loop(2, lambda _, y: [tf.while_loop(lambda x: x < 2, tf.sin, [y])], 1.0),
    "strings": lambda: tf.while_loop(lambda *_: True, lambda a, b: (b, a), ["a", "b"]),
}


@pytest.mark.parametrize("kind", ENDLESS)
def test_an_endless_loop_stops_at_its_timeout(kind):
    runner = session()
    with pytest.raises(tf.errors.DeadlineExceededError, match="30 ms"):
        runner.run(ENDLESS[kind](), options=tf.RunOptions(timeout_in_ms=30))
    assert runner.run(InGraph.loop(12, lambda i, total: [total + i], 0)) == (66,)


@pytest.mark.parametrize("kind", ENDLESS)
def test_an_endless_loop_stops_at_ctrl_c(kind):
    runner, loop = session(), ENDLESS[kind]()
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts with it ignored.
    timer = threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT])

    def run():
        timer.start()
        runner.run(loop)

    try:
        with pytest.raises(KeyboardInterrupt):
            run()
    finally:
        timer.join()
        signal.signal(signal.SIGINT, previous)
    assert runner.run(tf.constant(1)) == 1


def test_a_long_graph_without_loops_stops_before_its_end():
    reached_end, x = tf.Variable(False), tf.random_normal([500, 500])
    for _ in range(400):
        x = tf.tanh(tf.matmul(x, x))
    runner = session()
    with pytest.raises(tf.errors.DeadlineExceededError):
        runner.run(reached_end.assign(tf.is_finite(tf.reduce_sum(x))), options=tf.RunOptions(timeout_in_ms=30))
    assert not runner.run(reached_end)
