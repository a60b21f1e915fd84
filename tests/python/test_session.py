import gc
import pickle
import subprocess
import sys
import threading
import traceback
import weakref

import numpy as np
import pytest

import graphmill.v1 as tf
from graphmill.v1._framework import fetches


@pytest.fixture
def x():
    return tf.placeholder(tf.float32, [None], name="x")


def test_a_warm_run_does_not_resolve_its_fetches_again(x, monkeypatch):
    y = x + 1
    session = tf.Session()
    session.run([y], {x: [1]})
    monkeypatch.delattr(fetches, "resolve_fetches")
    assert session.run({"same leaf": y}, {x: [2]})["same leaf"] == [3]


def test_one_object_as_a_fetch_and_as_a_feed_gives_different_plans():
    a, b = tf.constant(1), tf.constant(2)
    session = tf.Session()
    assert session.run([a, b]) == [1, 2]
    assert session.run([a], {b: 5}) == [1]


def test_more_signatures_than_the_cache_holds():
    constants = [tf.constant(i) for i in range(300)]
    session = tf.Session()
    assert [session.run(constant) for constant in constants * 2] == list(range(300)) * 2


def test_the_last_of_two_keys_for_one_tensor_counts(x):
    session = tf.Session()
    assert [session.run(x, {x: [1], "x:0": [value]}) for value in (2, 3)] == [2, 3]


@pytest.mark.parametrize("size", [0, 3, 5000])
def test_results_are_writable_and_share_nothing(x, size):
    fed = np.arange(size, dtype=np.float32)
    fed.flags.writeable = False
    with tf.Session() as session:
        results = session.run([x, tf.identity(x), x], {x: fed})
    for position, result in enumerate(results):
        result += position
    for position, result in enumerate(results):
        np.testing.assert_array_equal(result, np.arange(size) + position)


def test_a_run_keeps_no_reference_to_what_is_fed(x):
    fed = np.ones(5000, np.float32)
    alive = weakref.ref(fed)
    session = tf.Session()
    session.run(x, {x: fed})
    del fed
    assert alive() is None


def test_a_fed_list_may_mix_numbers_with_arrays_of_one_element():
    rewards, session = tf.placeholder(tf.float32), tf.Session()
    assert session.run(rewards, {rewards: [[np.array([0.5]), 2], [3, np.ones((1, 1))]]}).tolist() == [[0.5, 2], [3, 1]]
    with pytest.raises(ValueError, match="Cannot feed"):
        session.run(rewards, {rewards: [np.ones(2), 2]})


def test_a_dropped_graph_is_freed():
    with tf.Graph().as_default() as graph:
        session = tf.Session()
        session.run(tf.constant(1) + 1)
    alive = weakref.ref(graph)
    del graph, session
    gc.collect()
    assert alive() is None


def test_a_shape_set_after_a_run_is_checked(x):
    session = tf.Session()
    session.run(x, {x: [1]})
    x.set_shape([2])
    with pytest.raises(ValueError, match=r"shape \(1,\) for Tensor 'x:0', which has shape '\(2,\)'"):
        session.run(x, {x: [1]})


@pytest.mark.parametrize(
    ("value", "error", "message"),
    [
        (np.ones((2, 3)), ValueError, r"shape \(2, 3\) for Tensor 'x:0', which has shape '\(\?,\)'"),
        (np.array(["a"]), ValueError, r"an array of <U1 and shape \(1,\) to 'x:0', which is float32"),
        ({}, TypeError, "to 'x:0', which is float32"),
    ],
)
def test_a_refused_feed_names_the_tensor_and_its_line(x, value, error, message):
    with pytest.raises(error, match=message) as caught:
        tf.Session().run(x, {x: value})
    assert 'return tf.placeholder(tf.float32, [None], name="x")' in str(caught.value)


def test_a_number_is_not_fed_as_a_string():
    text = tf.placeholder(tf.string)
    with pytest.raises(TypeError, match="str or bytes, but got 1"):
        tf.Session().run(text, {text: ["a", 1]})


def test_a_second_fetch_in_the_place_of_feed_dict(x):
    with pytest.raises(TypeError, match="Several fetches go in one list"):
        tf.Session().run(x, x)


