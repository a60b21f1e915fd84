"""Functions of sparse tensors, and CTC."""
