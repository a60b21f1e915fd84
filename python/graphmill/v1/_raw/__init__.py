"""Functions that add one op as it is, and the small areas that need little more: quantization and sets."""
