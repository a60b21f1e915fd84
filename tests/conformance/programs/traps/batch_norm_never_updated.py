"""Training without UPDATE_OPS leaves the moving averages at their start. That draws a warning."""
import numpy as np
import tensorflow as tf
from _expect import line, warning

x = tf.constant(np.arange(12, dtype=np.float32).reshape(4, 3))
y = tf.layers.batch_normalization(x, training=True)  # <norm>
with warning(line("norm"), "UPDATE_OPS"):
    train = tf.train.GradientDescentOptimizer(0.01).minimize(tf.reduce_mean(tf.square(y - 1)))
    sess = tf.Session()
    sess.run(tf.global_variables_initializer())
    for _ in range(300):
        sess.run(train)
