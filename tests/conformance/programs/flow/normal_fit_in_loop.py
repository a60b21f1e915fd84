"""Fits a normal distribution with Adam in a loop body, the loss built outside, and copies out the mean.
TensorFlow's gradient here mixes stale and fresh values of the scale, so only what is free of that is reported."""

import numpy as np
import tensorflow as tf

import probe

sample = np.random.RandomState(1).normal(0.8, 1.7, size=500)

data = tf.placeholder(tf.float32)
mean = tf.Variable(0.1)
scale = tf.Variable(0.9, constraint=tf.abs)
copied = tf.Variable(-1.0, trainable=False)
never_copied = tf.Variable(-1.0, trainable=False)
loss = -tf.reduce_sum(tf.distributions.Normal(loc=mean, scale=scale).log_prob(value=data))
optimizer = tf.train.AdamOptimizer(learning_rate=0.1)


def body(step):
    with tf.control_dependencies([optimizer.minimize(loss)]):
        never_copied.assign(mean)
        copy = copied.assign(mean)
    with tf.control_dependencies([copy]):
        return tf.add(step, 1)


loop = tf.while_loop(lambda step: tf.less(step, 8), body, [tf.constant(0)])

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    probe.value("loss before", sess.run(loss, {data: sample}))
    before = sess.run(loss, {data: sample})
    sess.run(loop, {data: sample})
    fitted, copy, untouched = sess.run([mean, copied, never_copied])
    probe.value("the mean moves towards the sample's", bool(0.5 < fitted < 1.1))
    probe.value("the copy is the last mean", bool(copy == fitted))
    probe.value("never copied", untouched)
    probe.value("the loss falls", bool(sess.run(loss, {data: sample}) < 0.8 * before))
