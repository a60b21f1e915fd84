"""tf.contrib.learn's data sets and text preprocessing, and the MNIST tutorial's modules."""
