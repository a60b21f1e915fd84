"""Saving and restoring variables. `_names/checkpoints.py` publishes these modules."""
