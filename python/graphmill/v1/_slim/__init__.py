"""tf.contrib.layers, tf.contrib.framework and slim, which offers both. Nothing here loads until it is used."""
