import inspect
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import graphmill.v1 as tf


@pytest.fixture
def sess(monkeypatch):
    monkeypatch.setenv("GRAPHMILL_CHECK_NUMERICS", "1")
    with tf.Session() as session:
        yield session


def stop_of(sess, fetches, feeds=None):
    with pytest.raises(tf.errors.InvalidArgumentError) as caught:
        sess.run(fetches, feeds)
    return caught.value.message


def this_line():
    return f"{__file__}:{inspect.currentframe().f_back.f_lineno}:"


@pytest.mark.parametrize("dtype", [tf.float16, tf.float32, tf.float64])
def test_stops_at_the_first_op_with_its_line_and_ranges(sess, dtype):
    x = tf.placeholder(dtype, [None, 2], name="x")
    y, line = tf.log(x - 1), this_line()
    loss = tf.check_numerics(tf.reduce_sum(y * 0), "a later check must not get in first")
    message = stop_of(sess, loss, {x: [[2, 3], [0.5, 4]]})
    assert "Log 'Log' made NaN in 1 of 4 elements, first at [1, 0], from finite inputs." in message
    assert f"'sub:0' {dtype.name}[2, 2] from -0.5 to 3" in message
    assert line in message
    assert sess.run(loss, {x: [[2, 3]]}) == 0


@pytest.mark.parametrize("use_resource", [False, True])
def test_a_gradient_names_the_forward_op_and_changes_no_variable(sess, use_resource):
    w = tf.Variable([0.0, 4.0], use_resource=use_resource)
    root, line = tf.sqrt(w), this_line()
    step = tf.train.AdamOptimizer().minimize(tf.reduce_sum(root), tf.train.create_global_step())
    sess.run(tf.global_variables_initializer())
    before = sess.run(tf.global_variables())
    message = stop_of(sess, step)
    assert "in the gradient of Sqrt 'Sqrt'" in message
    assert line in message
    np.testing.assert_equal(sess.run(tf.global_variables()), before)


def test_an_update_that_overflows_is_not_made(sess):
    w = tf.Variable([3e38, 1.0])
    sess.run(w.initializer)
    assert "AssignAdd 'AssignAdd' made infinity" in stop_of(sess, tf.assign_add(w, [3e38, 1.0]).op)
    assert "made infinity" in stop_of(sess, tf.scatter_add(w, [0], [3e38]).op)
    np.testing.assert_equal(sess.run(w), np.float32([3e38, 1]))


def test_in_loops_branches_datasets_and_callbacks(sess):
    x = tf.placeholder(tf.float32, [])
    _, grown = tf.while_loop(lambda i, y: i < 200, lambda i, y: (i + 1, y * 2), [0, x])
    assert "'while/mul' made infinity" in stop_of(sess, grown, {x: 1})
    chosen = tf.cond(x > -5, lambda: tf.sqrt(x), lambda: x)
    assert sess.run(chosen, {x: -9}) == -9
    assert "'cond/Sqrt' made NaN" in stop_of(sess, chosen, {x: -1})
    data, line = tf.data.Dataset.from_tensor_slices([1.0, 0.0]).map(lambda v: 1 / v).prefetch(1), this_line()
    element = data.make_one_shot_iterator().get_next()
    assert sess.run(element) == 1
    assert line in stop_of(sess, element)
    assert "PyFunc 'PyFunc' made NaN" in stop_of(sess, tf.py_func(lambda v: v * np.nan, [x], x.dtype), {x: 1})


def test_masks_and_missing_values_pass(sess):
    scores, mask = tf.Variable([[1.0, 200.0]]), tf.placeholder(tf.float32, [1, 2])
    labels, best = tf.placeholder(tf.float32, [1, 2]), tf.Variable(np.inf)
    weights = tf.nn.softmax(scores + mask) + tf.nn.softmax(tf.where(mask < 0, tf.fill([1, 2], -np.inf), scores))
    known = tf.where(tf.is_nan(labels), tf.zeros_like(labels), labels)
    loss = tf.reduce_sum(weights * known + tf.nn.softplus(scores) + tf.div_no_nan(scores, known) + tf.nn.elu(scores))
    step = tf.train.GradientDescentOptimizer(0.1).minimize(loss, var_list=[scores])
    sess.run(tf.global_variables_initializer())
    feeds = {mask: [[0, -np.inf]], labels: [[1, np.nan]]}
    assert np.isfinite(sess.run([loss, step, scores + mask, best.assign(tf.minimum(best, loss))], feeds)[0])
    best.load(np.inf, sess)
    message = stop_of(sess, loss, {**feeds, mask: [[-np.inf, -np.inf]]})
    assert "made NaN in 2 of 2 elements, first at [0, 0], from an infinity" in message
    assert "Before that, 'Placeholder:0' was fed infinity" in message


def test_clipping_zero_gradients_is_no_fault(sess):
    assert list(sess.run(tf.clip_by_global_norm([tf.zeros(2)], 5.0)[0][0])) == [0, 0]


def test_says_when_the_bad_value_came_from_outside(sess):
    x, line = tf.placeholder(tf.float32, [2], name="x"), this_line()
    w = tf.Variable([1.0, 1.0], name="w")
    loss = tf.reduce_sum(tf.square(w * x))
    step = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
    sess.run(w.initializer)
    for fetch in (loss, step):
        for value, word in [(np.nan, "NaN"), (np.inf, "infinity")]:
            message = stop_of(sess, fetch, {x: [1, value]})
            assert f"'x:0' was fed {word} in 1 of 2 elements, first at [1]." in message
            assert line in message
    assert list(sess.run(w)) == [1, 1]
    element = tf.data.Dataset.from_tensors([np.nan, 1.0]).map(tf.abs).make_one_shot_iterator().get_next()
    assert "'IteratorGetNext:0' brought in data with NaN" in stop_of(sess, w.assign_sub(element))


def test_the_command_turns_it_on_and_says_what_the_manual_shows(tmp_path):
    page = (Path(__file__).resolve().parents[3] / "docs" / "tools.md").read_text(encoding="utf-8")
    program, message = re.search(r"```py\n(.*?)```\n\n```text\n(.*?)```", page, re.DOTALL).groups()
    (tmp_path / "train.py").write_text(program)
    command = [sys.executable, "-m", "graphmill", "run", "--check-numerics", "train.py"]
    process = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert process.returncode == 1
    assert process.stderr.replace(f"{tmp_path}/", "").endswith(message)
    assert tf.Session().run(tf.log(0.0)) == -np.inf
