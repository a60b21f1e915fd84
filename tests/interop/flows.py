"""Functions of a [4, 3] matrix that use control flow or function libraries. Both engines run this file."""

import numpy as np
import tensorflow as tf
from tensorflow.python.framework import function

WEIGHTS = np.float32(np.random.RandomState(0).randn(3, 3) * 0.5)


def loop(x):
    return tf.while_loop(lambda i, h: i < 3, lambda i, h: (i + 1, tf.tanh(tf.matmul(h, WEIGHTS) + x)), (0, x))[1]


def loop_that_never_runs(x):
    weights = tf.matmul(x, x, transpose_a=True)
    weights.set_shape([3, 3])
    return tf.while_loop(lambda h: tf.size(x) < 0, lambda h: tf.matmul(h, weights), [x])


def nested_loops(x):
    def outer(i, h):
        return i + 1, tf.while_loop(lambda j, g: j <= i, lambda j, g: (j + 1, tf.sin(g) * x), (0, h))[1]

    return tf.while_loop(lambda i, h: i < 3, outer, (0, x))[1]


def branches(x):
    def inner():
        return tf.cond(x[0, 0] > 0, lambda: tf.exp(x), lambda: x * x)

    return tf.cond(tf.size(x) > 1, inner, lambda: -x)


def branch_in_loop(x):
    def body(i, h):
        return i + 1, tf.cond(tf.equal(i % 2, 0), lambda: tf.sin(h) * x, lambda: tf.cos(h))

    return tf.while_loop(lambda i, h: i < 4, body, (0, x))[1]


def loops_in_branches(x):
    return tf.cond(tf.size(x) > 1, lambda: loop(x), lambda: nested_loops(x))


def scan(x):
    return tf.scan(lambda total, row: tf.tanh(total) * row, x)


def map_in_loop(x):
    def body(i, h):
        return i + 1, tf.reshape(tf.map_fn(lambda row: tf.sin(row) * x[0], h), tf.shape(x))

    return tf.while_loop(lambda i, h: i < 2, body, (0, x))[1]


def lookup_in_loop(x):
    table = tf.reshape(x, [4, 3])
    return tf.while_loop(lambda i, h: i < 3, lambda i, h: (i + 1, h * tf.gather(table, [i, 0])), (0, table[:2]))[1]


def growing_loop(x):
    def body(i, h):
        return i + 1, tf.concat([h, tf.tanh(h)], 0)

    return tf.while_loop(lambda i, h: i < 2, body, (0, x), (tf.TensorShape([]), tf.TensorShape([None, 3])))[1]


def defined_functions(x):
    @function.Defun(tf.float32, tf.float32)
    def steeper(x, dy):
        return 3 * dy

    @function.Defun(tf.float32)
    def square(x):
        return x * x

    @function.Defun(tf.float32, grad_func=steeper)
    def rounded(x):
        return tf.round(square(x))

    return rounded(x) * square(x)


FLOWS = [
    loop,
    loop_that_never_runs,
    nested_loops,
    branches,
    branch_in_loop,
    loops_in_branches,
    scan,
    map_in_loop,
    lookup_in_loop,
    growing_loop,
    defined_functions,
]
