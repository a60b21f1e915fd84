"""tf.contrib.summary: summaries that write themselves to an event file when they run."""
