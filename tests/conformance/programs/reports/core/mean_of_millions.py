"""A float32 sum or mean over a whole tensor stays accurate past 2**24 elements, where a running total would stall."""
import tensorflow as tf

import probe

level = tf.placeholder(tf.float32, [])
x = tf.fill([4600, 4600], level)
sess = tf.Session()
probe.value("ones", sess.run([tf.reduce_sum(x), tf.reduce_mean(x)], {level: 1}), rtol=1e-3)
probe.value("counting with a cast", sess.run(tf.reduce_mean(tf.cast(x > 0, tf.float32)), {level: 2}), rtol=1e-3)
