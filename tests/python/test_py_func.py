import gc
import sys
import traceback
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import graphmill.v1 as tf


def test_an_exception_keeps_its_traceback():
    def look_up(table):
        return table["missing"]

    def callback():
        return look_up({})

    result = tf.py_func(callback, [], tf.float32, name="lookup")
    with pytest.raises(tf.errors.UnknownError) as caught:
        tf.Session().run(result)
    error = caught.value
    assert error.op is result.op
    assert error.message.startswith("PyFunc 'lookup': callback raised KeyError: 'missing'")
    assert 'return table["missing"]' in error.message
    assert "result = tf.py_func(callback" in error.message
    assert isinstance(error.__cause__, KeyError)
    assert [frame.name for frame in traceback.extract_tb(error.__cause__.__traceback__)] == ["callback", "look_up"]


def test_an_exception_may_hold_any_text():
    def callback():
        raise ValueError("\udc80\0é")

    with pytest.raises(tf.errors.InvalidArgumentError, match="é"):
        tf.Session().run(tf.py_func(callback, [], []))


def test_keyboard_interrupt_passes_through_and_leaves_the_session_usable():
    def interrupted_once(x):
        if x == 0:
            raise KeyboardInterrupt
        return x

    x = tf.placeholder(tf.float32, [])
    result = tf.py_func(interrupted_once, [x], tf.float32) + 1
    sess = tf.Session()
    with pytest.raises(KeyboardInterrupt):
        sess.run(result, {x: 0})
    assert sess.run(result, {x: 2}) == 3


def test_a_wrong_dtype_is_named_with_its_cure():
    def spread(x):
        return np.float64(x.std())

    with pytest.raises(
        tf.errors.InvalidArgumentError, match=r"spread returned float64 but Tout says float32(?s:.*)astype"
    ):
        tf.Session().run(tf.py_func(spread, [tf.ones([4])], tf.float32))


@pytest.mark.parametrize("size", [3, 3000])
def test_arguments_and_results_are_copies(size):
    kept = np.zeros(size, np.float32)

    def scribble(*arrays):
        for array in arrays:
            array += 100
        kept[:] += 1
        return kept

    variable, fed = tf.Variable(tf.ones([size])), tf.placeholder(tf.float32)
    inputs = [variable, fed, tf.constant(np.ones(size, np.float32)), fed * 1.0]
    first = tf.py_func(scribble, inputs, tf.float32)
    with tf.control_dependencies([first]):
        second = tf.py_func(scribble, inputs, tf.float32)
    with tf.control_dependencies([second]):
        afterwards = [tf.identity(tensor) for tensor in inputs]
    sess = tf.Session()
    sess.run(variable.initializer)
    results = sess.run([first, second, *afterwards], {fed: np.ones(size, np.float32)})
    assert [set(result) for result in results] == [{1}, {2}, {1}, {1}, {1}, {1}]


@pytest.mark.parametrize("value", [np.array([1, 2], ">f4"), np.array([1, 2], np.longlong), np.uint32([1, 2])])
def test_any_array_of_the_right_dtype_is_taken(value):
    assert tf.Session().run(tf.py_func(lambda: value, [], value.dtype.name)).tolist() == [1, 2]


def test_text_arrays_are_encoded():
    assert tf.Session().run(tf.py_func(lambda: np.array(["é", "ab"]), [], tf.string)).tolist() == ["é".encode(), b"ab"]


def test_denormals_are_flushed_only_outside_the_callback():
    tiny = np.float32(1e-30)
    inside = tf.py_func(lambda x: (x * np.float32(1e-10) > 0, x), [tiny], [tf.bool, tf.float32])
    assert tf.Session().run([inside[0], inside[1] * 1e-10]) == [True, 0]


def test_a_callback_runs_its_own_op_again():
    n = tf.placeholder(tf.int64, [])
    factorial = n * tf.py_func(lambda m: sess.run(factorial, {n: m}) if m else 1, [n - 1], tf.int64)
    sess = tf.Session()
    assert sess.run(factorial, {n: 10}) == 3628800


def test_a_callback_updates_a_variable_of_its_session():
    counter = tf.Variable(0)
    increment = tf.assign_add(counter, 1, use_locking=True)
    doubled = tf.assign_add(counter, tf.py_func(lambda _: sess.run(increment), [increment], tf.int32), use_locking=True)
    sess = tf.Session()
    sess.run(counter.initializer)
    sess.run(doubled)
    assert sess.run(counter) == 4


def test_an_error_of_an_inner_run_is_the_cause():
    unfed = tf.placeholder(tf.float32)
    sess = tf.Session()
    with pytest.raises(tf.errors.UnknownError) as caught:
        sess.run(tf.py_func(lambda: sess.run(unfed), [], tf.float32))
    assert caught.value.__cause__.op is unfed.op


def test_nested_runs_tell_the_innermost_traceback_once():
    def descend(depth):
        return sess.run(result, {n: depth - 1}) if depth else {}["bottom"]

    n, sess = tf.placeholder(tf.int32, []), tf.Session()
    result = tf.py_func(descend, [n], tf.int32)
    with pytest.raises(tf.errors.UnknownError) as caught:
        sess.run(result, {n: 5})
    assert caught.value.message.count("\nKeyError: 'bottom'") == 1


def test_threads_share_a_callback():
    x = tf.placeholder(tf.float32, [])
    result = tf.py_func(np.negative, [x], tf.float32) * 2
    sess = tf.Session()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda value: sess.run(result, {x: value}), range(200))) == list(range(0, -400, -2))


def test_each_op_calls_once_in_a_run_that_needs_it():
    calls = []

    def count():
        calls.append(None)
        return len(calls)

    first, twin = (tf.py_func(count, [], tf.int64) for _ in range(2))
    skipped = tf.cond(tf.placeholder_with_default(True, []), lambda: first, lambda: tf.py_func(count, [], tf.int64))
    sess = tf.Session()
    assert [sess.run(first + twin + 0 * skipped) for _ in range(2)] == [3, 7]


def test_a_wrong_static_shape_is_an_error_and_not_a_crash():
    result = tf.py_func(lambda: np.ones(3), [], tf.float64)
    result.set_shape([1000])
    with pytest.raises(tf.errors.InvalidArgumentError):
        tf.Session().run(result + np.ones(1000))


def test_a_callback_lives_exactly_as_long_as_its_graph():
    def build():
        with tf.Graph().as_default():
            one, sess = tf.constant(1), tf.Session()

            def callback():
                return sess.run(one)

            return sess, tf.py_func(callback, [], tf.int32), weakref.ref(callback)

    sess, result, callback = build()
    gc.collect()
    assert sess.run(result) == 1
    borrower = tf.get_default_graph().create_op(
        "PyFunc", [], attrs={"token": result.op.get_attr("token"), "Tout": [tf.int32]}
    )
    assert tf.Session().run(borrower.outputs) == [1]
    del sess, result
    gc.collect()
    assert callback() is None
    with pytest.raises(tf.errors.InvalidArgumentError, match="no function has the token"):
        tf.Session().run(borrower)


def test_calls_leak_no_references():
    kept = np.ones(2)
    result, sess = tf.py_func(lambda: kept, [], tf.float64), tf.Session()
    before = sys.getrefcount(kept)
    for _ in range(10):
        sess.run(result)
    assert sys.getrefcount(kept) == before
