"""tf.image, which is imported when it is first used."""
