"""tf.keras in graph mode. Nothing here loads until a program uses it."""
