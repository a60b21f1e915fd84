"""Building an op on every step works, and draws one warning that names the line."""
import tensorflow as tf
from _expect import line, warning

level = tf.Variable(0.0)
sess = tf.Session()
sess.run(level.initializer)
with warning(line("grows")):
    for _ in range(300):
        sess.run(level.assign(level + 1))  # <grows>
assert sess.run(level) == 300
