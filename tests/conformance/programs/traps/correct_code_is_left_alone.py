"""The correct forms of the traps draw no warning."""
import numpy as np
import tensorflow as tf
from _expect import silence

with silence():
    x = tf.placeholder(tf.float32, [None, 3])
    column = tf.layers.dense(tf.layers.batch_normalization(x, training=True), 1)
    pairwise = tf.square(column - tf.transpose(column))
    weight = tf.stop_gradient(tf.py_func(lambda c: np.float32(1), [column], tf.float32))
    train = tf.train.AdamOptimizer().minimize(weight * tf.reduce_mean(pairwise))
    updates = tf.get_collection(tf.GraphKeys.UPDATE_OPS)
    layers = [tf.Variable(0.0) for _ in range(200)]
    saver = tf.train.Saver()
    sess = tf.Session()
    sess.run(tf.global_variables_initializer())
    for layer in layers:
        sess.run(layer.assign(2.0))
    for _ in range(300):
        sess.run([train, updates], {x: np.eye(3)})
    saver.restore(sess, saver.save(sess, "./model"))
    sess.run(tf.variables_initializer([tf.Variable(0.0, name="head")]))
