"""Reports a graph's variables and results, with values that do not depend on an engine's random numbers."""

import zlib

import numpy as np
import tensorflow as tf

import probe


def numbers(*shape, seed=0):
    return np.random.RandomState(seed).uniform(-1, 1, shape).astype(np.float32)


def set_variables(sess, scale=1.0):
    variables = tf.global_variables()
    feeds = {
        v.initializer.inputs[1]: scale * numbers(*v.shape.as_list(), seed=zlib.crc32(v.op.name.encode()))
        for v in tf.trainable_variables()
    }
    sess.run([v.initializer for v in variables], feeds)


def report(name, results, loss=None, feeds=None):
    """Reports the variables' names, the results and the size of each gradient, and starts a new graph."""
    variables = sorted(tf.global_variables(), key=lambda v: v.name)
    probe.value(name + " variables", ["%s %s" % (v.name, v.shape) for v in variables])
    gradients = [] if loss is None else tf.gradients(loss, variables)
    norms = [tf.norm(tf.convert_to_tensor(g)) for g in gradients if g is not None]
    with tf.Session() as sess:
        set_variables(sess)
        probe.value(name, sess.run([results, norms], feeds), rtol=1e-3, atol=1e-4)
    tf.reset_default_graph()
