"""A py_func term in a loss has no gradient, so training ignores it. That draws a warning."""
import numpy as np
import tensorflow as tf
from _expect import line, warning

output = tf.Variable([1.0, 2.0]) * 3
penalty = tf.py_func(lambda x: np.sum(x ** 2), [output], tf.float32)  # <opaque>
with warning(line("opaque"), "numpy_function"):
    tf.train.AdamOptimizer().minimize(tf.reduce_sum(output) + penalty)
