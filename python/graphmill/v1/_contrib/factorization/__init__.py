"""tf.contrib.factorization."""
