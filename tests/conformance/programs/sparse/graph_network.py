"""A graph convolution as it is usually written, with sparse dropout, fed matrices, and propagation in a loop."""

import numpy as np
import tensorflow as tf

import probe

rng = np.random.RandomState(0)


def random_matrix(rows, columns):
    dense = rng.rand(rows, columns) * (rng.rand(rows, columns) < 0.3)
    by_column = np.int32(np.argwhere(dense.T)[:, ::-1])
    return by_column, dense[tuple(by_column.T)], dense.shape


features = tf.sparse_placeholder(tf.float32, shape=tf.constant([12, 9], tf.int64))
links = tf.sparse_placeholder(tf.float32)
entries = tf.placeholder(tf.int32)
kernel = tf.Variable(np.float32(rng.randn(9, 3)))
strength = tf.Variable([0.5])

is_kept = tf.cast(tf.floor(0.8 + tf.random_uniform(entries, seed=1)), tf.bool)
hidden = tf.sparse_tensor_dense_matmul(tf.sparse_retain(features, is_kept) * (1 / 0.8), kernel)


def propagate(step, state):
    spread = tf.sparse_tensor_dense_matmul(links * strength, state)
    spread.set_shape(state.shape)
    return step + 1, tf.tanh(spread) + hidden


_, logits = tf.while_loop(lambda step, _: step < 3, propagate, [0, hidden])
loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels=rng.randint(3, size=12), logits=logits))
train = tf.train.GradientDescentOptimizer(0.5).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(5):
        fed = random_matrix(12, 9)
        sess.run(train, {features: fed, links: random_matrix(12, 12), entries: fed[1].shape})
    probe.value("trained", sess.run([kernel, strength]))
