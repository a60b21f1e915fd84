"""Initialising variables that were just restored wipes them. That draws a warning."""
import tensorflow as tf
from _expect import line, warning

trunk = tf.Variable(1.0, name="trunk")
saver = tf.train.Saver()
with tf.Session() as sess:
    trunk.load(5.0)
    path = saver.save(sess, "./pretrained")

tf.Variable(0.0, name="head")
with tf.Session() as sess, warning("trunk", line("restored"), line("wiped")):
    saver.restore(sess, path)  # <restored>
    sess.run(tf.global_variables_initializer())  # <wiped>
    assert sess.run(trunk) == 1.0
