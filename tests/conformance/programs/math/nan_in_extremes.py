"""Which NaN survives a maximum or a minimum."""

import tensorflow as tf

import probe

nan = float("nan")
sess = tf.Session()
x = tf.placeholder(tf.float32)
feeds = {x: [[nan, 1, 3], [nan, nan, 2]]}

for function in (tf.maximum, tf.minimum):
    probe.value(function.__name__, sess.run([function(x, 2.0), function(2.0, x)], feeds))
for name, function in (("reduce_max", tf.reduce_max), ("reduce_min", tf.reduce_min)):
    probe.value(name, sess.run([function(x), function(x, 0), function(x, 1), function(x[:, :1], 1)], feeds))
    probe.value(name + " gradient", sess.run(tf.gradients(function(x, 1), x), feeds))
