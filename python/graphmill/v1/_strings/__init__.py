"""Functions of string tensors."""
