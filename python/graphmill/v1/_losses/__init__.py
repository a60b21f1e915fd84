"""tf.losses. Nothing here loads until a program uses it."""
