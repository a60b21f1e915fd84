"""Kernels that work row by row run together on blocks of rows. The results must not change."""

import numpy as np
import pytest
import scipy.special

import graphmill.v1 as tf


def layer_norm(m, x):
    centred = x - m.mean(x)
    return centred / m.sqrt(m.mean(centred * centred) + 1e-3)


class Numpy:
    sqrt = staticmethod(np.sqrt)
    softmax = staticmethod(lambda x: scipy.special.softmax(x, -1))
    mean = staticmethod(lambda x: x.mean(-1, keepdims=True))


class Graphmill:
    sqrt = staticmethod(tf.sqrt)
    softmax = staticmethod(tf.nn.softmax)
    mean = staticmethod(lambda x: tf.reduce_mean(x, -1, keepdims=True))


FORMULAS = {
    "softmax": lambda m, x: m.softmax(x),
    "layer norm": layer_norm,
    "both": lambda m, x: layer_norm(m, m.softmax(2 * x) * 100 + x),
    "means of other rows": lambda m, x: x - m.mean(x)[::-1],
    "one row for all": lambda m, x: x - (x - m.mean(x))[:1],
    "parts of a row": lambda m, x: (x - m.mean(x))[:, 1:] * (x - m.mean(x))[:, :-1],
    "backwards along a row": lambda m, x: m.softmax(x)[:, ::-1] + x,
}


@pytest.mark.parametrize("shape", [(1031, 37), (4096, 16), (3, 20011)])
@pytest.mark.parametrize("formula", FORMULAS.values(), ids=FORMULAS)
def test_values(formula, shape):
    x = np.random.default_rng(0).normal(size=shape)
    fed = tf.placeholder(tf.float64, [None, None])
    with tf.Session() as session:
        np.testing.assert_allclose(session.run(formula(Graphmill, fed), {fed: x}), formula(Numpy, x), 1e-9, 1e-12)


@pytest.mark.parametrize("name", ["softmax", "layer norm"])
def test_one_pass_over_memory(name):
    fed = tf.placeholder(tf.float32, [2048, 128])
    result, feed = FORMULAS[name](Graphmill, fed), {fed: np.ones((2048, 128), np.float32)}
    with tf.Session() as session:
        session.run(result, feed)
        plan = session._engine.describe(session.graph, result, feed)
    assert plan.count("kernel") == 1
    assert int(plan.split("arena ")[1].split()[0]) < 2048 * 128
