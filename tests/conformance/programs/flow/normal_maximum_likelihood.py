"""Estimates the mean and scale of a sample by maximising its likelihood under a normal distribution."""

import numpy as np
import tensorflow as tf

import probe

sample = np.random.RandomState(2).normal(-0.7, 2.0, size=2000)

data = tf.placeholder(tf.float32)
mean = tf.Variable(tf.random_normal([], 0.0, 0.1, seed=1))
scale = tf.Variable(tf.abs(tf.random_normal([], 1.0, 0.1, seed=2)), constraint=tf.abs)
model = tf.distributions.Normal(loc=mean, scale=scale)
loss = -tf.reduce_sum(model.log_prob(data))
train = tf.train.AdamOptimizer(0.1).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    path, losses = [], []
    for _ in range(10):
        path.append(sess.run([mean, scale]))
        losses.append(sess.run(loss, {data: sample}))
        for _ in range(20):
            sess.run(train, {data: sample})
    probe.value("path", np.array(path), atol=2e-4)
    probe.value("losses", np.array(losses))
    probe.value("error", np.array(sess.run([mean, scale])) - [sample.mean(), sample.std()], atol=2e-4)
    points = [-3.0, 0.0, 1.0]
    probe.value("fitted model", sess.run([model.prob(points), model.cdf(points), model.entropy()]), atol=1e-4)
