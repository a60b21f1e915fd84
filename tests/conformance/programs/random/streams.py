"""Every distribution, with an op seed, over three runs."""

import numpy as np
import tensorflow as tf

import probe

draws = {}
for dtype in (tf.float16, tf.float32, tf.float64):
    draws[f"uniform {dtype.name}"] = tf.random_uniform([5], dtype=dtype, seed=1)
    draws[f"normal {dtype.name}"] = tf.random_normal([5], dtype=dtype, seed=2)
    draws[f"truncated {dtype.name}"] = tf.truncated_normal([40], dtype=dtype, seed=3)[-7:]
draws["end of a long uniform"] = tf.random_uniform([100001], seed=4)[-3:]
draws["end of a long normal"] = tf.random_normal([100001], seed=4)[-3:]
draws["end of a long truncated normal"] = tf.truncated_normal([100001], seed=4)[-3:]
draws["int32"] = tf.random_uniform([5], -7, 9, tf.int32, seed=5)
draws["all of int32"] = tf.random_uniform([3], tf.int32.min, tf.int32.max, tf.int32, seed=5)
draws["all of int64"] = tf.random_uniform([3], tf.int64.min, tf.int64.max, tf.int64, seed=5)
draws["shuffled rows"] = tf.random_shuffle(np.arange(12).reshape(6, 2), seed=6)
draws["shuffled words"] = tf.random_shuffle(["a", "b", "c", "d"], seed=6)
draws["classes"] = tf.multinomial([[0.0, 1.0, -np.inf, 2.0], [3.0, 3.0, 3.0, 3.0]], 5, seed=7)
draws["int32 classes"] = tf.random.categorical(np.zeros([1, 9]), 3, tf.int32, seed=7)
draws["crop"] = tf.random_crop(np.arange(64).reshape(8, 8), [2, 2], seed=8)
draws["gamma"] = tf.random_gamma([3], [0.3, 1.0, 4.0], 2.0, seed=9)
draws["end of a long gamma"] = tf.random_gamma([500], [0.5, 1.1], dtype=tf.float64, seed=9)[-2:]
draws["mean of a long gamma"] = tf.reduce_mean(tf.random_gamma([500], [0.5, 1.1], dtype=tf.float64, seed=9), 0)
alpha = tf.constant([0.5, 3.0])
draws["slope of gamma"] = tf.gradients(tf.random_gamma([4], alpha, seed=10), alpha)[0]
tf.set_random_seed(11)
draws["with a graph seed too"] = tf.random_uniform([2], seed=12)

with tf.Session() as sess:
    runs = [sess.run(draws) for _ in range(3)]
for name in sorted(draws):
    probe.value(name, np.stack([run[name] for run in runs]))

tf.set_random_seed(0)
probe.value("seeds", [list(tf.get_seed(seed)) for seed in (0, -1, 2**40)])
probe.value("names", [tf.random_uniform([]).name, tf.random_normal([], name="n").name, draws["classes"].name])
probe.raises("integers without maxval", lambda: tf.random_uniform([1], dtype=tf.int32))
probe.raises("an empty range", lambda: tf.Session().run(tf.random_uniform([1], 3, 3, tf.int32)))
probe.raises("no classes", lambda: tf.Session().run(tf.multinomial(np.zeros([1, 0]), 1)))
