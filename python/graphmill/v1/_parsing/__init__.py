"""Turning records and other strings into tensors."""
