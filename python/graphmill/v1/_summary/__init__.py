"""Summaries and event files, which TensorBoard shows."""
