"""The modules of tf.contrib. Each package here is loaded when its namespace is first used."""
