"""Seeded dropout masks, activations at their kinks and limits, and the names of tf.nn's results."""

import numpy as np
import tensorflow as tf

import probe

sess = tf.Session()
keep = tf.placeholder(tf.float32)
ones = tf.ones([3, 8])
for name, y in [
    ("keep_prob", tf.nn.dropout(ones, 0.6, seed=3)),
    ("fed", tf.nn.dropout(ones, keep, seed=4)),
    ("rate", tf.nn.dropout(tf.cast(ones, tf.float64), rate=0.3, seed=5)),
    ("noise_shape", tf.nn.dropout(ones, 0.5, [1, None], seed=6)),
]:
    probe.value("dropout " + name, [sess.run(y, {keep: 0.8}) for _ in range(2)])

x = tf.constant([np.nan, -np.inf, np.inf, 0, 6, -1])
for name in ["relu", "relu6", "leaky_relu", "elu", "selu", "softplus"]:
    y = getattr(tf.nn, name)(x)
    probe.value(name, sess.run([y, tf.gradients(y, x)[0][1:]]))
probe.value("steep leaky_relu", sess.run(tf.nn.leaky_relu([-1, 1], 2.0)))

logits = tf.constant([[1.0, 2.0], [3.0, 5.0]])
for name, labels in [
    ("integers", [[1, 0], [0, 1]]),
    ("not summing to one", [[2.0, 1], [0, 0]]),
]:
    loss = tf.nn.softmax_cross_entropy_with_logits(labels=labels, logits=logits)
    probe.value("labels: " + name, sess.run([loss, tf.gradients(loss, logits)[0]]))
probe.value("a column of labels", sess.run(tf.nn.softmax_cross_entropy_with_logits_v2([[1.0], [0]], logits)))

with tf.Graph().as_default():
    a, b = tf.placeholder(tf.float32, [2, 2]), tf.placeholder(tf.float32, [2])
    results = [
        tf.nn.leaky_relu(a),
        tf.nn.crelu(a),
        tf.nn.softmax(a, 0, name="columns"),
        tf.nn.bias_add(a, b),
        tf.nn.xw_plus_b(a, a, b, name="scores"),
        tf.nn.relu_layer(a, a, b),
        tf.nn.dropout(a, 0.5),
        tf.nn.softmax_cross_entropy_with_logits(labels=a, logits=a),
        tf.nn.sparse_softmax_cross_entropy_with_logits(labels=[0, 1], logits=a, name="loss"),
        tf.nn.sigmoid_cross_entropy_with_logits(labels=a, logits=a),
        *tf.nn.moments(a, [0]),
        tf.nn.batch_normalization(a, b, b, b, b, 0.1),
        tf.nn.zero_fraction(a),
        tf.nn.embedding_lookup(a, [0]),
        tf.clip_by_value(a, 0, 1),
        tf.clip_by_norm(a, 1),
        tf.global_norm([a, b]),
    ]
    probe.value("names", [result.name for result in results])
