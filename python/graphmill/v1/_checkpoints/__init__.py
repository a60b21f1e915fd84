"""Saving and restoring variables. `_ops/checkpoint_names.py` publishes these modules."""
