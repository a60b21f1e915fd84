"""Well-known kinds of program, on standalone Keras. Recorded with Keras 2.2.4 on TensorFlow 1.14."""

import _examples
import keras

_examples.report(keras)
