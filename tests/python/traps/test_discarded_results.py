"""Calls that do nothing unless their result is used."""

import pytest

import graphmill.v1 as tf
from trap_cases import one_warning, run, silence

pytestmark = pytest.mark.usefixtures("both_kinds")


def test_an_update_that_is_thrown_away_warns():
    w = tf.Variable([1, 2])
    with one_warning("sess.run(w.assign_add([1, 1]))"):
        w.assign_add([1, 1])  # here
    with one_warning("sess.run(tf.assign(w, [0, 0]))"):
        tf.assign(w, [0, 0])  # here
    with one_warning("sess.run(w[0].assign(5))"):
        w[0].assign(5)  # here
    with one_warning("sess.run(tf.scatter_update(w, [0], [5]))"):
        tf.scatter_update(w, [0], [5])  # here
    assert run(w).tolist() == [1, 2]


def test_a_print_or_a_write_that_is_thrown_away_warns():
    x, array = tf.constant(1.0), tf.TensorArray(tf.float32, 1)
    with one_warning("never prints", "[tf.Print(x, [x])]"):
        tf.Print(x, [x])  # here
    with one_warning("never prints"):
        tf.print(x)  # here
    with one_warning("array = array.write(0, x)"):
        array.write(0, x)  # here


def test_results_that_can_still_be_reached_are_left_alone():
    w, kept = tf.Variable(1.0), []
    with silence():
        kept.append(w.assign(2.0))
        kept.extend(map(tf.assign, [w], [3.0]))
        tf.add_to_collection("updates", tf.assign(w, 4.0))
        tf.assign(w, 5.0, name="set")
        tf.train.ExponentialMovingAverage(0.9).apply([w.assign(6.0) + 0])
        assert run("set") is None
