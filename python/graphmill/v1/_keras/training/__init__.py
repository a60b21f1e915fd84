"""Compiling and fitting models: losses, metrics, optimizers, callbacks and the loops."""
