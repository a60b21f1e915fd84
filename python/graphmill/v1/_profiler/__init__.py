"""tf.profiler's counts of parameters and arithmetic, which follow from a graph's static shapes."""
