"""tf.logging, which loads when it is first used."""
