"""A loss built outside the loop that minimises it is computed once. That draws a warning."""
import tensorflow as tf
from _expect import line, warning

point = tf.Variable(3.0)
loss = tf.square(point - 1)  # <stale>


def body(i):
    with tf.control_dependencies([tf.train.GradientDescentOptimizer(0.1).minimize(loss)]):
        return i + 1


with warning(line("stale"), "while_loop"):
    loop = tf.while_loop(lambda i: i < 5, body, [0])
    sess = tf.Session()
    sess.run(point.initializer)
    sess.run(loop)
