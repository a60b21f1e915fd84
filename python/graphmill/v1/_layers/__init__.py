"""tf.layers, and the Layer class under it. Nothing here loads until a program uses it."""
