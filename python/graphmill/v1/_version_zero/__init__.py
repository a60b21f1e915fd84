"""What TensorFlow 1.0 dropped, where another name for a present function is not enough."""
