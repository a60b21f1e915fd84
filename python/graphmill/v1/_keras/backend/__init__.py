"""keras.backend: its settings, its session, and its names for ops."""
