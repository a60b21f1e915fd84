"""The Python of TensorFlow 1.x's day: names that libraries have since removed, and Python 2."""
