"""Builds a layer in a graph of its own, and reports its variables, collections and results under given weights."""

import numpy as np
import tensorflow as tf

import probe

COLLECTIONS = ["trainable_variables", "model_variables", "local_variables", "mine", "end_points"]


def numbers(*shape):
    return np.sin(1.0 + np.arange(np.prod(shape, dtype=int)) ** 1.5).reshape(shape).astype(np.float32)


def digest(array):
    """A few numbers that depend on every element and its place, to keep the recordings small."""
    return [str(array.dtype), str(array.shape), numbers(3, array.size).dot(array.ravel()) / (array.size + 1) ** 0.5]


def describe(title, build, shape, steps=1):
    """`build` takes a batch whose size is unknown. With `steps`, the output and UPDATE_OPS run that often."""
    with tf.Graph().as_default() as graph, tf.Session() as sess:
        x = tf.placeholder(tf.float32, [None] + shape[1:], name="x")
        y = build(x)
        variables = tf.global_variables()
        updates = tf.get_collection(tf.GraphKeys.UPDATE_OPS)
        penalties = tf.get_collection(tf.GraphKeys.REGULARIZATION_LOSSES)
        probe.value(title + ": variables", " ".join("%s%s" % (v.op.name, v.shape.as_list()) for v in variables))
        probe.value(
            title + ": collections",
            [
                " ".join(
                    key + "=" + ",".join(getattr(item, "aliases", [item.name])[0] for item in graph.get_collection(key))
                    for key in COLLECTIONS
                    if graph.get_collection(key)
                ),
                " ".join(penalty.name.partition("Regularizer")[0] for penalty in penalties),
                "%d updates, static shape %s" % (len(updates), y.shape),
            ],
        )
        sess.run(tf.global_variables_initializer())
        for place, variable in enumerate(sorted(tf.trainable_variables(), key=lambda v: v.name)):
            variable.load(numbers(*variable.shape.as_list()) + 0.1 * place)
        for step in range(steps):
            feed = {x: numbers(*shape) * (step + 1) + step}
            output, losses = sess.run([y, penalties], feed)
            sess.run(updates, feed)
        state = sess.run([v for v in variables if v not in tf.trainable_variables()])
        probe.value(title + ": results", [digest(output), losses, [digest(np.asarray(v)) for v in state]], atol=1e-4)


def refuses(title, build, shape, dtype=tf.float32):
    with tf.Graph().as_default():
        probe.raises(title, lambda: build(tf.placeholder(dtype, shape)))
