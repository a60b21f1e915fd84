"""keras.utils and keras.preprocessing."""
