"""The distributions that only tf.contrib.distributions and TensorFlow Probability have."""
