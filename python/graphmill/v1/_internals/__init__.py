"""The helpers behind TensorFlow's public API that programs import from `tensorflow.python`."""
