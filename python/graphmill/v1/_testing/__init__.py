"""tf.test, for the unit tests of programs."""
