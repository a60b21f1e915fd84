"""Well-known kinds of program, on tf.keras."""

import _examples
import tensorflow as tf

_examples.report(tf.keras)
