"""tf.contrib.nn and tf.contrib.sparsemax."""
