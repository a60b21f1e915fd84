"""Reports a recurrent model's variables, and its results and gradients under given weights."""
import numpy as np
import tensorflow as tf
from tensorflow.python.util import nest

import probe


def given(*shape):
    """Inputs with values, but without a known batch size."""
    values = np.random.RandomState(len(shape)).randn(*shape).astype(np.float32)
    return tf.placeholder_with_default(values, [None] + list(shape[1:]))


def describe(structure):
    if nest.is_sequence(structure):
        return [type(structure).__name__] + [describe(part) for part in structure]
    return str(getattr(structure, "shape", structure)).replace("None", "?")


def variables():
    return ["%s %s" % (v.name, v.shape.as_list()) for v in tf.global_variables()]


def model(name, results, inputs=()):
    rng = np.random.RandomState(0)
    probe.value(name + ": variables", variables())
    probe.value(name + ": structure", describe(results))
    floats = [result for result in nest.flatten(results) if result.dtype.is_floating]
    loss = tf.add_n([tf.reduce_sum(tf.sin(result + index)) for index, result in enumerate(floats)])
    gradients = [tf.convert_to_tensor(g) for g in tf.gradients(loss, list(inputs) + tf.trainable_variables())]
    weights = {v: 0.6 * rng.randn(*v.shape.as_list()) for v in tf.global_variables()}
    with tf.Session() as sess:
        values, slopes = sess.run([nest.flatten(results), gradients], weights)
    probe.value(name + ": results", values)
    # Two projections of each gradient keep the recording small.
    probe.value(name + ": gradients", np.array([rng.randn(2, g.size).dot(g.ravel()) for g in slopes]), atol=1e-4)
    tf.reset_default_graph()
