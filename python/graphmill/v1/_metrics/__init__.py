"""tf.metrics. Nothing here loads until a program uses it."""
