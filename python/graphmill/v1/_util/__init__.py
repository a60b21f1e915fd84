"""Helpers that libraries take from inside TensorFlow, which are imported when they are first used."""
