"""Writes the graphs that programs/stored_ops/gradient_loops.py loads. Run it with TensorFlow 1.14."""

import gzip
import os

import numpy as np
import tensorflow as tf
from tensorflow.python.ops import control_flow_util

FOLDER = os.path.dirname(os.path.abspath(__file__))


def weights(*shape):
    return tf.Variable(np.sin(np.arange(1, 1 + np.prod(shape), dtype=np.float32)).reshape(shape))


def repeat(count, step, first):
    return tf.while_loop(lambda i, x: i < count, lambda i, x: (i + 1, step(i, x)), [0, first])[1]


def loops_and_branches():
    """A branch in a loop in a branch in a loop, and a branch that is the same in every iteration."""
    w = weights(3)
    fixed = tf.placeholder_with_default(True, ())

    def inner(j, x):
        return tf.cond(j > 0, lambda: tf.tanh(x * w + 1), lambda: x * x)

    def outer(i, x):
        x = tf.cond(i % 2 > 0, lambda: repeat(i, inner, x), lambda: x * w)
        return tf.cond(fixed, lambda: tf.sin(x), lambda: w)

    return tf.reduce_sum(repeat(6, outer, w))


def recurrent():
    rows = tf.nn.embedding_lookup(weights(4, 2), [[0, 3, 1, 1, 2, 0], [2, 2, 0, 1, 3, 3]])
    cell = tf.nn.rnn_cell.BasicRNNCell(2)
    with tf.variable_scope("model", initializer=tf.constant_initializer(0.4)):
        return tf.reduce_sum(tf.nn.dynamic_rnn(cell, rows, [6, 3], dtype=tf.float32)[0] ** 2)


def functional():
    """While and If ops, with TensorLists and optionals."""
    control_flow_util.ENABLE_CONTROL_FLOW_V2 = True
    w = weights(3, 2) * 1
    return tf.reduce_sum(
        tf.scan(lambda total, row: tf.cond(row[0] > 0.5, lambda: tf.tanh(total * row), lambda: total + row), w)
    )


def beams():
    """The op that ends a beam search."""
    rng = np.random.RandomState(0)
    paths = tf.contrib.seq2seq.gather_tree(*rng.randint(0, 3, (2, 5, 2, 3), np.int32), [5, 3], 2)
    return tf.reduce_sum(tf.cast(paths, tf.float32) * weights(5, 2, 3))


for model in (loops_and_branches, recurrent, beams, functional):
    with tf.Graph().as_default() as graph:
        loss = tf.identity(model(), "loss")
        tf.train.MomentumOptimizer(0.05, 0.9).minimize(loss, name="step")
        tf.global_variables_initializer()
    with open(os.path.join(FOLDER, model.__name__ + ".pb.gz"), "wb") as file:
        file.write(gzip.compress(graph.as_graph_def().SerializeToString()))
