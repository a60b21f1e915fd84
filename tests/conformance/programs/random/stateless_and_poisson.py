"""Stateless ops give TensorFlow's numbers for a seed tensor, and so do Poisson draws for a seed."""
import numpy as np
import tensorflow as tf

import probe

sess = tf.Session()
seed = tf.placeholder(tf.int64, [2])
draws = {"classes": tf.random.stateless_categorical([[1.0, 2.0, 0.5], [0.0, 0.0, 1.0]], 7, seed)}
draws["old classes"] = tf.contrib.stateless.stateless_multinomial([[1.0, 2.0]], 5, tf.cast(seed, tf.int32), tf.int32)
for dtype in tf.float16, tf.float32, tf.float64:
    draws["uniform " + dtype.name] = tf.random.stateless_uniform([3, 3], seed, -1, 3, dtype)
for dtype in tf.float32, tf.float64:
    draws["normal " + dtype.name] = tf.random.stateless_normal([7], seed, 1, 2, dtype)
    draws["truncated " + dtype.name] = tf.random.stateless_truncated_normal([41], seed, 1, 2, dtype)
    draws["far " + dtype.name] = tf.random.stateless_normal([20001], seed, dtype=dtype)[-3:]
for dtype in tf.int32, tf.int64:
    draws["integers " + dtype.name] = tf.random.stateless_uniform([5], seed, -7, 1000, dtype)
draws["scalar"] = tf.random.stateless_uniform([], seed)
for value in [0, 0], [-5, 2 ** 40 + 3], [0, 0]:
    for name, drawn in sorted(sess.run(draws, {seed: value}).items()):
        probe.value("%s from %s" % (name, value), drawn)
probe.raises("scalar seed", lambda: tf.random.stateless_normal([2], 3))
probe.raises("no maxval", lambda: tf.random.stateless_uniform([2], seed, dtype=tf.int32))

for rates in np.float32([0, 0.5, 9, 10, 300]), np.float64([[2, 45]]), np.int32(12):
    counts = tf.random_poisson(rates, [9], tf.float32 if rates.ndim else tf.int64, seed=4)
    probe.value("poisson %s" % rates.dtype, [counts.shape.as_list(), sess.run(counts), sess.run(counts)])
