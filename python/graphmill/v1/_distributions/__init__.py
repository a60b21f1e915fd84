"""tf.distributions. `_ops/distribution_names.py` publishes these classes, which load when they are first used."""
