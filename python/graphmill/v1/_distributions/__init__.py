"""tf.distributions. `_names/distributions.py` publishes these classes, which load when they are first used."""