def test_fetches_that_contain_themselves(x):
    endless = [x]
    endless.append(endless)
    with pytest.raises(ValueError, match="contain itself"):
        tf.Session().run(endless)


@pytest.mark.skipif(sys.version_info < (3, 11), reason="Older Pythons put a frame back when it re-raises.")
def test_tracebacks_hold_only_the_users_frames(x):
    for mistake in (lambda: tf.Session().run(x), lambda: tf.Session().run(None), lambda: tf.Session().run(x, {x: 1})):
        with pytest.raises((tf.OpError, TypeError, ValueError)) as caught:
            mistake()
        assert {frame.filename for frame in traceback.extract_tb(caught.tb)} == {__file__}


def test_an_error_survives_pickling(x):
    with pytest.raises(tf.errors.InvalidArgumentError) as caught:
        tf.Session().run(x)
    assert caught.value.op is x.op
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), copy.message, copy.error_code) == (type(caught.value), caught.value.message, 3)


def test_a_subclass_sees_every_run(x):
    class Counting(tf.Session):
        count = 0

        def run(self, *args, **kwargs):
            self.count += 1
            return super().run(*args, **kwargs)

    with Counting() as session:
        x.eval({x: [1]})
        tf.no_op().run()
    assert session.count == 2


def test_threads_share_a_session_but_not_its_being_the_default(x):
    totals, defaults = {}, []

    def work(number):
        defaults.append(tf.get_default_session())
        y = x * float(number)
        totals[number] = sum(session.run(y, {x: [step]})[0] for step in range(200))

    with tf.Session() as session:
        threads = [threading.Thread(target=work, args=(number,)) for number in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    assert totals == {number: number * sum(range(200)) for number in range(4)}
    assert defaults == [None] * 4


def test_interactive_sessions_close_in_any_order():
    first, second = tf.InteractiveSession(), tf.InteractiveSession()
    first.close()
    assert tf.get_default_session() is second
    second.close()
    assert tf.get_default_session() is None


def test_the_optimiser_can_be_turned_off(x, monkeypatch):
    y = tf.tanh(x * 2 + 1)

    def plan(config=None):
        session = tf.Session(config=config)
        session.run(y, {x: [1, 2]})
        return session._describe(y, {x: None})

    monkeypatch.delenv("GRAPHMILL_OPTIMIZE", raising=False)
    optimised = plan()
    config = tf.ConfigProto()
    config.graph_options.optimizer_options.opt_level = tf.OptimizerOptions.L0
    plain = plan(config)
    monkeypatch.setenv("GRAPHMILL_OPTIMIZE", "0")
    assert optimised != plain == plan()


DAEMONS = """
import contextlib, threading
import graphmill.v1 as tf

x = tf.placeholder(tf.float32)
y, session, running = x + 1, tf.Session(), threading.Semaphore(0)

def run_for_ever(feeds):
    while True:
        with contextlib.suppress(tf.OpError):
            session.run(y, feeds)
        running.release()

for feeds in ({x: 1}, {x: [1, 2]}, {}):
    threading.Thread(target=run_for_ever, args=(feeds,), daemon=True).start()
for _ in range(100):
    running.acquire()
"""


def test_a_program_exits_cleanly_while_daemon_threads_run_its_session():
    finished = subprocess.run([sys.executable, "-c", DAEMONS], capture_output=True, text=True, timeout=60)
    assert (finished.returncode, finished.stderr) == (0, "")


@pytest.mark.parametrize("use_resource", [False, True])
def test_waiting_for_a_fed_op_keeps_the_effects_that_it_waits_for(use_resource):
    counter = tf.Variable(1.0, use_resource=use_resource)
    with tf.control_dependencies([counter.assign_add(1.0)]):
        fed = tf.identity(3.0)
    with tf.control_dependencies([fed]):
        later = counter.read_value()
    with tf.Session() as session:
        session.run(counter.initializer)
        assert session.run([fed, later], {fed: 5.0}) == [5.0, 2.0]
        session.run(fed.op, {fed: 5.0})
        assert session.run(counter) == 3.0


def test_waiting_for_a_fed_op_without_effects_needs_no_other_feed(x):
    fed = x + 1
    with tf.control_dependencies([fed]):
        later = tf.constant(3.0) * 2
    assert tf.Session().run(later, {fed: [1.0]}) == 6.0
