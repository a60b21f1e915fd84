"""Layers, and the graphs of layers that make up models."""
