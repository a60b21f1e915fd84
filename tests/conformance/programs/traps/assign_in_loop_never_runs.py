"""An assign in a loop body that nothing depends on never runs. That draws a warning."""
import tensorflow as tf
from _expect import line, warning

latest = tf.Variable(-1)


def body(i):
    latest.assign(i)  # <dropped>
    return i + 1


with warning(line("dropped"), "control_dependencies"):
    loop = tf.while_loop(lambda i: i < 5, body, [0])
    sess = tf.Session()
    sess.run(latest.initializer)
    sess.run(loop)
assert sess.run(latest) == -1
