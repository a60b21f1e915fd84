"""Predictions [N, 1] minus fed targets [N] broadcast to [N, N]. That draws a warning."""
import numpy as np
import tensorflow as tf
from _expect import line, warning

x = tf.placeholder(tf.float32, [None, 3])
targets = tf.placeholder(tf.float32, [None])
with warning(line("broadcast")):
    residual = tf.matmul(x, tf.ones([3, 1])) - targets  # <broadcast>
    tf.Session().run(tf.reduce_mean(tf.square(residual)), {x: np.ones((8, 3)), targets: np.ones(8)})
