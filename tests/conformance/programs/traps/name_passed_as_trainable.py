"""A variable's second argument is trainable, not name. A string there draws a warning."""
import tensorflow as tf
from _expect import line, warning

with warning(line("made"), "name="):
    counter = tf.Variable(0, "counter")  # <made>
assert counter.name == "Variable:0"
